import { expect, test } from "vitest";
import { refused } from "../../support/refused.ts";
import { code, dependency, ids, PLATFORMS, releases } from "../../support/releases.ts";
import { BAD_GATEWAY, onePage, rewrite } from "../../support/servers.ts";

const REWORDED = { title: "Missing ownership check" };

// What one finding is to another, under exact and under loose.
test.each([
  ["the same", {}, {}, "repeated", "repeated"],
  [
    "other spacing and case",
    { title: "A  b", method: "GET" },
    { title: " a\tB ", method: "get" },
    "repeated",
    "repeated",
  ],
  ["less severe", {}, { severity: "low" }, "repeated", "repeated"],
  ["more severe", {}, { severity: "critical" }, "worse", "worse"],
  ["of a severity never seen", {}, { severity: "dire" }, "worse", "worse"],
  ["after one of a severity never seen", { severity: "info" }, { severity: "low" }, "worse", "worse"],
  ["after a fix", { status: "fixed" }, {}, "returned", "returned"],
  ["reworded", {}, REWORDED, "probable", "repeated"],
  [
    "reworded, with its CWE spelled otherwise",
    { detail: { cwe: ["CWE-1", "cwe-639"] } },
    { ...REWORDED, detail: { cwe: "639, CWE-1" } },
    "probable",
    "repeated",
  ],
  ["reworded, with another CWE", {}, { ...REWORDED, detail: { cwe: "CWE-63" } }, undefined, undefined],
  [
    "reworded, with no real CWE",
    { detail: { cwe: "CWE-0" } },
    { ...REWORDED, detail: { cwe: "CWE-0" } },
    undefined,
    undefined,
  ],
  ["reworded, with no endpoint", { endpoint: null }, { ...REWORDED, endpoint: null }, undefined, undefined],
  ["live, with no endpoint", { endpoint: null }, { endpoint: null }, "repeated", "repeated"],
  ["at an endpoint of another case", { endpoint: "/a" }, { endpoint: "/A" }, undefined, undefined],
  ["with another method", {}, { method: "POST" }, undefined, undefined],
  ["of another target", {}, { target: "admin.acme.example" }, undefined, undefined],
  ["without a target, in scans of one asset", { target: null }, { target: null }, "repeated", "repeated"],
  ["in the same file", code("a.ts"), code("a.ts"), "repeated", "repeated"],
  [
    "in the same file, written with ./",
    code("src/search.js"),
    code("./src/search.js"),
    "repeated",
    "repeated",
  ],
  ["in the same file, written as on Windows", code(".\\src\\a.js"), code("src/a.js"), "repeated", "repeated"],
  ["in another file", code("a.ts"), code("b.ts"), undefined, undefined],
  [
    "in another file, at one endpoint",
    code("a.ts", { endpoint: "/a" }),
    code("b.ts", { endpoint: "/a" }),
    undefined,
    undefined,
  ],
  [
    "in another file, of a type never seen",
    code("a.ts", { finding_type: "static" }),
    code("b.ts", { finding_type: "static" }),
    undefined,
    undefined,
  ],
  [
    "in the same file, said in other ways",
    code(null, { detail: { location_meta: { path: "a.ts" } } }),
    code(null, { detail: { code_locations: [{ file: "a.ts" }] } }),
    "repeated",
    "repeated",
  ],
  ["reworded in the same file", code("a.ts"), code("a.ts", REWORDED), "probable", "repeated"],
  ["in code, with no file or endpoint", code(null), code(null), undefined, undefined],
  [
    "the same dependency, reworded",
    dependency(),
    dependency({ package: null, package_name: "lodash" }, REWORDED),
    "repeated",
    "repeated",
  ],
  ["another package", dependency(), dependency({ package: "lodash-es" }), undefined, undefined],
  [
    "of a package that is named under an unknown field",
    dependency({ package: null, component: "lodash" }),
    dependency({ package: null, component: "lodash-es" }),
    undefined,
    undefined,
  ],
  [
    "another manifest",
    dependency(),
    dependency({ manifest_path: "web/package-lock.json" }),
    undefined,
    undefined,
  ],
  [
    "a dependency without a CVE",
    dependency({}, { cve: null }),
    dependency({}, { cve: null }),
    undefined,
    undefined,
  ],
  [
    "a retest",
    { id: "vuln_old", target: null },
    { target: null, retest_of_vulnerability_id: "vuln_old" },
    "repeated",
    "repeated",
  ],
])("a finding that is %s", async (_, before, after, ...expected) => {
  const world = await releases();
  const [older, newer] = [world.scanWith([before]), world.scanWith([after])];
  const file = world.file("baseline.json");
  await world.ok(`scans baseline ${older.id} --output ${file}`);
  for (const [index, match] of ["exact", "loose"].entries()) {
    const { json } = await world.ok(`scans diff ${older.id} ${newer.id} --match ${match} --json`);
    const isRepeat = expected[index] === "repeated";
    const [finding] = isRepeat ? json.repeated : json.new;
    expect([finding.likeness, finding.repeats], match).toEqual([
      expected[index],
      isRepeat ? older.findings[0].id : undefined,
    ]);
    expect(json.gone.length).toBe(Number(!expected[index] || expected[index] === "probable"));
    // A gate agrees, by the scan and by its file.
    for (const baseline of [older.id, file]) {
      const gate = `scans wait ${newer.id} --fail-on low --no-include-earlier --baseline ${baseline} --match ${match}`;
      // The sandbox cannot count a severity that it does not know.
      if (before.severity !== "info") expect((await world.run(gate)).code, gate).toBe(isRepeat ? 0 : 3);
    }
  }
});

