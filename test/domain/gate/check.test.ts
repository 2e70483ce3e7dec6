import { describe, expect, test } from "vitest";
import { refused } from "../../support/refused.ts";
import { DAY, dependency, ids, PLATFORMS, releases } from "../../support/releases.ts";
import { BAD_GATEWAY, rewrite } from "../../support/servers.ts";
import { withToken } from "../../support/world.ts";

const numbers = ({ json }) => json.findings.map(({ display_number }) => display_number);

test("it lists what is open in any scan, worst first, buys nothing, and names them in the log", async () => {
  const world = await withToken();
  const result = await world.run("vulns check --fail-on high --json");
  expect([result.code, Object.keys(result.json), numbers(result)]).toEqual([
    3,
    ["passed", "findings", "excused", "caveats"],
    [1, 6, 11, 7, 2, 3, 10],
  ]);
  expect(result.stderr).toContain("Blocking: #1 critical: SQL injection in the invoice search");
  expect(world.tap.seen(/^(?!GET)/)).toEqual([]);
  expect((await world.ok("tickets preview - --provider jira", { stdin: result.stdout })).rows.length).toBe(7);
  expect((await world.run("vulns check --fail-on high", { terminal: 80 })).stderr).not.toContain("Blocking");
});

test("several assets mean any of them, and dependency findings count unless left out", async () => {
  const world = await withToken();
  const check = async (flags) => numbers(await world.run(`vulns check --fail-on high --json ${flags}`));
  expect(await check("--domain admin.acme.example --repo acme/payments-api")).toEqual([1, 7]);
  expect(await check("--repo acme/storefront")).toEqual([6, 11, 10]);
  expect(await check("--repo acme/storefront --no-include-dependencies")).toEqual([6, 11]);
  expect(await check("--finding-type dependency")).toEqual([10]);
  expect(await check("--scan latest --repo acme/storefront")).toEqual([6, 10]);
});

test("it fails closed on values never seen, on an ended snooze, and on a list that cannot be read whole", async () => {
  const world = await releases();
  const ended = { status: "snoozed", snoozed_until: "2026-01-01T00:00:00Z" };
  const { findings } = world.scanWith([
    { severity: "dire" },
    { status: "triaging" },
    ended,
    { status: "fixed" },
  ]);
  expect(ids((await world.run("vulns check --fail-on high --json")).json.findings)).toEqual(
    ids(findings.slice(0, 3)),
  );
  world.acme.findings.clear();
  await world.ok("vulns check --fail-on high");
  expect((await world.run("vulns check --fail-on high", { stdoutFails: "EPIPE", terminal: 80 })).code).toBe(
    1,
  );
  for (const answer of [BAD_GATEWAY, { json: { items: [], meta: { total_items: 2 } } }]) {
    world.tap.on(/vulnerabilities/, answer);
    expect((await world.run("vulns check --fail-on high")).code).toBe(7);
  }
});

test("a filter that names nothing, or cannot be looked up, never passes", async () => {
  const world = await withToken({ findings: 0 });
  const env = { PENTESTCTL_TOKEN: world.sandbox.issue("service", ["vulnerabilities:read"]) };
  for (const filter of [
    "--domain shpo.acme.example",
    "--domain-id dom_typo",
    "--repo repo_typo",
    "--scan scan_typo",
  ]) {
    const line = `vulns check --fail-on high ${filter}`;
    expect([(await world.run(line)).code, (await world.run(line, { env })).code], filter).toEqual([6, 5]);
  }
});

test.each([
  ["", "missing --fail-on or --sla"],
  ["--fail-on high --status fixed,ignored", "could not fail"],
  ["--fail-on high --severity low,medium", "could not fail"],
  ["--sla high=1d --severity medium", "could not fail"],
  ["--fail-on high --domain-id a --repository-id b", "do not go together"],
  ["--sla critical", "such as critical=7d"],
  ["--sla critical=7", "takes a duration"],
  ["--sla critcal=7d", "did you mean critical"],
  ["--sla high=1d,high=2d", "two limits"],
])("`vulns check %s` is exit 2", async (flags, cause) => {
  expect(await (await withToken()).run(`vulns check ${flags}`)).toMatchObject(refused(cause));
});

test("with --scan, only a completed scan whose findings were all read passes", async () => {
  const world = await releases();
  const check = async () =>
    (await world.run("vulns check --scan latest --domain shop.acme.example --fail-on high")).code;
  expect(await check()).toBe(6);
  const codes = [];
  for (const status of ["completed", "running", "failed", "completed"]) {
    world.scanWith([dependency({}, { severity: "low" })], { status });
    codes.push(await check());
  }
  world.tap.on(
    /scans\/\w+$/,
    rewrite(({ findings }) => void Object.assign(findings, { total: 1, critical: 1 })),
  );
  expect([...codes, await check()]).toEqual([0, 7, 1, 0, 7]);
});

