import { expect, test } from "vitest";
import { jsonLines } from "../../support/listener.ts";
import { refused } from "../../support/refused.ts";
import { actThenDrop, recorder } from "../../support/servers.ts";
import { subscribe, until, withToken } from "../../support/world.ts";

const RESEND = /\/resend$/;

/** A webhook whose receiver refused `count` deliveries until they failed, and works again. */
async function outage(count) {
  const [world, receiver] = await Promise.all([withToken(), recorder()]);
  const { id } = await subscribe(world, receiver.url);
  const log = world.acme.webhooks[0].meta.deliveries;
  receiver.status = 503;
  for (let sent = 0; sent < count; sent++) await world.ok(`webhooks test ${id}`);
  await until(() => world.clock.advance(1000) ?? log.every(({ status }) => status === "failed"));
  receiver.status = 200;
  return Object.assign(world, {
    receiver,
    webhook: id,
    log,
    failed: log.map((delivery) => delivery.id),
    line: `webhooks resend ${id} --failed --since 1d`,
  });
}

test("--failed resends oldest first and one at a time, over several pages, and a second run skips them", async () => {
  const world = await outage(103);
  let [inFlight, most] = [0, 0];
  world.tap.on(RESEND, ({ pass }) => {
    most = Math.max(most, ++inFlight);
    return pass().finally(() => inFlight--);
  });
  expect(await world.run(world.line)).toMatchObject(refused("add --yes"));
  expect((await world.ok(`${world.line} --dry-run`)).rows).toHaveLength(103);
  expect((await world.ok(`${world.line} --yes --json`)).json).toEqual(
    world.failed.map((delivery_id) => ({ delivery_id, event_type: "webhook.test", outcome: "resent" })),
  );
  expect([world.tap.seen(RESEND).map(({ line }) => line.split("/")[4]), most]).toEqual([world.failed, 1]);

  expect((await world.ok(`${world.line} --yes`)).stderr).toContain(
    "Skipping 103 deliveries that this machine has already resent",
  );
  expect(world.tap.seen(RESEND)).toHaveLength(103);
});

test("older failures are left alone, and those still being retried are counted", async () => {
  const world = await outage(2);
  world.clock.advance(2 * 86_400_000);
  world.receiver.status = 503;
  await world.ok(`webhooks test ${world.webhook}`);
  expect(await world.ok(`${world.line} --yes --json`)).toMatchObject({
    json: [],
    stderr: expect.stringContaining("still trying 1 delivery"),
  });
});

test("a refused resend is tried by the next run; a lost one is not, until it is named", async () => {
  const world = await outage(2);
  world.tap.on(RESEND, actThenDrop, 1);
  world.tap.on(RESEND, { status: 409, json: { detail: "Not now" } }, 1);
  expect(await world.run(`${world.line} --yes --json`)).toMatchObject({
    code: 8,
    json: [{ outcome: "failed" }, { outcome: "unknown" }],
  });
  expect(await world.run(`${world.line} --yes --json`)).toMatchObject({
    code: 8,
    json: [
      { delivery_id: world.failed[1], outcome: "unknown" },
      { delivery_id: world.failed[0], outcome: "resent" },
    ],
  });
  expect(world.tap.seen(RESEND)).toHaveLength(3);
  world.tap.on(RESEND, { status: 204 });
  expect((await world.ok(`webhooks resend ${world.webhook} ${world.failed[1]}`)).rows[0][1]).toBe("resent");
  expect((await world.ok(`${world.line} --yes`)).stderr).toContain("Skipping 2 deliveries");
});

test("two runs at once resend each delivery once", async () => {
  const world = await outage(5);
  await Promise.all([world.ok(`${world.line} --yes`), world.ok(`${world.line} --yes`)]);
  expect(world.tap.seen(RESEND)).toHaveLength(5);
});

test("--follow shows the latest deliveries, then each new one and each change, through failed polls", async () => {
  const world = await outage(3);
  const follow = world.start(`webhooks deliveries ${world.webhook} --follow --limit 2 --json`);
  await until(() => jsonLines(follow.stdout).length === 2);
  world.tap.on(/deliveries\?/, { status: 502, json: {} }, 6);
  await world.ok(`webhooks test ${world.webhook}`);
  await until(() => jsonLines(follow.stdout).at(-1).status === "sent");
  follow.interrupt();
  expect((await follow.done).code).toBe(0);
  expect([...new Set(jsonLines(follow.stdout).map(({ id }) => id))]).toEqual(
    world.log.slice(1).map(({ id }) => id),
  );
  expect(new Set(follow.stdout.split("\n")).size).toBe(follow.stdout.split("\n").length);
});

test("--follow starts with what the list shows, however far back that is", async () => {
  const world = await outage(1);
  for (let sent = 0; sent < 3; sent++) await world.ok(`webhooks test ${world.webhook} --wait`);
  const follow = world.start(
    `webhooks deliveries ${world.webhook} --status failed --limit 2 --follow --json`,
  );
  await until(() => world.tap.seen(/deliveries\?/).length > 30);
  follow.interrupt();
  expect(jsonLines((await follow.done).stdout).map(({ id }) => id)).toEqual(world.failed);
});

test("--follow sees an old delivery fail, behind more than a page of newer ones", async () => {
  const world = await outage(1);
  const [old] = world.log;
  old.status = "pending";
  for (let count = 1; count <= 120; count++) {
    world.log.push({
      ...old,
      id: `new${count}`,
      status: "sent",
      created_at: new Date(world.clock.now()).toISOString(),
    });
  }
  const follow = world.start(`webhooks deliveries ${world.webhook} --status failed --follow --json`);
  const polled = (count) => until(() => world.tap.seen(/deliveries\?/).length > count);
  await polled(20);
  old.status = "failed";
  await polled(world.tap.requests.length + 10);
  follow.interrupt();
  expect(jsonLines((await follow.done).stdout).map(({ id }) => id)).toEqual([old.id]);
});

test("a delivery that is `delivered` was accepted, and is not still being tried", async () => {
  const [world, receiver] = await Promise.all([withToken({ quirks: ["delivered"] }), recorder()]);
  const { id } = await subscribe(world, receiver.url);
  expect((await world.ok(`webhooks test ${id} --wait --json`)).json.status).toBe("delivered");
  expect((await world.ok(`webhooks resend ${id} --failed --since 1d --yes`)).stderr).not.toContain(
    "still trying",
  );
});