test("a finding that is resolved or covered is never new", async () => {
  const world = await releases();
  world.scanWith([{ severity: "critical" }, { endpoint: "/b", status: "not_affected" }]);
  world.scanWith([]);
  const older = world.scanWith([{ severity: "critical" }]);
  const newer = world.scanWith([
    { severity: "critical" },
    { endpoint: "/b" },
    { endpoint: "/c", status: "ignored" },
  ]);
  for (const { findings } of [older, newer]) await world.set(findings[0], "--status fixed");
  const { json } = await world.ok("scans diff latest --json");
  expect([json.new, ids(json.repeated).sort()]).toEqual([[], ids(newer.findings).sort()]);
});

test("where scans report anew, other words are a repeat, unless the old words were dismissed", async () => {
  const world = await releases();
  const same = { endpoint: "/same" };
  world.scanWith([same, {}]);
  world.scanWith([same, REWORDED]);
  const added = async () => (await world.ok("scans diff latest --json")).json.new;
  expect(await added()).toEqual([]);
  await world.set(world.finding(2), "--status ignored");
  expect(await added()).toMatchObject([{ display_number: 4, likeness: "probable" }]);
});

test.each(PLATFORMS)("a release on a platform that %s", async (_, quirks) => {
  const world = await releases({ quirks });
  await world.scanShop();
  await world.scanShop("sandbox:drift sandbox:worse sandbox:gone");
  await world.scanShop("sandbox:new");
  const [first, , third] = ids(world.acme.scans);
  const { json, stderr } = await world.ok(`scans diff ${first} ${third} --match loose --json`);
  const numbers = Object.values(json).map((findings) => findings.map(({ display_number }) => display_number));
  // A kept finding is in no later scan, so it is gone from it, which is said to be no fix.
  expect(numbers).toEqual(quirks.length > 0 ? [[4], [], [1, 2, 3]] : [[8, 7], [6], [3]]);
  expect([Object.keys(json), stderr]).toEqual([
    ["new", "repeated", "gone"],
    expect.stringContaining("does not mean fixed"),
  ]);
});

