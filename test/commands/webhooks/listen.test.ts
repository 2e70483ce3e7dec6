import { once } from "node:events";
import { connect } from "node:net";
import { PassThrough } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { Deduplicator, REMEMBERED_IDS } from "../../../src/commands/webhooks/listen/deduplicator.ts";
import { RequestBodies } from "../../../src/commands/webhooks/listen/request-bodies.ts";
import { delivery, listener, SECRET } from "../../support/listener.ts";
import { recorder, send, serve } from "../../support/servers.ts";
import { machine, signedIn, subscribe, until } from "../../support/world.ts";

/** Starts a request by hand, and leaves its body open. */
function openRequest(url, framing = "Transfer-Encoding: chunked") {
  const socket = connect(new URL(url).port, "127.0.0.1").on("error", () => {});
  socket.answer = "";
  socket.on("data", (text) => {
    socket.answer += text;
  });
  socket.write(`POST / HTTP/1.1\r\nHost: x\r\n${framing}\r\n\r\n`);
  socket.closing = new Promise((resolve) => socket.on("close", resolve));
  return socket;
}

test("each kind of request gets its status, and its line of JSON", async () => {
  const here = machine();
  const listen = await listener(here, "--json --events scan.completed");
  expect(await listen.post({ id: "a" })).toBe(200);
  expect(await listen.post({ id: "a", headers: { "X-Service-Delivery": "replayed" } })).toBe(200);
  expect(await listen.post({ event: "scan.failed", headers: { "X-Service-Event": "scan.completed" } })).toBe(
    200,
  );
  expect(await listen.post({ secret: "other" })).toBe(401);
  expect((await send(listen.url, { body: "{}" })).status).toBe(401);
  expect((await send(listen.url, delivery(here.clock.now() - 300_001))).status).toBe(401);
  expect(await listen.post({ body: "[]" })).toBe(400);
  expect((await send(listen.url, { method: "GET" })).status).toBe(405);
  listen.interrupt();

  expect(await listen.done).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("says replayed, but the signed body says a"),
  });
  expect(listen.lines("ready")).toEqual([{ type: "ready", url: listen.url }]);
  expect(listen.lines("delivery")).toEqual([
    { type: "delivery", id: "a", event: "scan.completed", created_at: expect.any(String), data: {} },
  ]);
  expect(listen.lines("duplicate")).toMatchObject([{ id: "a" }]);
  expect(listen.lines("rejected").map(({ reason }) => reason)).toEqual([
    "bad_signature",
    "missing_headers",
    "stale_timestamp",
    "not_an_envelope",
    "wrong_method",
  ]);
});

test("a person sees one line for each of the seven events, and for one that we have never seen", async () => {
  const here = machine();
  const listen = await listener(here, "", { terminal: 120 });
  for (const [event] of (await here.ok("webhooks events")).rows) {
    await here.ok(`webhooks trigger ${event} --to ${listen.url} --secret-file -`, { stdin: SECRET });
  }
  await listen.post({ body: JSON.stringify({ id: "x", event: "asset.\x1b[2Jfound", data: { a: 1 } }) });
  expect(listen.stdout.replace(/^\S* {2}/gm, "")).toMatchInlineSnapshot(`
    "scan.created                    Sample pentest of app.example.com (scan_sample): pending
    scan.completed                  Sample pentest of app.example.com (scan_sample): running → completed
    scan.failed                     Sample pentest of app.example.com (scan_sample): running → failed
    scan.cancelled                  Sample pentest of app.example.com (scan_sample): running → cancelled
    vulnerability.created           high: Sample finding: SQL injection in the search (vuln_sample)
    vulnerability.status_changed    vuln_sample: open → fixed, by user_sample
    vulnerability.severity_changed  vuln_sample: high → medium, by user_sample (Only reachable over the VPN)
    asset.\\u001b[2Jfound            {"a":1}
    "
  `);
});

test("a body of 1 MiB is taken, and one byte more is 413", async () => {
  const listen = await listener(machine());
  const ofSize = (size) => JSON.stringify({ id: `${size}`, event: "e", data: {} }).padEnd(size);
  for (const headers of [{}, { "Transfer-Encoding": "chunked" }]) {
    expect([
      await listen.post({ body: ofSize(2 ** 20), headers }),
      await listen.post({ body: ofSize(2 ** 20 + 1), headers }),
    ]).toEqual([200, 413]);
  }
});

test("a slow and an endless body are cut off, while other deliveries go on", async () => {
  const listen = await listener(machine(), "--json --timeout 1");
  const [slow, endless] = [openRequest(listen.url, "Content-Length: 100"), openRequest(listen.url)];
  const pour = () => endless.write(`10000\r\n${"x".repeat(0x10000)}\r\n`, (error) => error || pour());
  pour();
  expect(await listen.post()).toBe(200);
  await Promise.all([slow.closing, endless.closing]);
  expect([slow.answer.slice(9, 12), endless.answer.slice(9, 12)]).toEqual(["408", "413"]);
});

test("a slow body gets its whole time, though an earlier one has run out of its own", async () => {
  const reader = new RequestBodies(400);
  const [first, second] = [new PassThrough(), new PassThrough()];
  const early = reader.read(first);
  await delay(200);
  const began = performance.now();
  const late = reader.read(second).then((result) => [result, performance.now() - began >= 400]);
  expect([await early, await late]).toEqual(["too_slow", ["too_slow", true]]);
  expect(await reader.read(new PassThrough())).toBe("too_slow");
});

