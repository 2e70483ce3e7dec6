import { expect, test } from "vitest";
import { refused } from "../support/refused.ts";
import { actThenDrop, BAD_GATEWAY } from "../support/servers.ts";
import { withToken } from "../support/world.ts";

const names = async (world, options) =>
  (await world.ok("schedules list --json", options)).json.map(({ name }) => name);

test("schedules are listed with their state, and read by id or name", async () => {
  const world = await withToken();
  const {
    json: [weekly, monthly],
  } = await world.ok("schedules list --json");
  expect([weekly.state, monthly.state]).toEqual(["active", "paused"]);
  expect((await world.ok("schedules list")).rows[1].slice(0, 3)).toEqual([
    monthly.id,
    "paused",
    monthly.name,
  ]);
  for (const typed of [weekly.id, weekly.name]) {
    expect((await world.ok(["schedules", "get", typed, "--json"])).json).toEqual(weekly);
  }
  expect((await world.ok(`schedules get ${weekly.id}`)).stdout).toMatch(
    /^Weekly shop pentest\n.*Cron +0 2 \* \* 1\n.*Run count +12\n/s,
  );
});

test("a delete needs a yes, removes only that schedule, and a second one is exit 6", async () => {
  const world = await withToken();
  const line = "schedules delete 'Weekly shop pentest'";
  expect(await world.run(line)).toMatchObject(refused("add --yes"));
  const asked = world.start(line, { terminal: 100, keys: true });
  await asked.answer("Delete the schedule Weekly shop pentest (sched_", "n\n");
  expect([(await asked.done).code, world.tap.seen(/^DELETE/)]).toEqual([1, []]);

  expect((await world.ok(`${line} --yes --json`)).json).toEqual({
    id: expect.stringMatching(/^sched_/),
    deleted: true,
  });
  expect(await names(world)).toEqual(["Monthly payments review"]);
  expect((await world.run(`${line} --yes`)).code).toBe(6);
});

test("a delete whose answer is lost is read back, and is exit 8 without proof", async () => {
  const world = await withToken();
  world.tap.on(/^DELETE/, actThenDrop, 1);
  await world.ok("schedules delete 'Weekly shop pentest' --yes");
  world.tap.on(/^DELETE/, BAD_GATEWAY);
  const unsure = await world.run("schedules delete 'Monthly payments review' --yes");
  expect([unsure.code, world.tap.seen(/^DELETE/).length]).toEqual([8, 2]);
  expect((await world.follow(unsure)).stdout).toContain("Monthly payments review");
});

test("the free plan has none, and a limited token sees those of its business unit", async () => {
  expect(await (await withToken({ plan: "free" })).run("schedules list")).toMatchObject({
    code: 5,
    stderr: expect.stringContaining("need the plan"),
  });
  const world = await withToken();
  const env = { PENTESTCTL_TOKEN: world.sandbox.tokens.business_unit.meta.secret };
  expect(await names(world, { env })).toEqual(["Monthly payments review"]);
});

test("answers written from the reference: wrapped or not, with any 2xx for a delete", async () => {
  const world = await withToken();
  const row = {
    id: "5b0c",
    name: "n",
    cron: "0 0 * * *",
    isPaused: true,
    domain_ids: null,
    supply_chain: true,
  };
  world.tap.on(/^GET \/schedules$/, { json: { schedules: [row] } });
  for (const json of [row, { schedule: row }]) {
    world.tap.on(/^GET \/schedules\/5b0c/, { json });
    expect((await world.ok("schedules get 5b0c --json")).json).toEqual({ ...row, state: "paused" });
  }
  for (const answer of [{ json: {} }, { status: 204 }]) {
    world.tap.on(/^DELETE \/schedules\/5b0c/, answer);
    expect((await world.ok("schedules delete n --yes --json")).json).toEqual({ id: "5b0c", deleted: true });
  }
});

const CREATE = "schedules create --name Nightly --domain shop.acme.example";

test("a new schedule shows its next runs by the zone's clocks, across a change of them, before it asks", async () => {
  const world = await withToken();
  world.clock.time = Date.parse("2026-03-20T12:00:00Z");
  const asked = world.start(`${CREATE} --cron '0 9 * * 1' --timezone europe/berlin`, {
    terminal: 100,
    keys: true,
  });
  await asked.answer("Create the schedule?", "n\n");
  expect((await asked.done).stderr).toContain(
    "in Europe/Berlin:\n  Mon 23 Mar 2026, 09:00\n  Mon 30 Mar 2026, 09:00\n  Mon 6 Apr 2026, 09:00\n",
  );
  expect(world.tap.seen(/^POST/)).toEqual([]);
});