test("of two findings with one twin, one is new", async () => {
  const world = await releases();
  const [older, newer] = [world.scanWith([{}]), world.scanWith([{ severity: "low" }, {}, {}])];
  const { json } = await world.ok(`scans diff ${older.id} ${newer.id} --json`);
  const [low, first, second] = ids(newer.findings);
  expect([ids(json.repeated), ids(json.new), json.gone]).toEqual([[first], [second, low], []]);
});

test("details are read only where a match depends on them, and once", async () => {
  const world = await releases();
  const same = [{ endpoint: "/same" }, code("a.ts", { title: "In code" })];
  const older = world.scanWith([...same, { endpoint: "/drift" }, { endpoint: "/gone" }]);
  const newer = world.scanWith([
    ...same,
    { endpoint: "/drift", ...REWORDED },
    { endpoint: "/new" },
    code("b.ts"),
  ]);
  await world.ok(`scans diff ${older.id} ${newer.id}`);
  expect(world.detailsRead().sort()).toEqual(
    ids([older, newer].flatMap(({ findings }) => findings.slice(1, 3))).sort(),
  );
});

test("a detail that is refused leaves the finding new, and one that fails is an error", async () => {
  const world = await releases();
  const line = `scans diff ${world.scanWith([code("a.ts")]).id} ${world.scanWith([code("a.ts")]).id} --json`;
  world.tap.on(/vulnerabilities\/\w+$/, { status: 404, json: { detail: "Not found" } });
  expect((await world.ok(line)).json.new.length).toBe(1);
  world.tap.on(/vulnerabilities\/\w+$/, BAD_GATEWAY);
  expect(await world.run(line)).toMatchObject({ code: 7, stdout: "" });
});

const LATER = "2027-01-01T00:00:00Z";
const moved = (field, from, to, created_at = LATER) => ({
  [`previous_${field}`]: from,
  [`new_${field}`]: to,
  created_at,
});

test.each([
  ["is empty", { json: [] }, "repeated"],
  ["has a reopening", { json: [moved("status", "fixed", "open")] }, "reopened"],
  [
    "has one before the older scan ended",
    { json: [moved("status", "fixed", "open", "2020-01-01T00:00:00Z")] },
    "repeated",
  ],
  ["has one without a date", { json: { items: [moved("status", "ignored", "open", null)] } }, "reopened"],
  ["has the end of a snooze", { json: [moved("status", "snoozed", "open")] }, "repeated"],
  ["has a raise", onePage([moved("severity", "medium", "high")]), "worse"],
  [
    "has a raise that was taken back",
    {
      json: [
        moved("severity", "critical", "high", "2028-01-01T00:00:00Z"),
        moved("severity", "high", "critical"),
      ],
    },
    "repeated",
  ],
  ["cannot be read", { status: 403, json: { detail: "No" } }, "unsure"],
])("a finding that is in both scans, and whose history %s", async (_, history, likeness) => {
  const world = await releases();
  const [older, newer] = [world.scanWith([{}]), world.scanWith([])];
  world.tap.on(/history/, history);
  world.tap.on(/vulnerabilities\?(?!.*dependency)/, onePage([{ ...older.findings[0], meta: undefined }]));
  const { json } = await world.ok(`scans diff ${older.id} ${newer.id} --json`);
  expect([[...json.new, ...json.repeated].map((one) => one.likeness), json.gone]).toEqual([[likeness], []]);
});

test("the older scan defaults to the last completed one of the same assets", async () => {
  const world = await releases();
  const first = world.scanWith([{}]);
  expect(await world.run(`scans diff ${first.id}`)).toMatchObject({
    code: 6,
    stderr: expect.stringContaining("same assets"),
  });
  const previous = world.scanWith([{}]);
  world.scanWith([], { status: "failed" });
  world.scanWith([], { domain_ids: ids(world.acme.domains) });
  world.scanWith([], { meta: { kind: "retest" } });
  const newer = world.scanWith([{}]);
  world.scanWith([{}], { asset: world.acme.domains[1] });
  for (const name of [newer.id, "latest --domain shop.acme.example"]) {
    expect((await world.ok(`scans diff ${name} --json`)).json.repeated[0].repeats).toBe(
      previous.findings[0].id,
    );
  }
});

