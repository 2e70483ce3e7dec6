import { describe, expect, test } from "vitest";
import { jsonLines, SECRET } from "../../support/listener.ts";
import { refused } from "../../support/refused.ts";
import { BAD_GATEWAY, closedPort, recorder, rewrite } from "../../support/servers.ts";
import { isSignedBy, logEvent, writesOf } from "../../support/webhooks.ts";
import { signedIn, subscribe, until, withToken } from "../../support/world.ts";

const POLL = /deliveries\?/;

/** A webhook that leads nowhere, and a receiver on this machine. */
async function laptop(options, open = withToken) {
  const [world, receiver] = await Promise.all([open(options), recorder()]);
  await subscribe(world, "https://dead.example/");
  const [webhook] = world.acme.webhooks;
  world.env.PENTESTCTL_WEBHOOK_SECRET = SECRET;
  world.tap.requests.length = 0;
  const poll = async (flags = `--forward-to ${receiver.url}`) => {
    const process = world.start(`webhooks listen --poll --webhook ${webhook.id} --json ${flags}`);
    await until(() => process.stdout.includes('"ready"'));
    return Object.assign(process, {
      lines: (type) => jsonLines(process.stdout).filter((line) => line.type === type),
    });
  };
  return Object.assign(world, {
    receiver,
    webhook,
    poll,
    log: (fields) => logEvent(world, webhook, { status: "failed", ...fields }).id,
    got: () => receiver.got.map(({ envelope }) => envelope.id),
    polls(more) {
      const enough = world.tap.seen(POLL).length + more;
      return until(() => world.tap.seen(POLL).length >= enough);
    },
  });
}

test("a receiver whose subscription is dead gets each event of a scan once, signed, and nothing is changed", async () => {
  const world = await laptop();
  world.log();
  const poll = await world.poll();
  await world.ok(`webhooks test ${world.webhook.id}`);
  await world.ok("scans start --domain shop.acme.example");
  const log = world.webhook.meta.deliveries;
  await until(() => world.receiver.got.at(-1)?.envelope.event === "scan.completed");
  await world.polls(3);
  poll.interrupt();
  expect([(await poll.done).code, world.got()]).toEqual([0, log.slice(1).map(({ id }) => id)]);
  expect(world.receiver.got.filter((got) => !isSignedBy(SECRET, got) || got.headers.authorization)).toEqual(
    [],
  );
  expect([world.receiver.got[0].headers["x-service-event"], writesOf(world).length]).toEqual([
    "webhook.test",
    2,
  ]);
});

test("an idle poll is one request every 2 s", async () => {
  const world = await laptop();
  for (let n = 0; n < 250; n++) world.log();
  await world.poll("");
  const [before, started] = [world.tap.requests.length, world.clock.now()];
  await world.polls(20);
  expect(world.tap.requests.length - before).toBeLessThanOrEqual((world.clock.now() - started) / 2000 + 1);
});

test("it survives an outage, in which more than a page arrives, and more while the pages are read", async () => {
  const world = await laptop();
  const poll = await world.poll(`--forward-to ${world.receiver.url} --count 400`);
  const ids = [];
  const arrive = (count) => void ids.push(...Array.from({ length: count }, () => world.log()));
  world.tap.on(/page=2/, () => arrive(150), 1);
  world.tap.on(/^GET .*deliveries\/./, "drop", 9);
  world.tap.on(POLL, { status: 404, headers: { "content-type": "text/html" }, body: "<html>Gone</html>" }, 2);
  world.tap.on(POLL, BAD_GATEWAY, 12);
  arrive(250);
  const { code, stderr } = await poll.done;
  expect([code, world.got()]).toEqual([0, ids]);
  expect(stderr).toMatch(/will keep trying.*\nThe platform answers again/);
});

test("a platform that hangs is reported, and so is its return", async () => {
  const world = await laptop();
  const poll = await world.poll();
  world.tap.on(POLL, () => world.clock.advance(20_000), 1);
  await world.polls(3);
  expect(poll.stderr).toMatch(/has not been read for 15 s\nThe platform answers again/);
});

test("a target that refuses gets the event again, and one that it never takes does not block the rest", async () => {
  const world = await laptop();
  world.receiver.status = 500;
  const poll = await world.poll();
  const [first, second] = [world.log(), world.log()];
  await until(() => world.got().includes(second));
  expect([poll.lines("delivery"), poll.lines("rejected")[0]]).toMatchObject([[], { delivery_id: first }]);
  world.receiver.status = 200;
  await until(() => poll.lines("delivery").length === 2);
  expect(
    poll
      .lines("delivery")
      .map(({ id }) => id)
      .sort(),
  ).toEqual([first, second].sort());
});

test("a target that mends gets all that it refused in order, and meanwhile is not flooded", async () => {
  const world = await laptop();
  world.receiver.status = 401;
  const poll = await world.poll();
  const ids = Array.from({ length: 20 }, () => world.log());
  const started = world.clock.now();
  await until(() => world.got().includes(ids[15]));
  const seconds = (world.clock.now() - started) / 1000;
  expect(world.got().length).toBeLessThan(seconds * (1 + 16 / 10));
  world.tap.on(POLL, () => void Object.assign(world.receiver, { status: 200 }));
  await until(() => poll.lines("delivery").length === 20);
  expect(poll.lines("delivery").map(({ id }) => id)).toEqual(ids);
});