test("unfinished bodies share a fixed budget: the oldest make room, and a delivery still gets through", async () => {
  const listen = await listener(machine());
  const stalled = Array.from({ length: 40 }, () => openRequest(listen.url, "Content-Length: 1048576"));
  for (const socket of stalled) socket.write(Buffer.alloc(2 ** 20 - 1));
  await until(() => listen.lines("rejected").length >= 32);
  expect(await listen.post()).toBe(200);
  for (const socket of stalled) socket.destroy();
});

test("forwarding is byte for byte; a failure is 502 and the retry gets through", async () => {
  const [here, target] = [machine(), await recorder()];
  const listen = await listener(here, `--json --forward-to ${target.url}`);
  const body = '{ "id":"a",\t"event":"e", "data":{"t":"é\\u00e9"} }\n';
  target.status = 500;
  expect([await listen.post({ id: "a", body }), listen.lines("delivery")]).toEqual([502, []]);
  target.status = 204;
  expect([await listen.post({ id: "a", body }), listen.lines("delivery").length]).toEqual([200, 1]);
  expect(target.got[1].body.toString()).toBe(body);
  expect(target.got[1].headers["x-service-signature"]).toBe(
    delivery(here.clock.now(), { body }).headers["x-service-signature"],
  );
});

test.each([
  [200, 200],
  [500, 502],
])("two copies at once are handled once, and both wait for the outcome %i", async (outcome, status) => {
  const held = [];
  const target = await serve((_, __, response) => void held.push(response));
  const listen = await listener(machine(), `--json --forward-to ${target}`);
  const answered = [];
  const copies = ["one", "two"].map((name) =>
    listen.post({ id: "a", headers: { "X-Service-Delivery": name } }).then((got) => answered.push(got)),
  );
  await until(() => held.length && listen.stderr.includes("says one") && listen.stderr.includes("says two"));
  expect(answered).toEqual([]);
  held[0].writeHead(outcome).end();
  await Promise.all(copies);
  expect([answered, held.length]).toEqual([[status, status], 1]);
});

test("a forward that takes longer than --timeout is 502", async () => {
  const listen = await listener(machine(), `--json --timeout 0.3 --forward-to ${await serve(() => {})}`);
  expect(await listen.post()).toBe(502);
});

test("an event that cannot be printed is not acknowledged", async () => {
  const listen = await listener(machine());
  listen.stdoutFails = "EPIPE";
  expect([await listen.post(), (await listen.done).code]).toEqual([502, 1]);
});

test("--count handles exactly that many, however many arrive together", async () => {
  const listen = await listener(machine(), "--json --count 2");
  const statuses = await Promise.all(Array.from({ length: 10 }, () => listen.post().catch(() => "refused")));
  expect([
    (await listen.done).code,
    listen.lines("delivery").length,
    statuses.filter((status) => status === 200).length,
  ]).toEqual([0, 2, 2]);
});

test("several secrets are accepted, a changed file is picked up, and an emptied one is not used", async () => {
  const here = machine();
  const listen = await listener(
    here,
    `--json --secret-file ${here.file("a", "one\n")} --secret-file ${here.file("b", "two")}`,
  );
  const statuses = async (...secrets) => {
    const got = [];
    for (const secret of secrets) got.push(await listen.post({ secret }));
    return got;
  };
  expect(await statuses("one", "two", "three", SECRET)).toEqual([200, 200, 401, 401]);
  here.file("a", "three");
  expect(await statuses("three", "one")).toEqual([200, 401]);
  here.file("b", "four");
  here.clock.advance(1000);
  expect(await statuses("two")).toEqual([401]);
  here.file("a", "");
  expect(await statuses("", "three")).toEqual([401, 200]);
});

test("a secret that is rotated into the account is picked up", async () => {
  const world = await signedIn();
  const { id, secret } = await subscribe(world);
  const listen = await listener(world, `--json --webhook ${id}`);
  const { stdout: rotated } = await world.ok(`webhooks rotate ${id} --yes`);
  expect([await listen.post({ secret: rotated }), await listen.post({ secret })]).toEqual([200, 401]);
});

test("an idle connection does not keep it from stopping, and a busy port is named", async () => {
  const here = machine();
  const listen = await listener(here);
  const { port } = new URL(listen.url);
  await once(
    connect(port, "127.0.0.1").on("error", () => {}),
    "connect",
  );
  expect(await here.run(`webhooks listen --port ${port} --secret-file -`, { stdin: SECRET })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("in use"),
  });
  listen.interrupt();
  expect((await listen.done).code).toBe(0);
});

test("the latest 100,000 ids are remembered, and no more", async () => {
  const memory = new Deduplicator();
  const isNew = (id) => memory.run(`${id}`, async () => {});
  for (let id = 0; id < REMEMBERED_IDS; id++) await isNew(id);
  expect([REMEMBERED_IDS, await isNew(0), await isNew("one more"), await isNew(1), await isNew(0)]).toEqual([
    100_000,
    false,
    true,
    false,
    true,
  ]);
});

// Only Linux has all of 127.0.0.0/8 without any set-up.
test.runIf(process.platform === "linux")("--host is the address that is listened on", async () => {
  const here = machine();
  const listen = here.start("webhooks listen --host 127.0.0.2 --port 0 --json", {
    env: { PENTESTCTL_WEBHOOK_SECRET: SECRET },
  });
  const { url } = JSON.parse(await until(() => listen.stdout));
  expect(new URL(url).hostname).toBe("127.0.0.2");
  expect((await send(url, delivery(here.clock.now()))).status).toBe(200);
});
