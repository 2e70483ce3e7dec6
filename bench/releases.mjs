import assert from "node:assert/strict";
import { report, sideBySide, start, startServer, TOOL, times, WATCHED_TOOL } from "./measure.mjs";

/** @param {string} url */
export async function diff(url) {
  /** @param {string} base */
  const jobs = (base) => {
    const json = ["--json", "--base-url", `${url}/${base}`];
    const list = (/** @type {string} */ scan) => ({
      argv: [...TOOL, "vulns", "list", "--all", "--scan", scan, ...json],
    });
    return {
      ours: { argv: [...WATCHED_TOOL, "scans", "diff", "earlier", "later", ...json] },
      earlier: list("earlier"),
      later: list("later"),
    };
  };

  for (const latency of [0, 50]) {
    const { ours, earlier, later } = await sideBySide(7, jobs(`${latency}/10000`));
    const sizes = Object.values(JSON.parse(ours.stdout)).map((findings) => findings.length);
    assert.deepEqual(sizes, [500, 9500, 500]);
    report(`diff of 2 x 10,000 at ${latency} ms / reading both`, ours.ms / (earlier.ms + later.ms), {
      atMost: 1.3,
      note: `${times(ours)} / ${Math.round(earlier.ms + later.ms)} ms`,
    });
    report("  peak memory, MB", Math.round(ours.peakMb), { atMost: 300 });
  }

  const { small, large } = await sideBySide(3, { small: jobs("0/10000").ours, large: jobs("0/100000").ours });
  report("diff of 2 x 100,000 / of 2 x 10,000", large.ms / small.ms, {
    atMost: 12,
    note: times(large, small),
  });
  report("  peak memory, MB", Math.round(large.peakMb));
}

/** @param {string} url */
export async function check(url) {
  /** @param {string} base */
  const jobs = (base) => {
    const json = ["--json", "--base-url", `${url}/${base}`];
    return {
      ours: { argv: [...WATCHED_TOOL, "vulns", "check", "--fail-on", "high", ...json], exit: 3 },
      list: { argv: [...WATCHED_TOOL, "vulns", "list", "--all", ...json] },
    };
  };

  for (const latency of [0, 50]) {
    const { ours, list } = await sideBySide(5, jobs(`${latency}/40/1000`));
    const { findings, excused } = JSON.parse(ours.stdout);
    assert.deepEqual([findings.length, excused.length, JSON.parse(list.stdout).length], [36, 4, 40_000]);
    report(`check of 1,000 scans x 40 at ${latency} ms / listing them`, ours.ms / list.ms, {
      atMost: 2,
      note: times(ours, list),
    });
    report("  peak memory, MB", Math.round(ours.peakMb), { atMost: 300 });
  }

  const { small, large } = await sideBySide(5, {
    small: jobs("0/40/100").ours,
    large: jobs("0/40/1000").ours,
  });
  const [few, many] = [Number(small.cpuMs), Number(large.cpuMs)];
  report("CPU of a check of 1,000 scans / of 100", many / few, {
    atMost: 12,
    note: `${Math.round(many)} / ${Math.round(few)} ms`,
  });
}

/** Counts requests against the sandbox, whose scans recur, drift and change. */
export async function repeats() {
  const sandbox = ["sandbox", "start", "--port", "0", "--json", "--releases", "12", "--findings", "40"];
  const server = await startServer({ argv: [...TOOL, ...sandbox] });
  const env = { PENTESTCTL_BASE_URL: server.url, PENTESTCTL_TOKEN: "sbx_admin_token_for_the_sandbox" };
  /** @type {(line: string, exit?: number) => Promise<{stdout: string, details: string[], requests: number}>} */
  const run = async (line, exit) => {
    const argv = [...TOOL, ...line.split(" "), "--json", "--debug"];
    const { stdout, stderr = "" } = await start({ argv, env, exit }).done;
    const details = [...new Set(stderr.match(/(?<=vulnerabilities\/)\w+(?![\w/])/g))];
    return { stdout, details, requests: stderr.match(/GET \S*\/api\/v1/g)?.length ?? 0 };
  };

  /** @type {{id: string, severity: string, method: string, endpoint: string}[]} */
  const findings = JSON.parse((await run("vulns list --all")).stdout);
  const placeOf = (/** @type {(typeof findings)[number]} */ { method, endpoint }) => `${method} ${endpoint}`;
  const critical = new Set(findings.filter(({ severity }) => severity === "critical").map(placeOf));
  const near = new Set(findings.filter((one) => critical.has(placeOf(one))).map(({ id }) => id));
  const { details } = await run("vulns check --fail-on critical", 3);
  report("12 scans x 40: details that a gate on critical reads", details.length);
  report("  of those, at a place without a critical finding", details.filter((id) => !near.has(id)).length, {
    atMost: 0,
  });
  report("details that the first vulns stats reads", (await run("vulns stats")).details.length);
  report("  and the second", (await run("vulns stats")).details.length, { atMost: 0 });
  report("requests of vulns list --limit 30", (await run("vulns list --limit 30")).requests, {
    atLeast: 1,
    atMost: 1,
  });
  const preview = await run(`tickets preview ${findings[0]?.id} --provider jira`);
  report("requests of tickets preview ID", preview.requests, { atLeast: 1, atMost: 1 });
  server.kill();
}