test("a scan must have tested all the named assets", async () => {
  const world = await withToken();
  const line = "vulns check --scan latest --domain shop.acme.example,admin.acme.example --fail-on high";
  expect(await world.run(line)).toMatchObject(refused("has not tested shop.acme.example"));
  const foreign = `vulns check --scan ${world.acme.scans[0].id} --repo acme/storefront --fail-on high`;
  expect(await world.run(foreign)).toMatchObject(refused("has not tested acme/storefront"));
});

test("--sla blocks what has been open for longer than its severity's limit", async () => {
  const world = await releases();
  const severities = ["critical", "high", "medium", "dire"].map((severity) => ({ severity }));
  world.scanWith([...severities, { created_at: null }, { status: "ignored" }]);
  const check = (flags = "") => world.run(`vulns check --sla 'Critical = 7d' --sla high=30d --json ${flags}`);
  expect(numbers(await check())).toEqual([5]);
  world.clock.advance(7 * DAY);
  expect(numbers(await check())).toEqual([4, 1, 5]);
  expect(numbers(await check("--fail-on medium"))).toEqual([4, 1, 2, 5, 3]);
});

test.each(PLATFORMS)(
  "--severity goes by the vulnerability's, as in the figures, on a platform that %s",
  async (_, quirks) => {
    const world = await releases({ quirks });
    for (const focus of ["all", "sandbox:worse"]) await world.scanShop(focus);
    for (const [severity, count] of [
      ["medium", 0],
      ["high", 2],
    ]) {
      for (const scan of ["", "--scan latest --domain shop.acme.example"]) {
        const { json } = await world.run(`vulns check --fail-on low --severity ${severity} ${scan} --json`);
        expect(json.findings.length).toBe(count);
      }
      expect((await world.ok(`vulns stats --severity ${severity} --json`)).json.total).toBe(count);
    }
  },
);

test("a limit holds for each higher severity that has none", async () => {
  const world = await releases();
  world.scanWith([{ severity: "critical" }, { severity: "medium", endpoint: "/b" }]);
  world.clock.advance(9 * DAY);
  expect(numbers(await world.run("vulns check --sla high=1d --json"))).toEqual([1]);
  await world.ok("vulns check --sla critical=10d,high=1d");
});

describe("the settings sla and match", () => {
  const PROJECT = JSON.stringify({ sla: { high: "1d" }, match: "loose" });

  test("stand in for their flags, and --no-sla puts the limits aside", async () => {
    const world = await releases();
    world.scanWith([{}]);
    world.scanWith([{ title: "Other words" }, { severity: "low", endpoint: "/b" }]);
    world.clock.advance(2 * DAY);
    expect(await world.run("vulns list --current --overdue")).toMatchObject(refused("--sla"));
    await world.ok("config set sla high=1d");
    expect(numbers(await world.run("vulns check --json"))).toEqual([1, 2]);
    await world.ok("config set match loose");
    expect(ids((await world.ok("vulns list --current --overdue --json")).json)).toEqual([world.id(2)]);
    expect((await world.ok("vulns stats --json")).json.sla).toMatchObject({ total: 1 });
    await world.ok("vulns check --fail-on critical --no-sla");
    await world.ok("vulns check --sla high=30d");
  });

  test("are named in a verdict if they come from a project", async () => {
    const world = await releases();
    world.scanWith([{}]);
    world.clock.advance(2 * DAY);
    const from = world.file(".pentestctl.json", PROJECT);
    expect((await world.run("vulns check --json")).json.settings).toMatchObject([
      { key: "sla", value: "high=1d", from },
      { key: "match", value: "loose", from },
    ]);
    expect((await world.run("vulns check")).stderr).toMatch(
      /Setting: match is loose, from .*\.pentestctl\.json/,
    );
  });
});

test("without dependencies:read, a check passes only where there can be no dependency finding", async () => {
  const world = await withToken({
    findings: 0,
    scopes: ["vulnerabilities:read", "scans:read", "assets:read"],
  });
  const check = async (flags = "") => (await world.run(`vulns check --fail-on high ${flags}`)).code;
  const codes = ["--domain shop.acme.example", "--repo acme/storefront", "", "--no-include-dependencies"].map(
    check,
  );
  expect(await Promise.all(codes)).toEqual([0, 5, 5, 0]);
  world.acme.repositories.length = 0;
  for (const scan of world.acme.scans)
    Object.assign(scan, { repository_ids: [], domain_ids: [world.acme.domains[0].id] });
  expect(await check()).toBe(0);
});

test("a filter does not hide a finding that only the scan's own record has", async () => {
  const world = await releases();
  world.scanWith([]);
  world.tap.on(
    /scans\/\w+$/,
    rewrite((scan) => ({ ...scan, vulnerabilities: [{ id: "a", severity: "high", status: "open" }] })),
  );
  expect((await world.run("vulns check --scan latest --domain shop.acme.example --fail-on high")).code).toBe(
    3,
  );
});
