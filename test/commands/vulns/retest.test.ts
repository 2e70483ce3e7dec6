import { expect, test } from "vitest";
import { refused } from "../../support/refused.ts";
import { actThenDrop, BAD_GATEWAY, rewrite } from "../../support/servers.ts";
import { withToken } from "../../support/world.ts";

const outcomes = ({ code, json }) => [code, ...json.map(({ outcome }) => outcome)];
const retests = (world) => world.acme.scans.filter(({ meta }) => meta.kind === "retest");

test("it asks first, since it may spend credits", async () => {
  const world = await withToken();
  expect(await world.run("vulns retest 1")).toMatchObject(refused("add --yes"));
  expect((await world.ok("vulns retest --min-severity critical --dry-run")).rows.length).toBe(2);
  const asked = world.start("vulns retest 1 2", { terminal: 120, keys: true });
  await asked.answer("Retest 2 findings? This may spend credits.", "\r");
  expect([
    (await asked.done).code,
    (await world.run("vulns retest 1 99 --yes")).code,
    retests(world),
  ]).toEqual([1, 6, []]);
});

test.each([[[]], [["start-answers-id"]]])(
  "--wait goes by the finding's status, with the quirks %j",
  async (quirks) => {
    const world = await withToken({ quirks });
    await world.ok("vulns update 3 --note sandbox:fail");
    const wait = async (names) => outcomes(await world.run(`vulns retest ${names} --wait --yes --json`));
    expect(await wait("2")).toEqual([0, "fixed"]);
    expect(await wait("2 1")).toEqual([3, "fixed", "standing"]);
    expect(await wait("2 3")).toEqual([1, "fixed", "unfinished"]);
    expect(await wait("1 --max-wait 0s")).toEqual([1, "unfinished"]);
  },
);

test("a second run, or one at the same time, joins the retest that is under way", async () => {
  const world = await withToken();
  const runs = await Promise.all([1, 2].map(() => world.run("vulns retest 2 --yes --json")));
  expect(runs.map(outcomes).sort()).toEqual([
    [0, "running"],
    [0, "started"],
  ]);
  expect(outcomes(await world.run("vulns retest 2 --wait --yes --json"))).toEqual([0, "fixed"]);
  expect(retests(world).length).toBe(1);
});

const answering =
  (answer) =>
  async ({ pass }) =>
    (await pass()) && answer;

test.each([
  ["is lost", actThenDrop],
  ["is {}", answering({ json: {} })],
  ["is an empty 204", answering({ status: 204 })],
  ["is the finding itself", answering({ json: { id: "vuln_5f3c6102", scan_id: "scan_c104e751" } })],
])("a retest whose answer %s is found, and not sent again", async (_, rule) => {
  const world = await withToken();
  world.tap.on(/^POST/, rule);
  const result = await world.run("vulns retest 2 --wait --yes --json");
  expect([outcomes(result), result.json[0].scan_id, retests(world).length]).toEqual([
    [0, "fixed"],
    retests(world)[0].id,
    1,
  ]);
});

test("an earlier retest is no proof of a lost one, and a refusal stops nothing else", async () => {
  const world = await withToken();
  await world.run("vulns retest 1 --wait --yes");
  world.tap.on(/^POST/, BAD_GATEWAY, 1);
  const lost = await world.run("vulns retest 1 --wait --yes --json");
  expect([outcomes(lost), lost.error.fix]).toEqual([
    [8, "unknown"],
    "pentestctl scans list --include-retests",
  ]);
  world.tap.on(/^POST/, { status: 422, json: { detail: "It needs fresh source" } }, 1);
  expect(outcomes(await world.run("vulns retest 1 2 --yes --json --concurrency 1"))).toEqual([
    1,
    "failed",
    "started",
  ]);
});

test("Ctrl-C during the wait says which retests go on", async () => {
  const world = await withToken();
  world.tap.on(/^GET \/scans\/\w+$/, () => run.interrupt());
  const run = world.start("vulns retest 2 --wait --yes --json");
  const result = await run.done;
  expect([outcomes(result), result.json[0].scan_id]).toEqual([[130, "unfinished"], retests(world)[0].id]);
});

test.each([
  ["after an older one", (run) => [{ ...run, retest_scan_id: "old", retest_status: "completed" }, run]],
  ["with a status never seen", (run) => [{ ...run, retest_status: "queued" }]],
  ["without a scan yet", (run) => [{ ...run, retest_scan_id: null }]],
])("a retest that is listed %s is not bought again", async (_, runsOf) => {
  const world = await withToken();
  await world.ok("vulns retest 2 --yes");
  world.tap.on(
    /retests$/,
    rewrite(({ runs: [run] }) => ({ runs: runsOf(run) })),
  );
  world.tap.on(/retests$/, BAD_GATEWAY, 1);
  expect([outcomes(await world.run("vulns retest 2 --yes --json")), retests(world).length]).toEqual([
    [0, "running"],
    1,
  ]);
});

test("once one retest is bought, no failure invites a rerun", async () => {
  const world = await withToken();
  world.tap.on(new RegExp(`${world.id(3)}/retest`), {
    status: 429,
    headers: { "retry-after": "3600" },
    json: {},
  });
  expect(outcomes(await world.run("vulns retest 2 3 --yes --json --concurrency 1"))).toEqual([
    1,
    "started",
    "failed",
  ]);
  expect((await world.run("vulns retest 3 --yes")).code).toBe(7);
});
