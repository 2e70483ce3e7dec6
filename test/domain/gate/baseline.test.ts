import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { refused } from "../../support/refused.ts";
import { code, dependency, ids, PLATFORMS, releases } from "../../support/releases.ts";
import { BAD_GATEWAY, rewrite } from "../../support/servers.ts";

// A fixture is what version 1 wrote for its findings. Never edit one: a new format gets a new folder.
const fixture = (name) => join(import.meta.dirname, "../../fixtures/v1", name);
const FIXTURE = readFileSync(fixture("baseline.json"), "utf8");
const KNOWN = [
  {},
  code("src/keys.ts", { severity: "critical" }),
  dependency(),
  { endpoint: "/b", severity: "low" },
];

async function withBaseline(content = FIXTURE) {
  const world = await releases();
  world.older = world.scanWith([...KNOWN, { endpoint: "/fixed", status: "fixed" }]);
  world.newer = world.scanWith(KNOWN);
  world.path = world.file("baseline.json", content);
  world.gate = (flags = "") =>
    world.run(`scans wait ${world.newer.id} --fail-on low --baseline ${world.path} --json ${flags}`);
  return world;
}

test("a file has the bytes of version 1, with no text and no fixed finding", async () => {
  const world = await withBaseline("");
  const { json } = await world.ok(`scans baseline ${world.older.id} --output ${world.path} --json`);
  expect([readFileSync(world.path, "utf8"), json.findings]).toEqual([FIXTURE, 4]);
  expect(FIXTURE).not.toMatch(/orders|shop|keys|lodash|CVE|CWE|vuln_/i);
  expect((await world.ok(`scans baseline ${world.older.id} --output -`)).stdout).toBe(FIXTURE);
});

test.each([
  ["as it is", FIXTURE],
  ["with the line ends of Windows", FIXTURE.replaceAll("\n", "\r\n")],
  ["as UTF-16", Buffer.from(`\uFEFF${FIXTURE}`, "utf16le")],
  [
    "laid out by a formatter, with a field of the user's",
    JSON.stringify({ why: "Q1", ...JSON.parse(FIXTURE) }, null, "\t"),
  ],
])("version 1 excuses its findings %s", async (_, content) => {
  const { code, json } = await (await withBaseline(content)).gate();
  expect([code, json.excused.map(({ repeats, reason }) => [repeats, reason])]).toEqual([
    0,
    KNOWN.map(() => [null, "in the baseline"]),
  ]);
});

