import { expect, test } from "vitest";
import { DAY, ids, PLATFORMS, releases } from "../../support/releases.ts";
import { rewrite } from "../../support/servers.ts";

const gateOn = (world, { id }, flags = "") => world.run(`scans wait ${id} --fail-on high --json ${flags}`);

const withoutDates = rewrite(({ items }) => {
  for (const row of items) for (const field of ["status_changed_at", "snoozed_until"]) delete row[field];
});

const SNOOZE = "snoozed --until 30d";

// Three scans have the finding. A decision is the scan whose duplicate is changed, and its new status.
const DECISIONS = [
  ["nothing was decided", [], 3],
  ["it was ignored, and the duplicate between is untouched", [[0, "ignored"]], 0],
  ["it does not apply", [[1, "not_affected"]], 0],
  ["it is snoozed", [[0, SNOOZE]], 0],
  ["it was fixed since", [[0, "fixed"]], 0],
  [
    "it was ignored, and then fixed in another scan",
    [
      [1, "ignored"],
      [0, "fixed"],
    ],
    0,
  ],
  [
    "it was fixed, and then ignored in an older scan",
    [
      [1, "fixed"],
      [0, "ignored"],
    ],
    0,
  ],
  [
    "it was ignored, and then taken up",
    [
      [0, "ignored"],
      [1, "in_progress"],
    ],
    3,
  ],
  [
    "it was ignored twice, and one was reopened",
    [
      [0, "ignored"],
      [1, "ignored"],
      [1, "open"],
    ],
    3,
  ],
  [
    "the gated finding itself was reopened",
    [
      [0, "ignored"],
      [2, "ignored"],
      [2, "open"],
    ],
    3,
  ],
  ["the ignored duplicate was rated lower", [[0, "ignored --severity low --reason x"]], 3],
];

test.each(
  DECISIONS.flatMap((row) => [
    [...row, false],
    [`${row[0]}, in rows without dates`, row[1], row[2], true],
  ]),
)("when %s", async (_, decisions, exit, isSlim) => {
  const world = await releases();
  const scans = [1, 2, 3].map(() => world.scanWith([{}]));
  for (const [index, status] of decisions) await world.set(scans[index].findings[0], `--status ${status}`);
  if (isSlim) world.tap.on(/vulnerabilities\?/, withoutDates);
  const { code, json } = await gateOn(world, scans[2]);
  const last = scans[decisions.at(-1)?.[0]]?.findings[0].id;
  expect([code, json.excused.map(({ repeats }) => repeats)]).toEqual([exit, exit === 0 ? [last] : []]);
});

test.each([[[]], [["ended-snooze"]]])(
  "a snooze excuses only until its end, with the quirks %j",
  async (quirks) => {
    const world = await releases({ quirks });
    await world.set(world.scanWith([{}]).findings[0], "--status ignored");
    await world.set(world.scanWith([{}]).findings[0], `--status ${SNOOZE}`);
    const scan = world.scanWith([{}]);
    expect((await gateOn(world, scan)).json.excused[0].reason).toBe("repeats #2, which is snoozed");
    world.clock.advance(30 * DAY);
    expect((await gateOn(world, scan)).json.findings[0].likeness).toBe("undone");
  },
);

test("a later scan's decision counts for an earlier scan's gate too", async () => {
  const world = await releases();
  const earlier = world.scanWith([{}]);
  await world.set(world.scanWith([{}]).findings[0], "--status not_affected");
  expect([
    (await gateOn(world, earlier)).code,
    (await gateOn(world, earlier, "--no-carry-triage")).code,
  ]).toEqual([0, 3]);
  expect(ids((await world.ok("vulns check --fail-on high --json")).json.excused)).toEqual(
    ids(earlier.findings),
  );
});

test("one decision excuses one finding, however often it was made", async () => {
  const world = await releases();
  world.scanWith([{}, { status: "ignored" }]);
  expect((await gateOn(world, world.scanWith([{}]))).code).toBe(3);
  world.scanWith([{ status: "ignored" }]);
  const { json } = await gateOn(world, world.scanWith([{}, {}]));
  expect([json.findings.length, json.excused.length]).toEqual([1, 1]);
});

test("a reworded finding blocks as a probable repeat, and passes under loose", async () => {
  const world = await releases();
  world.scanWith([{ status: "ignored" }]);
  const scan = world.scanWith([{ title: "Other words" }]);
  expect((await gateOn(world, scan)).json.findings).toMatchObject([
    { reason: "probably #1, dismissed", probably_repeats: world.id(1) },
  ]);
  expect((await gateOn(world, scan, "--match loose")).code).toBe(0);
});

test.each(PLATFORMS)("a dismissed finding does not come back on a platform that %s", async (_, quirks) => {
  const world = await releases({ quirks });
  await world.scanShop();
  await world.set(world.finding(1), "--status not_affected");
  await world.ok("scans start --domain shop.acme.example --fail-on high");
  await world.ok("vulns check --fail-on high");
  expect((await world.run("vulns check --fail-on high --no-carry-triage")).code).toBe(
    quirks.length > 0 ? 0 : 3,
  );
});

test("a return after a fix in any scan overrules the baseline, and a finding from before that fix does not", async () => {
  const world = await releases();
  const [first, second] = [1, 2].map(() => world.scanWith([{}]));
  await world.set(second.findings[0], "--status fixed");
  const check = `vulns check --fail-on high --baseline ${first.id} --json`;
  await world.ok(check);
  const third = world.scanWith([{}]);
  for (const { json } of [await gateOn(world, third, `--baseline ${first.id}`), await world.run(check)]) {
    expect(json.findings).toMatchObject([{ id: world.id(3), reason: "was fixed as #2" }]);
  }
});

test("without dates in its rows or a history, a finding's detail tells that it was reopened", async () => {
  const world = await releases();
  await world.set(world.scanWith([{}]).findings[0], "--status ignored");
  const scan = world.scanWith([{}]);
  world.tap.on(/vulnerabilities\?/, withoutDates);
  world.tap.on(/history/, { status: 404, json: {} });
  expect((await gateOn(world, scan)).code).toBe(0);
  for (const status of ["ignored", "open"]) await world.set(scan.findings[0], `--status ${status}`);
  expect((await gateOn(world, scan)).code).toBe(3);
});