test.each([
  ["--cron '0 2 * *' --timezone UTC", "takes five fields"],
  ["--cron '61 2 * * 1' --timezone UTC", "not a cron expression"],
  ["--cron '0 2 30 2 *' --timezone UTC", "never comes"],
  ["--cron '0 2 * * 1' --timezone Berlin", "did you mean Europe/Berlin?"],
  ["--cron '0 2 * * 1' --timezone +01:00", "takes a zone"],
])("%s is refused", async (flags, message) => {
  expect(await (await withToken()).run(`${CREATE} ${flags} --yes`)).toMatchObject(refused(message));
});

test("a schedule is made once although its answer is lost, and is paused and run", async () => {
  const world = await withToken();
  world.tap.on(/^POST/, actThenDrop, 2);
  const { id } = (await world.ok(`${CREATE} --cron '0 2 * * 1' --timezone UTC --yes --json`)).json;
  expect((await world.ok("schedules pause Nightly --json")).json).toMatchObject({ id, state: "paused" });
  const run = "schedules run Nightly --yes --idempotency-key k --json";
  const [first, second] = [(await world.ok(run)).json, (await world.ok(run)).json];
  expect(second).toMatchObject({ scan_id: first.scan_id, replayed: true });
  expect(world.acme.scans.filter(({ schedule_id }) => schedule_id === id)).toHaveLength(1);
});

test("a schedule whose first scan did not start is exit 1, and says that it exists", async () => {
  const world = await withToken();
  world.acme.credits = 0;
  const result = await world.run(`${CREATE} --cron '0 2 * * 1' --timezone UTC --run-now --yes`);
  expect(result).toMatchObject({ code: 1, fix: expect.stringMatching(/^pentestctl schedules run sched_/) });
  expect(await names(world)).toContain("Nightly");
});

test("a schedule's new domain does not get the old one's test user, and that is named before a question", async () => {
  const world = await withToken();
  const create =
    "schedules create --name N --cron '0 4 * * *' --timezone UTC --yes --domain shop.acme.example";
  await world.ok(`${create} --test-user Shopper`);
  const users = async () => (await world.ok("schedules template N --json")).json.test_user_ids;
  await world.ok("schedules update N --domain shop.acme.example,admin.acme.example");
  expect(await users()).toHaveLength(1);

  const move = "schedules update N --domain admin.acme.example";
  expect(await world.run(move)).toMatchObject({ code: 2, stderr: expect.stringMatching(/Shopper.*--yes/s) });
  world.tap.on(/^PATCH/, { json: { id: "x" } }, 1);
  expect(await world.run(`${move} --yes --json`)).toMatchObject({ code: 1, error: { code: "not_applied" } });
  await world.ok(`${move} --yes`);
  expect(await users()).toEqual([]);
});

test("a login that was given inline is named before it goes to a new domain", async () => {
  const world = await withToken();
  const input = {
    domain_ids: [world.acme.domains[0].id],
    credentials: [{ username: "root", password: "hunter2!" }],
  };
  await world.ok("schedules create --name N --cron '0 4 * * *' --timezone UTC --yes --input -", {
    stdin: JSON.stringify(input),
  });
  expect(await world.run("schedules update N --domain admin.acme.example")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("root stays"),
  });
});

test.each([
  ["domains remove shop.acme.example", /Weekly shop pentest.*spending.*schedules pause/s],
  ["repos remove acme/payments-api", /Monthly payments review.*paused/s],
])("`%s` names its schedules before the question, or stops", async (line, named) => {
  const world = await withToken();
  const run = world.start(line, { terminal: 200, keys: true });
  await run.answer("Remove the", "n\r");
  expect((await run.done).stderr.split("Remove the")[0]).toMatch(named);
  expect(await world.run(line)).toMatchObject(refused(named));
  world.tap.on(/^GET \/schedules/, BAD_GATEWAY);
  expect((await world.run(`${line} --yes`)).code).toBe(7);
  expect(world.tap.seen(/^DELETE/)).toEqual([]);
  world.tap.on(/^GET \/schedules/, { status: 403, json: { detail: "You need the plan pro for this" } });
  await world.ok(`${line} --yes`);
});

test("the test user of a domain that was deleted is taken off a schedule too", async () => {
  const world = await withToken();
  await world.ok(
    "schedules create --name N --cron '0 4 * * *' --timezone UTC --yes --domain shop.acme.example --test-user Shopper",
  );
  await world.ok("domains remove shop.acme.example --yes");
  await world.ok("schedules update N --domain admin.acme.example --yes");
  expect((await world.ok("schedules template N --json")).json.test_user_ids).toEqual([]);
});
