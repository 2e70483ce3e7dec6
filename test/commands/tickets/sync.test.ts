import { expect, test } from "vitest";
import { refused } from "../../support/refused.ts";
import { DAY, PLATFORMS, releases } from "../../support/releases.ts";
import { BAD_GATEWAY } from "../../support/servers.ts";

const sync = (world, flags = "") => world.run(`tickets sync --provider jira --yes --json ${flags}`);
const updates = (world) => [...world.acme.tickets.values()].map((ticket) => ticket.updates);

/** Finding 1 has the ticket, and its duplicate 2 gets the decision. */
async function decided(change, options) {
  const world = await releases(options);
  world.scanWith([{}]);
  await world.ok("tickets push 1 --provider jira --yes");
  await world.set(world.scanWith([{}]).findings[0], `--status ${change}`);
  world.tap.requests.length = 0;
  return world;
}

test.each(PLATFORMS)(
  "a fix that a retest confirms passes the gate and reaches the ticket, on a platform that %s",
  async (_, quirks) => {
    const world = await releases({ quirks });
    await world.scanShop();
    await world.ok("tickets push --min-severity high --provider jira --yes");
    await world.scanShop();
    const [newest] = (await world.ok("vulns list --current --json")).json;
    await world.set(newest, "--status in_progress");
    await world.ok(`vulns retest ${newest.id} --wait --yes`);
    await world.ok(`scans wait ${await world.scanShop()} --fail-on high`);
    await world.ok("vulns check --fail-on high");

    expect((await sync(world)).json).toMatchObject([
      { vulnerability_id: world.id(1), outcome: "updated", status: "fixed", remote_ticket_id: "SEC-101" },
    ]);
    expect([world.finding(1).status, updates(world)]).toEqual(["fixed", [1]]);
  },
);

test.each(["fixed", "ignored", "not_affected", "snoozed --until 9d"])(
  "the ticket's own finding becomes %s, and a second run changes no finding",
  async (change) => {
    const world = await decided(change);
    const figures = async () => (await world.ok("vulns stats --jq '[.by_status, .time_to_fix]'")).stdout;
    const before = await figures();
    world.clock.advance(DAY);
    expect((await sync(world)).json).toMatchObject([{ outcome: "updated", status_from: world.id(2) }]);
    const { status, snoozed_until } = world.finding(2);
    expect([world.finding(1), await figures()]).toMatchObject([{ status, snoozed_until }, before]);
    await sync(world);
    expect([world.tap.seen(/^PATCH/).length, updates(world)]).toEqual([1, [2]]);
  },
);

test("with no selection it takes the last 30 days, and with one whatever that names", async () => {
  const world = await decided("fixed");
  world.scanWith([{ endpoint: "/open" }, { endpoint: "/no-ticket", status: "fixed" }]);
  await world.ok("tickets push 3 --provider jira --yes");
  world.clock.advance(30 * DAY);
  expect(await sync(world)).toMatchObject({
    code: 0,
    json: [],
    stderr: expect.stringContaining("No ticket"),
  });
  expect(await sync(world, "3 4")).toMatchObject({
    json: [],
    stderr: expect.stringContaining("Still open, so left as they are: #3"),
  });
  for (const selection of ["2", "--all", "--domain shop.acme.example", "--status fixed"])
    expect((await sync(world, selection)).json, selection).toMatchObject([{ display_number: 1 }]);
  expect([(await sync(world, "--status ignored")).json, updates(world)]).toEqual([[], [4, 0]]);
});

test("nothing is changed in a dry run, without consent, or where a preview fails", async () => {
  const world = await decided("fixed");
  expect((await world.ok("tickets sync --provider jira --dry-run", { terminal: 100 })).stdout).toMatch(
    /1 +update +SEC-101 +fixed +Orders.* as #2.*1 ticket: 1 to update/s,
  );
  expect(await world.run("tickets sync --provider jira")).toMatchObject(refused("add --yes"));
  world.tap.on(/preview/, BAD_GATEWAY);
  expect([(await sync(world)).code, world.tap.seen(/^(?!GET)/)]).toEqual([7, []]);
});

test("it never creates a ticket, even if that is unlinked meanwhile", async () => {
  const world = await decided("fixed");
  world.tap.on(/^PATCH/, () => void world.acme.tickets.clear());
  expect([(await sync(world)).json, world.acme.tickets.size]).toMatchObject([[{ outcome: "skipped" }], 0]);
});

test("after an update that was lost, the next run pushes it", async () => {
  const world = await decided("fixed");
  world.tap.on(/push/, "drop", 1);
  expect(await sync(world)).toMatchObject({ code: 8, json: [{ outcome: "unknown", status: "fixed" }] });
  expect([(await sync(world)).code, updates(world)]).toEqual([0, [1]]);
});

test("a flaw that comes back while the question waits is not closed by the answer", async () => {
  const world = await decided("fixed");
  const asked = world.start("tickets sync --provider jira --json", { terminal: 120, keys: true });
  await asked.answer("Update 1 ticket in Jira?", "");
  world.scanWith([{}]);
  await asked.answer("Update 1 ticket in Jira?", "y\r");
  expect([(await asked.done).json, world.finding(1).status]).toMatchObject([
    [{ outcome: "skipped" }],
    "open",
  ]);
  expect((await world.run("vulns check --fail-on high")).code).toBe(3);
});

test("a later fix replaces a dismissal, and a snooze gets its new end", async () => {
  const world = await decided("snoozed --until 5d");
  for (const change of ["snoozed --until 60d", "ignored", "fixed"]) {
    await sync(world);
    await world.set(world.finding(2), `--status ${change}`);
    await sync(world);
    const { status, snoozed_until } = world.finding(2);
    expect(world.finding(1), change).toMatchObject({ status, snoozed_until });
  }
});

test.each([
  ["the same", {}],
  ["a milder one under a new title", { title: "Other words", severity: "medium" }],
])("a flaw that came back as %s, and is snoozed, blocks as before once that ends", async (_, draft) => {
  const world = await decided("fixed");
  world.clock.advance(100 * DAY);
  const [back] = world.scanWith([draft]).findings;
  await world.set(back, "--status snoozed --until 5d");
  expect((await sync(world)).json).toMatchObject([
    { outcome: "skipped", reason: "it has come back since its fix" },
  ]);
  world.clock.advance(10 * DAY);
  const { json } = await world.run("vulns check --fail-on low --match loose --json");
  expect(json.findings).toMatchObject([{ vulnerability: { returned: true, open_since: back.created_at } }]);
});
