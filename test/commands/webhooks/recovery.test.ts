import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { refused } from "../../support/refused.ts";
import { actThenDrop, BAD_GATEWAY, recorder } from "../../support/servers.ts";
import { logEvent } from "../../support/webhooks.ts";
import { subscribe, until, withToken } from "../../support/world.ts";

const RESEND = /\/resend$/;

/** A webhook with `count` failed deliveries, whose receiver works again. */
async function afterOutage(count, options) {
  const [world, receiver] = await Promise.all([withToken(options), recorder()]);
  await subscribe(world, receiver.url);
  const [webhook] = world.acme.webhooks;
  const failed = Array.from({ length: count }, () => logEvent(world, webhook, { status: "failed" }).id);
  world.clock.advance(1000);
  const line = `webhooks resend ${webhook.id} --failed --since 1d --yes --json`;
  let machines = 0;
  // The virtual clock runs ahead of real answers, so the log is read only once those have come.
  world.tap.on(/deliveries\?/, async () => {
    await until(() =>
      world.acme.webhooks.every(({ meta }) => meta.deliveries.every(({ status }) => status !== "sending")),
    );
  });
  return Object.assign(world, {
    receiver,
    webhook,
    failed,
    line,
    /** Runs it on a machine that has no record of earlier runs. */
    inCi: (flags = "") =>
      world.run(`${line} ${flags}`, { env: { PENTESTCTL_CONFIG_DIR: world.file(`ci${machines++}`) } }),
  });
}

describe("on a machine with no record", () => {
  test.each([false, true])(
    "an event that the log shows was recovered is skipped (same id: %s)",
    async (resendSameId) => {
      const world = await afterOutage(3, { resendSameId });
      await world.ok(`webhooks resend ${world.webhook.id} ${world.failed[1]} --wait`);
      logEvent(world, world.webhook);
      const second = await world.inCi("--wait");
      expect(second.json.map(({ delivery_id }) => delivery_id)).toEqual([world.failed[0], world.failed[2]]);
      expect(second.stderr).toContain("Skipping 1 delivery whose event the receiver has since accepted");
      expect(second.stderr).not.toContain("cannot tell");
      expect(await world.inCi()).toMatchObject({ code: 0, json: [] });
      expect(world.receiver.got).toHaveLength(3);
    },
  );

  test("an event that has failed twice is sent once, and not while it is being tried", async () => {
    const world = await afterOutage(1);
    const { payload } = world.webhook.meta.deliveries[0].meta;
    const again = logEvent(world, world.webhook, { status: "pending", payload: { ...payload, id: "other" } });
    expect((await world.inCi()).json).toEqual([]);
    again.status = "failed";
    expect((await world.inCi()).json).toMatchObject([{ delivery_id: again.id, outcome: "resent" }]);
  });

  test.each([
    ["has no payloads", { quirks: ["no-payloads"] }, () => {}],
    ["cannot give them", {}, (world) => world.tap.on(/^GET .*deliveries\/./, BAD_GATEWAY)],
    [
      "has a payload with the same data and another time",
      {},
      (_, later) => Object.assign(later.meta.payload, { created_at: "later" }),
    ],
  ])("where the log %s, it says that it cannot tell, and sends", async (_, options, spoil) => {
    const world = await afterOutage(1, options);
    const { payload } = world.webhook.meta.deliveries[0].meta;
    spoil(world, logEvent(world, world.webhook, { payload: { ...payload, id: "other" } }));
    expect(await world.inCi()).toMatchObject({
      code: 0,
      json: [{ outcome: "resent" }],
      stderr: expect.stringContaining("cannot tell"),
    });
  });

  test("without payloads, later failures may be resends too, and it says so", async () => {
    const world = await afterOutage(2, { quirks: ["no-payloads"] });
    expect((await world.inCi()).stderr).toContain("cannot tell from the log's payloads whether 1 delivery");
  });

  test("equal payloads without a time are not taken for one event", async () => {
    const world = await afterOutage(0);
    const payload = { event: "scan.failed", data: { scan_id: "a" } };
    logEvent(world, world.webhook, { status: "failed", payload: { ...payload, id: "one" } });
    logEvent(world, world.webhook, { payload: { ...payload, id: "two" } });
    expect(await world.inCi()).toMatchObject({
      json: [{ outcome: "resent" }],
      stderr: expect.stringContaining("cannot tell"),
    });
  });

  test("no payload is read where nothing of its kind came later", async () => {
    const world = await afterOutage(1);
    logEvent(world, world.webhook, { event: "scan.created" });
    expect([(await world.inCi()).json.length, world.tap.seen(/^GET .*deliveries\/./)]).toEqual([1, []]);
  });
});

test("a resend whose answer was lost is known to be done once the log shows it", async () => {
  const world = await afterOutage(1);
  world.tap.on(RESEND, actThenDrop, 1);
  expect((await world.run(world.line)).code).toBe(8);
  expect([(await world.ok(world.line)).json, world.tap.seen(RESEND).length]).toEqual([[], 1]);
});

