import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { refused } from "../../support/refused.ts";
import { releases } from "../../support/releases.ts";
import { rewrite } from "../../support/servers.ts";

const SHOP = "--domain shop.acme.example";
const LOCKED_OUT = "sandbox:login-failed";

describe("a scan that could not sign in", () => {
  test.each([
    `scans start ${SHOP} --focus ${LOCKED_OUT}`,
    "scans wait SCAN",
    "scans rerun SCAN --yes",
    "vulns check --scan SCAN",
    `vulns check --scan latest ${SHOP}`,
    `vulns check ${SHOP}`,
  ])("fails `%s`, unless a flag that the verdict names waives that", async (command) => {
    const world = await releases();
    const report = world.file("gate.xml");
    const line = `${command.replace("SCAN", await world.scanShop(LOCKED_OUT))} --fail-on low --json --report junit=${report}`;
    expect(await world.run(line)).toMatchObject({
      code: 3,
      json: { passed: false, findings: [], caveats: [] },
    });
    expect(readFileSync(report, "utf8")).toMatch(/<error message="[^"]*could not sign in/);
    const { json } = await world.ok(`${line} --no-require-login`);
    expect(json.caveats).toEqual([expect.stringMatching(/--no-require-login: .*could not sign in/)]);
  });

  test("proves no fix as a retest", async () => {
    const world = await releases();
    const { findings } = world.scanWith([{}]);
    world.tap.on(
      /^GET \/scans\/\w+$/,
      rewrite((scan) => ({ ...scan, auth_status: "failed" })),
    );
    expect(await world.run(`vulns retest ${findings[0].id} --wait --yes --json`)).toMatchObject({
      code: 1,
      json: [{ outcome: "unfinished", error: { code: "login_failed" } }],
    });
  });

  test.each([
    [null, 0],
    ["not_required", 0],
    ["Authenticated", 0],
    ["locked_out", 3],
    ["captcha", 3],
    ["completed_with_issues", 3],
  ])("is told by its auth_status: %s is exit %i", async (auth_status, exit) => {
    const world = await releases();
    world.tap.on(
      /^GET \/scans\//,
      rewrite((scan) => ({ ...scan, auth_status })),
    );
    expect((await world.run(`scans wait ${world.scanWith([]).id} --fail-on low`)).code).toBe(exit);
  });
});

describe("`vulns check`", () => {
  const check = (world, flags) => world.run(`vulns check --fail-on low --json ${flags}`);

  test.each([
    ["was never scanned", () => {}],
    ["has only a failed scan", (world) => world.scanWith([], { status: "failed" })],
    ["has only a running scan", (world) => world.scanWith([], { status: "running" })],
  ])("fails on an asset that %s, whatever is waived", async (_, lay) => {
    const world = await releases();
    world.scanWith([], { asset: world.acme.domains[1] });
    lay(world);
    for (const flags of [
      SHOP,
      `${SHOP},admin.acme.example --no-require-login`,
      `--domain-id ${world.acme.domains[0].id}`,
    ]) {
      const { code, json, error } = await check(world, flags);
      expect([code, json.passed, error.message]).toEqual([
        3,
        false,
        expect.stringContaining("no completed pentest of shop.acme.example"),
      ]);
    }
  });

  test("passes, without a caveat, once any scan of the asset has signed in", async () => {
    const world = await releases();
    for (const focus of ["sandbox:clean", LOCKED_OUT]) await world.scanShop(focus);
    expect(await check(world, SHOP)).toMatchObject({ code: 0, json: { caveats: [] } });
  });

  test("fails where the credential sees no scan at all", async () => {
    const world = await releases();
    expect((await check(world, "")).code).toBe(3);
    world.scanWith([]);
    expect((await check(world, "")).code).toBe(0);
  });

  test("takes a supply-chain scan only for a test of the dependencies", async () => {
    const world = await releases();
    world.scanWith([], { asset: world.acme.repositories[0], scan_type: "supply_chain" });
    const repo = `--repo ${world.acme.repositories[0].id}`;
    expect((await check(world, repo)).code).toBe(3);
    expect((await check(world, `${repo} --finding-type dependency`)).code).toBe(0);
  });

  test("has its like in the figures, and in a report that would look clean", async () => {
    const world = await releases();
    const said = "there is no completed pentest of shop.acme.example";
    expect((await world.ok(`vulns stats ${SHOP} --json`)).json.warnings).toEqual([
      expect.stringContaining(said),
    ]);
    const report = world.file("report.html");
    for (const filter of [() => SHOP, async () => `--scan ${await world.scanShop(LOCKED_OUT)}`]) {
      const { code, stderr } = await world.run(`vulns report ${await filter()} --output ${report}`);
      expect([code, stderr, existsSync(report)]).toEqual([
        1,
        expect.stringContaining("would look clean"),
        false,
      ]);
    }
    expect(await world.run("vulns check --fail-on low --from 2099-01-01")).toMatchObject(
      refused("could not fail"),
    );
  });

  test("takes --scan latest only with an asset", async () => {
    const world = await releases();
    world.scanWith([]);
    expect(await world.run("vulns check --scan latest --fail-on low")).toMatchObject(
      refused("another project's"),
    );
  });
});