test("what cannot be compared is an error, and what cannot be read is said", async () => {
  const world = await releases();
  const [done, failed, running] = ["completed", "failed", "running"].map(
    (status) => world.scanWith([{}], { status }).id,
  );
  const codeOf = async (names) => (await world.run(`scans diff ${names}`)).code;
  expect([
    await codeOf(`${failed} ${done}`),
    await codeOf(`${done} ${running}`),
    await codeOf(`scan_typo ${done}`),
  ]).toEqual([1, 7, 6]);
  expect(await world.run("scans diff a b c")).toMatchObject(refused("one scan or two"));
  expect(await world.run(`scans diff latest ${done}`)).toMatchObject(refused("cannot be latest"));
  expect(await world.run(`scans diff ${done} --domain shop.acme.example`)).toMatchObject(
    refused("only with latest"),
  );

  world.tap.on(
    /scans\/\w+$/,
    rewrite(({ findings }) => void findings.total++),
  );
  const env = { PENTESTCTL_TOKEN: world.sandbox.issue("service", ["scans:read", "vulnerabilities:read"]) };
  const line = `scans diff ${world.scanWith([]).id} ${done}`;
  expect(await world.run(line, { env })).toMatchObject({ code: 7, stdout: "" });
  expect((await world.ok(`${line} --allow-partial`, { env })).stderr).toMatch(
    /is the later scan.*dependencies:read/s,
  );
});

test("a table lists the changes, and a pipe gives rows that other commands take", async () => {
  const world = await releases();
  world.scanWith([{ endpoint: "/same" }, { endpoint: "/gone" }, { endpoint: "/drift" }, { severity: "low" }]);
  world.scanWith([{ endpoint: "/same" }, { endpoint: "/drift", ...REWORDED }, {}]);
  expect((await world.ok("scans diff latest", { terminal: 80 })).stdout).toMatchInlineSnapshot(`
    "CHANGE  #  SEVERITY  TITLE                   WHERE                 NOTE
    new     7  high      Orders of other         GET /api/orders/{id}  was low as #4
                         customers can be read…
    gone    2  high      Orders of other         GET /gone
                         customers can be read…

    From scan_9bab5464 (2026-03-02) to scan_39e2ce15 (2026-03-03): 1 new, 2
      repeated, 1 gone
    Gone does not mean fixed: a scan can miss a finding.
    "
  `);
  const { stdout } = await world.ok("scans diff latest --match loose --only gone,repeated");
  const { json } = await world.ok("vulns update - --status fixed --json", { stdin: stdout });
  expect(json.map(({ display_number }) => display_number)).toEqual([5, 6, 2]);
});

test("one list of a diff's JSON is a selection, and the whole is not", async () => {
  const world = await releases();
  for (const endpoint of ["/a", "/b"]) world.scanWith([{ endpoint }]);
  const select = async (flags) =>
    world.run("vulns retest - --dry-run", {
      stdin: (await world.ok(`scans diff latest --json ${flags}`)).stdout,
    });
  expect([(await select("--only gone")).rows[0][0], await select("")]).toMatchObject([
    world.id(1),
    refused("a whole diff"),
  ]);
});

test("a scan that could not sign in is compared only on request", async () => {
  const world = await releases();
  for (const focus of ["all", "sandbox:login-failed"]) await world.scanShop(focus);
  expect(await world.run("scans diff latest --json")).toMatchObject({
    code: 1,
    error: { code: "login_failed" },
  });
  expect((await world.ok("scans diff latest --no-require-login")).stderr).toMatch(
    /3 gone.*under its old scan/s,
  );
});