test("a run leaves no journal, and one that a kill left is honoured, torn line and all", async () => {
  const world = await afterOutage(3, { quirks: ["no-payloads"] });
  let journal = "";
  world.tap.on(RESEND, () => {
    journal = readdirSync(world.config).find((name) => name.endsWith(".jsonl"));
  });
  await world.ok(`webhooks resend ${world.webhook.id} ${world.failed[0]}`);
  expect(readdirSync(world.config)).toEqual(["resent.json"]);
  const note = JSON.stringify({
    version: 1,
    id: world.failed[1],
    state: "unconfirmed",
    at: "2026-03-01T12:00:00Z",
  });
  writeFileSync(join(world.config, journal), `\n${note}\n{"version":1,"id":"${world.failed[2]}","sta`);
  expect((await world.run(world.line)).json.map(({ outcome }) => outcome)).toEqual(["unknown", "resent"]);

  writeFileSync(join(world.config, journal), '{"version":2}');
  expect((await world.run(world.line)).error.code).toBe("state_too_new");
});

test("nothing is resent that cannot be noted", async () => {
  const world = await afterOutage(2);
  mkdirSync(world.file("ci0/resent.json"), { recursive: true });
  expect([(await world.inCi()).code, world.tap.seen(RESEND)]).toEqual([1, []]);
});

describe("--wait", () => {
  const withoutId = async ({ pass }) => (await pass()) && { status: 204 };

  describe.each([
    ["the answer's id", {}, undefined],
    ["the payload", {}, withoutId],
    ["the kind of event", { quirks: ["no-payloads"] }, withoutId],
  ])("where the copy is found by %s", (_, options, rule) => {
    test.each([
      [200, 0, "accepted"],
      [401, 3, "refused"],
    ])("a receiver's %i is exit %i", async (status, code, receiver) => {
      const world = await afterOutage(2, options);
      world.receiver.status = status;
      world.tap.on(RESEND, async (request) => {
        // An event that arrives meanwhile, and is accepted, is not the copy.
        logEvent(world, world.webhook);
        return rule?.(request);
      });
      expect(await world.run(`${world.line} --wait`)).toMatchObject({
        code,
        json: world.failed.map((delivery_id) => ({ delivery_id, outcome: "resent", receiver })),
      });
    });
  });

  test("a copy that never shows is no success, and the platform's outage is waited out", async () => {
    const world = await afterOutage(1);
    world.tap.on(RESEND, () => {
      world.tap.on(/deliveries\?/, BAD_GATEWAY, 8);
      return { status: 204 };
    });
    expect(await world.run(`${world.line} --wait --max-wait 5m`)).toMatchObject({
      code: 3,
      json: [{ receiver: "pending" }],
      error: { message: expect.stringContaining("within 5 minutes") },
    });
  });

  test("a copy whose id is known is not mistaken for another delivery", async () => {
    const world = await afterOutage(1, { quirks: ["no-payloads"] });
    world.tap.on(RESEND, () => logEvent(world, world.webhook) && { json: { delivery: { id: "late" } } });
    expect(await world.run(`${world.line} --wait`)).toMatchObject({
      code: 3,
      json: [{ receiver: "pending" }],
    });
  });

  test("what the platform was still trying counts too", async () => {
    const world = await afterOutage(0);
    const retried = logEvent(world, world.webhook, { status: "pending" });
    world.clock.after(10_000, () => Object.assign(retried, { status: "failed" }));
    expect(await world.run(`${world.line} --wait`)).toMatchObject({
      code: 3,
      json: [{ delivery_id: retried.id, outcome: "skipped", receiver: "refused" }],
    });
    expect(await world.run(`${world.line} --wait`)).toMatchObject({
      code: 0,
      json: [{ receiver: "accepted", response_status: 200 }],
    });
  });

  test("Ctrl-C still reports what was sent", async () => {
    const world = await afterOutage(1);
    world.tap.on(RESEND, () => {
      world.tap.on(/deliveries\?/, () => resend.interrupt());
      return { status: 204 };
    });
    const resend = world.start(`${world.line} --wait`);
    expect(await resend.done).toMatchObject({
      code: 130,
      json: [{ outcome: "resent", receiver: "pending" }],
    });
  });
});

test("--all covers each enabled webhook", async () => {
  const world = await afterOutage(1);
  await subscribe(world, `${world.receiver.url}/b`);
  await subscribe(world, `${world.receiver.url}/off`, "--events '*' --inactive");
  const [a, b, off] = world.acme.webhooks;
  for (const webhook of [b, off]) logEvent(world, webhook, { status: "failed" });
  const line = "webhooks resend --all --failed --since 1d --json";
  const owners = ({ json }) => json.map(({ webhook_id }) => webhook_id).sort();
  expect(owners(await world.ok(`${line} --dry-run`))).toEqual([a.id, b.id].sort());
  const result = await world.ok(`${line} --yes --wait`);
  expect([owners(result), result.stderr]).toEqual([
    [a.id, b.id].sort(),
    expect.stringContaining(`1 disabled webhook: ${off.id}`),
  ]);
  expect(await world.run(`${line} ${a.id} --yes`)).toMatchObject(refused("not both"));
  expect(await world.run("webhooks resend --all --yes")).toMatchObject(refused("--failed"));
});