test("a delivery that the list has before it can be read is not dropped", async () => {
  const world = await laptop();
  const poll = await world.poll("--count 1");
  world.tap.on(/deliveries\/./, { status: 404, json: { detail: "Delivery not found" } }, 1);
  const id = world.log();
  expect([(await poll.done).code, poll.lines("delivery")]).toMatchObject([0, [{ id }]]);
});

test("Ctrl-C with events that were not handed on is no success, and says where to go on", async () => {
  const world = await laptop();
  const poll = await world.poll(`--forward-to http://127.0.0.1:${await closedPort()}`);
  world.log();
  await until(() => poll.lines("rejected").length === 1);
  poll.interrupt();
  const { code, error } = await poll.done;
  expect([code, error.fix]).toEqual([
    130,
    expect.stringContaining(`--since ${world.webhook.meta.deliveries[0].created_at}`),
  ]);
});

test("--since starts earlier, a repeated id is dropped, --events filters, and a new kind of event is carried", async () => {
  const world = await laptop();
  world.log();
  world.clock.advance(7_200_000);
  const payload = { id: "same", event: "review.finished", data: { n: 1 } };
  for (const fields of [{ payload }, { payload }, { event: "webhook.test", id: "test" }]) world.log(fields);
  const all = await world.poll("--since 1h --count 2");
  await all.done;
  expect(
    jsonLines(all.stdout)
      .map(({ type, id }) => [type, id])
      .slice(1),
  ).toEqual([
    ["delivery", "same"],
    ["duplicate", "same"],
    ["delivery", "test"],
  ]);
  const some = await world.poll("--since 1h --count 1 --events webhook.test");
  await some.done;
  expect(some.lines("delivery")).toMatchObject([{ id: "test" }]);
});

test("a log without payloads, a deleted webhook and a revoked token each end it with the reason", async () => {
  const world = await laptop({ quirks: ["no-payloads"] });
  world.log();
  expect((await (await world.poll("--since 1h")).done).error).toMatchObject({ code: "no_payload" });
  const revoked = await world.poll("");
  world.tap.on(POLL, { status: 401, json: { detail: "Revoked" } }, 1);
  expect((await revoked.done).code).toBe(4);
  const deleted = await world.poll("");
  world.acme.webhooks.length = 0;
  expect((await deleted.done).code).toBe(6);
});

describe("replay", () => {
  const replay = (world, ids, flags = "", options = {}) =>
    world.run(
      `webhooks replay ${world.webhook.id} ${ids.join(" ")} --to ${world.receiver.url} --json ${flags}`,
      options,
    );

  test("sends each once and oldest first, whatever its kind or status", async () => {
    const world = await laptop();
    const ids = [
      world.log({ event: "review.finished" }),
      world.log({ event: "webhook.test", status: "sent" }),
    ];
    const { code, json } = await replay(world, [ids[1], ids[0], ids[1]]);
    expect([code, world.got(), writesOf(world)]).toEqual([0, ids, []]);
    expect(json).toMatchObject([
      { event: "review.finished", outcome: "accepted" },
      { event: "webhook.test" },
    ]);
    world.receiver.status = 401;
    expect(await replay(world, ids)).toMatchObject({
      code: 1,
      json: [{ outcome: "refused" }, { response_status: 401 }],
    });
  });

  test("signs with the file, or else the variable, or else the account's copy", async () => {
    const world = await laptop({}, signedIn);
    const ids = [world.log()];
    await replay(world, ids, `--secret-file ${world.file("secret", "whsec_file\n")}`);
    await replay(world, ids);
    await replay(world, ids, "", { env: { PENTESTCTL_WEBHOOK_SECRET: undefined } });
    const secrets = ["whsec_file", SECRET, world.webhook.meta.secret];
    expect(world.receiver.got.map((got, at) => isSignedBy(secrets[at], got))).toEqual([true, true, true]);
  });

  test("keeps a payload that is text byte for byte", async () => {
    const world = await laptop();
    const payload =
      '{ "id": "a", "event": "scan.failed", "data": {"n": 12345678901234567890, "t": "\\u00e9"} }';
    world.tap.on(
      /deliveries\/./,
      rewrite(({ delivery }) => void Object.assign(delivery, { payload })),
    );
    await replay(world, [world.log()]);
    expect(world.receiver.got[0].body.toString()).toBe(payload);
  });

  test("sends nothing without a secret, or if a payload is missing", async () => {
    const world = await laptop({ quirks: ["no-payloads"] });
    const ids = [world.log()];
    expect(await replay(world, ids, "", { env: { PENTESTCTL_WEBHOOK_SECRET: undefined } })).toMatchObject(
      refused("missing the secret"),
    );
    expect([await replay(world, ids), world.got()]).toMatchObject([
      { code: 1, error: { code: "no_payload" } },
      [],
    ]);
  });
});

test("trigger carries webhook.test, and from a file any event", async () => {
  const world = await laptop();
  const trigger = (words) => world.run(`webhooks trigger ${words} --to ${world.receiver.url}`);
  const file = world.file("body.json", '{"id": "a", "event": "review.finished", "data": {}}');
  for (const words of ["webhook.test", `--body-file ${file}`, `review.finished --body-file ${file}`])
    await trigger(words);
  expect(world.receiver.got.map(({ headers }) => headers["x-service-event"])).toEqual([
    "webhook.test",
    "review.finished",
    "review.finished",
  ]);
  expect(await trigger("review.finished")).toMatchObject(refused("unknown event"));
});