const conflict = FIXTURE.replace(/ {2}"as_of.*\n/, "<<<<<<< HEAD\n$&=======\n$&>>>>>>> main\n");

test.each([
  ["a merge conflict at line 4", conflict],
  ["a merge conflict at line 4", conflict.replaceAll("\n", "\r\n")],
  ["it is empty", ""],
  ["not JSON", FIXTURE.slice(0, -20)],
  ["format is missing", "{}"],
  ["findings.0.exact is invalid", FIXTURE.replace('"exact":"', "$&x")],
  ["newer pentestctl (format 2)", FIXTURE.replace('"version": 1', '"version": 2')],
])("a file is refused, before a scan is bought, with: %s", async (cause, content) => {
  const world = await withBaseline(content);
  const line = `scans start --domain shop.acme.example --fail-on high --baseline ${world.path}`;
  expect([await world.run(line), world.tap.seen(/^POST/)]).toMatchObject([refused(cause), []]);
});

test("a line that a merge has doubled excuses only one finding", async () => {
  const world = await withBaseline(FIXTURE.replace(/ {4}\{.*,\n/g, "$&$&"));
  world.newer = world.scanWith([...KNOWN, ...KNOWN]);
  expect((await world.gate()).json.excused.length).toBe(4);
});

test("a finding that was fixed after the file was made does not excuse its return", async () => {
  const world = await withBaseline();
  await world.set(world.older.findings[0], "--status fixed");
  world.newer = world.scanWith(KNOWN);
  expect((await world.gate()).json.findings).toMatchObject([
    { id: world.newer.findings[0].id, likeness: "returned" },
  ]);
});

test("a baseline that would let a rerun pass, or that is not there, is an error", async () => {
  const world = await withBaseline();
  const later = world.scanWith(KNOWN);
  const failed = world.scanWith([], { status: "failed", created_at: "2020-01-01T00:00:00Z" });
  for (const gate of [`scans wait ${world.newer.id}`, `vulns check --scan ${world.newer.id}`]) {
    const run = (baseline) => world.run(`${gate} --fail-on high --baseline ${baseline}`);
    expect(await run("latest")).toMatchObject(refused("a rerun would pass"));
    expect(await run("Previous")).toMatchObject(refused("a rerun would pass"));
    expect(await run(world.newer.id)).toMatchObject(refused("the gated scan itself"));
    expect(await run(later.id)).toMatchObject(refused("not from before the gated scan"));
    expect(await run(world.file("none.json"))).toMatchObject(refused("no such file"));
    expect(await run("typo")).toMatchObject({
      code: 6,
      stderr: expect.stringContaining("no scan and no file"),
    });
    expect(await run(failed.id)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("cannot be a baseline"),
    });
  }
  expect(await world.run(`scans wait ${later.id} --baseline ${world.path}`)).toMatchObject(
    refused("needs --fail-on"),
  );
});

test("a start that is replayed as its own baseline is exit 2", async () => {
  const world = await releases();
  const start = "scans start --domain shop.acme.example --idempotency-key 1";
  const { id } = (await world.ok(`${start} --wait --json`)).json;
  expect(await world.run(`${start} --fail-on high --baseline ${id}`)).toMatchObject(
    refused("the gated scan itself"),
  );
});

test("a failure leaves the old file, and writes no new one", async () => {
  const world = await withBaseline("old");
  const running = world.scanWith([], { status: "running" });
  expect((await world.run(`scans baseline ${running.id} --output ${world.file("new.json")}`)).code).toBe(7);
  world.tap.on(/vulnerabilities\/\w+$/, BAD_GATEWAY);
  expect((await world.run(`scans baseline ${world.older.id} --output ${world.path}`)).code).toBe(7);
  expect([readFileSync(world.path, "utf8"), existsSync(world.file("new.json"))]).toEqual(["old", false]);
});

test("excused findings do not stand in for those that the list lacks, and the fix keeps the gate's flags", async () => {
  const world = await withBaseline();
  world.tap.on(
    /scans\/\w+$/,
    rewrite(({ findings }) => void Object.assign(findings, { total: 9, critical: 5 })),
  );
  const { code, error } = await world.gate("--match loose");
  expect([code, error.fix]).toEqual([
    7,
    `pentestctl scans wait ${world.newer.id} --fail-on low --baseline ${world.path} --match loose`,
  ]);
});

const BASELINES = PLATFORMS.flatMap((platform) => ["scan", "file"].map((kind) => [kind, ...platform]));

test.each(BASELINES)(
  "against a %s, where the platform %s, each gate stops all that is new or worse",
  async (kind, _, quirks) => {
    const world = await releases({ quirks });
    const first = await world.scanShop();
    const file = world.file("baseline.json");
    await world.ok(`scans baseline ${first} --output ${file}`);
    const flags = `--fail-on high --baseline ${kind === "file" ? file : first} --json`;
    const release = async (focus) => {
      const gate = await world.run(`scans wait ${await world.scanShop(focus)} ${flags}`);
      const check = await world.run(`vulns check --domain shop.acme.example ${flags}`);
      return {
        codes: [gate.code, check.code],
        kinds: check.json.findings.map(({ likeness }) => likeness),
      };
    };
    const isKept = quirks.length > 0;

    expect((await release()).codes).toEqual([0, 0]);
    expect(await release("sandbox:worse")).toMatchObject({ codes: [3, 3], kinds: ["worse"] });
    expect((await release()).codes).toEqual([3, 3]);

    await world.ok("vulns update --search reset --status ignored --yes");
    await world.set(world.finding(1), "--status fixed");
    expect((await release()).kinds).toContain(isKept ? "reopened" : "returned");
    expect((await release("sandbox:new")).codes).toEqual([3, 3]);
  },
);

test("a finding that was reopened before the file was made is accepted with it", async () => {
  const world = await releases();
  const { id, findings } = world.scanWith([{}]);
  await world.set(findings[0], "--status fixed");
  await world.set(findings[0], "--status open");
  await world.ok(`scans baseline ${id} --output ${world.file("b.json")}`);
  expect(
    ids(
      (await world.ok(`vulns check --fail-on high --baseline ${world.file("b.json")} --json`)).json.excused,
    ),
  ).toEqual(ids(findings));
});

test.each(PLATFORMS)(
  "on a platform that %s, a baseline has all that is open, each once",
  async (_, quirks) => {
    const world = await releases({ quirks });
    for (const focus of ["all", "sandbox:worse", "sandbox:gone sandbox:drift"]) await world.scanShop(focus);
    const [save, check] = [
      "scans baseline latest --json --output",
      "vulns check --fail-on low --baseline",
    ].map((line) => `${line} ${world.file("b.json")}`);
    expect((await world.ok(save)).json.findings).toBe(3);
    await world.ok(check);
    await world.ok(`${save} --no-include-earlier`);
    expect((await world.run(check)).code).toBe(3);
  },
);

test("a baseline leaves out what is snoozed, also by a duplicate, and says so", async () => {
  const world = await releases();
  const snoozed = { status: "snoozed", snoozed_until: "2027-01-01T00:00:00Z" };
  world.scanWith([snoozed, { status: "snoozed", endpoint: "/ended" }]);
  world.scanWith([{}, { ...snoozed, endpoint: "/own" }]);
  const { json, stderr } = await world.ok("scans baseline latest --output -");
  expect([json.findings, stderr]).toEqual([
    [],
    expect.stringContaining("to block again after a snooze: #3, #2, #4\n"),
  ]);
});

test.each(
  ["before", "after"].flatMap((when) =>
    [[], ["ended-snooze"], ["keeps-findings"]].map((quirks) => [when, quirks]),
  ),
)(
  "a snooze of 8 s that is made %s a baseline ends in spite of it, with the quirks %j",
  async (when, quirks) => {
    const world = await releases({ quirks });
    const first = await world.scanShop();
    const steps = [
      () => world.set(world.finding(1), "--status snoozed --until 8s"),
      () => world.ok(`scans baseline ${first} --output ${world.file("b.json")}`),
    ];
    for (const step of when === "before" ? steps : steps.reverse()) await step();
    world.clock.advance(8000);
    const second = await world.scanShop();
    for (const baseline of [world.file("b.json"), first]) {
      for (const gate of ["vulns check", `scans wait ${second}`]) {
        const { code, json } = await world.run(`${gate} --fail-on high --baseline ${baseline} --json`);
        expect([code, json.findings], `${gate} ${baseline}`).toMatchObject([
          3,
          [{ title: world.finding(1).title }],
        ]);
      }
    }
  },
);

describe.each(["scan", "file"])("against a %s", (kind) => {
  /** What blocks in a scan of `after`, against a baseline of `before`. */
  async function blocking(before, after, flags = "") {
    const world = await releases();
    const { id } = world.scanWith(before);
    await world.ok(`scans baseline ${id} --output ${world.file("b.json")}`);
    const gate = `scans wait ${world.scanWith(after).id} --fail-on high --json ${flags}`;
    return (await world.run(`${gate} --baseline ${kind === "file" ? world.file("b.json") : id}`)).json
      .findings;
  }
  const at = (line, snippet) =>
    code("a.ts", { detail: { code_locations: [{ file: "a.ts", start_line: line, snippet }] } });

  test("of two findings that are alike, the added one is blamed, by its line or by its snippet", async () => {
    expect(await blocking([at(10)], [at(80), at(10)])).toMatchObject([{ display_number: 2 }]);
    expect(await blocking([at(10)], [at(12), at(80)])).toMatchObject([{ display_number: 3 }]);
    expect(await blocking([at(10, "old()")], [at(10, "new()"), at(80, "old()")])).toMatchObject([
      { display_number: 2 },
    ]);
  });

  test("a new title at a known place blocks, as it may be a second flaw", async () => {
    const same = { endpoint: "/same" };
    const scans = [
      [same, {}],
      [same, { title: "Other words" }],
    ];
    expect(await blocking(...scans)).toMatchObject([{ display_number: 4, likeness: "probable" }]);
    expect(await blocking(...scans, "--match loose")).toEqual([]);
  });
});
