import assert from "node:assert/strict";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { median, report, scratch, start, startServer, TOOL, WATCHED_TOOL } from "./measure.mjs";

const LATENCY_MS = 50;
const CONCURRENCY = 8;

/**
 * 40 repositories and 10 domains, each with a test user and a schedule, that many times over.
 * @param {number} scale
 */
function fileOf(scale) {
  const repos = Array.from({ length: 40 * scale }, (_, n) => ({
    name: `acme/service-${n}`,
    provider: "github",
    business_unit: "retail",
    tags: ["web"],
    reviews: true,
  }));
  const hosts = Array.from({ length: 10 * scale }, (_, n) => `app-${n}.acme.example`);
  const test_users = [{ label: "Admin", username: "admin@acme.example", password_env: "PENTEST_ADMIN" }];
  const timing = { cron: "0 2 * * 1", timezone: "Europe/Berlin" };
  return {
    repos,
    domains: hosts.map((name) => ({ name, test_users })),
    schedules: hosts.map((name) => ({
      name: `Weekly ${name}`,
      ...timing,
      domains: [name],
      test_users: ["Admin"],
    })),
    reviews: { block: true, blocking_severities: ["critical"] },
    policies: { "no-mail": "Never send mail to real customers" },
  };
}

/**
 * The first apply and then a check, in a new sandbox.
 * @param {number} scale
 */
async function applyAndCheck(scale) {
  const sandbox = await startServer({
    argv: [...TOOL, "sandbox", "start", "--port", "0", "--latency", `${LATENCY_MS}ms`, "--json"],
  });
  writeFileSync(join(scratch, "workspace.json"), JSON.stringify(fileOf(scale)));
  const env = {
    PENTESTCTL_BASE_URL: sandbox.url,
    PENTESTCTL_TOKEN: "sbx_admin_token_for_the_sandbox",
    PENTESTCTL_CONFIG_DIR: mkdtempSync(join(scratch, "config-")),
    PENTEST_ADMIN: "a password",
  };
  /** @param {string} flag */
  const run = async (flag) => {
    const result = await start({ argv: [...WATCHED_TOOL, "apply", "workspace.json", flag, "--debug"], env })
      .done;
    const requests = [...(result.stderr ?? "").matchAll(/^> (\w+ \S+)/gm)].map(([, line = ""]) => line);
    assert.ok(requests.length > 0);
    return { ...result, cpuMs: result.cpuMs ?? Number.NaN, requests };
  };
  const runs = { apply: await run("--yes"), check: await run("--check") };
  sandbox.kill();
  await sandbox.done;
  return runs;
}

export async function workspace() {
  /** @type {Awaited<ReturnType<typeof applyAndCheck>>[][]} */
  const [few = [], many = []] = [[], []];
  for (let round = 0; round < 3; round++) {
    few.push(await applyAndCheck(1));
    many.push(await applyAndCheck(10));
  }
  const { requests = [] } = few[0]?.apply ?? {};
  const writes = requests.filter((line) => !line.startsWith("GET")).length;
  const [ms, least] = [
    median(few.map(({ apply }) => apply.ms)),
    (requests.length * LATENCY_MS) / CONCURRENCY,
  ];
  report("first apply of 72 records / what its requests need", ms / least, {
    atMost: 2,
    note: `${Math.round(ms)} / ${Math.round(least)} ms; ${requests.length} requests, ${writes} of them writes`,
  });
  const reads = few[0]?.check.requests ?? [];
  report("  --check: requests that it repeats", reads.length - new Set(reads).size, {
    atMost: 0,
    note: `${reads.length} in all`,
  });
  for (const name of /** @type {const} */ (["apply", "check"])) {
    const [small = 0, large = 0] = [few, many].map((runs) => median(runs.map((one) => one[name].cpuMs)));
    report(`  ${name}: the CPU time of ten times the records`, large / small, {
      atMost: 12,
      note: `${Math.round(large)} / ${Math.round(small)} ms`,
    });
  }
}