describe("an export of a scan", () => {
  test.each([
    ["runs", (world) => world.scanWith([], { status: "running" }).id, 7],
    ["failed", (world) => world.scanWith([], { status: "failed" }).id, 1],
    ["could not sign in", (world) => world.scanShop(LOCKED_OUT), 1],
  ])("that %s fails, and leaves the file alone", async (_, lay, exit) => {
    const world = await releases();
    const [id, file] = [await lay(world), world.file("old", "the last export")];
    for (const command of [
      `sarif ${id} --output ${file}`,
      `report ${id} --output ${file} --yes`,
      `upload-sarif ${id} --yes`,
    ])
      expect((await world.run(`scans ${command}`)).code, command).toBe(exit);
    expect(readFileSync(file, "utf8")).toBe("the last export");
    expect(world.tap.seen(/sarif|report/)).toEqual([]);
  });

  test("that could not sign in is made on request", async () => {
    const world = await releases();
    const { json } = await world.ok(`scans sarif ${await world.scanShop(LOCKED_OUT)} --no-require-login`);
    expect(json.runs).toHaveLength(1);
  });
});

describe("the green report of an earlier run is voided", () => {
  const CHECK = "vulns check --fail-on low";

  test.each([
    ["a mistyped flag", "vulns check --fail-onn low --report"],
    ["a mistyped --report", `${CHECK} --reoprt`],
    ["a dash too few", `${CHECK} -report`],
    ["a mistyped command", "vulns chekc --fail-on low --report"],
    ["a flag without its value", "vulns check --fail-on --report"],
    ["an empty flag", `${CHECK} --domain '' --report`],
    ["a broken project file", `${CHECK} --report`, "{ broken"],
    ["read-only mode", `scans start ${SHOP} --fail-on low --read-only --report`],
    ["a missing folder for another report", `${CHECK} --report junit=/no/such/folder/a.xml --report`],
    ["another report of no known kind", `${CHECK} --report pdf=a.pdf --report`],
  ])("before %s stops the run", async (_, line, project) => {
    const world = await releases();
    world.scanWith([]);
    const report = world.file("verdict.json");
    await world.ok(`${CHECK} --report json=${report}`);
    if (project) world.file(".pentestctl.json", project);
    expect([2, 5]).toContain((await world.run(`${line} json=${report}`)).code);
    expect(JSON.parse(readFileSync(report, "utf8")).passed).toBe(false);
  });

  test.each(["jsn=FILE", "junit=FILE.xml,json=FILE"])("where --report is %s", async (typed) => {
    const world = await releases();
    const report = world.file("verdict.json", '{"passed": true}');
    expect((await world.run(`${CHECK} --report ${typed.replaceAll("FILE", report)}`)).code).toBe(2);
    expect(JSON.parse(readFileSync(report, "utf8")).passed).toBe(false);
  });

  test("but not by help, by a command that writes no report, or where it is the baseline", async () => {
    const world = await releases();
    const [report, baseline] = [world.file("verdict.json"), world.file("baseline.json", "kept")];
    await world.ok(`${CHECK} --report json=${report} --help`);
    await world.run(`vulns list --report json=${report}`);
    await world.run(`${CHECK} --search json=${report}`);
    await world.run(`${CHECK} --token-file ${baseline} --report json=${baseline}`);
    await world.run(`${CHECK} --baselin=${baseline} --report=json=${baseline}`);
    expect([existsSync(report), readFileSync(baseline, "utf8")]).toEqual([false, "kept"]);
  });
});
