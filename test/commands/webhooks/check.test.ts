import { createHmac, timingSafeEqual } from "node:crypto";
import { expect, test } from "vitest";
import { listener, SECRET } from "../../support/listener.ts";
import { refused } from "../../support/refused.ts";
import { closedPort, recorder, serve } from "../../support/servers.ts";
import { machine, signedIn, subscribe } from "../../support/world.ts";

const env = { PENTESTCTL_WEBHOOK_SECRET: SECRET };

/** A receiver that is right but for one flaw. */
function flawed(flaw, clock) {
  return serve(({ headers }, raw, response) => {
    const { "x-service-timestamp": timestamp, "x-service-signature": signature } = headers;
    const body = flaw === "re-serialises the JSON" ? JSON.stringify(JSON.parse(raw)) : raw;
    const expected = createHmac("sha256", SECRET).update(`${timestamp}.`).update(body).digest("hex");
    const isRecent =
      flaw === "ignores the timestamp" || Math.abs(clock.now() - Date.parse(timestamp)) <= 300_000;
    try {
      const matches = () =>
        flaw.includes("short signature")
          ? timingSafeEqual(Buffer.from(signature), Buffer.from(expected))
          : signature === expected;
      response
        .writeHead(
          flaw === "verifies nothing" || (signature && timestamp && isRecent && matches()) ? 200 : 401,
        )
        .end();
    } catch {
      if (flaw.startsWith("crashes")) response.destroy();
      else response.writeHead(500).end();
    }
  });
}

test("check says first what it sends, and passes against listen", async () => {
  const here = machine();
  const listen = await listener(here);
  const { rows, stderr } = await here.ok(`webhooks check ${listen.url}`, { env });
  expect(stderr).toMatch(/^This sends sample .* will act on/);
  expect(rows.map(([result]) => result)).toEqual(Array(11).fill("pass"));
  expect([listen.lines("delivery").length, listen.lines("duplicate").length]).toEqual([2, 1]);
});

const TIMES = ["timestamp too old", "timestamp too far ahead", "timestamp is no date"];

test.each([
  [
    "verifies nothing",
    [
      "wrong signature",
      "changed body",
      ...TIMES,
      "no signature header",
      "no timestamp header",
      "signature of the wrong length",
    ],
    "Compute the signature",
  ],
  ["re-serialises the JSON", ["non-ASCII text, unusual spacing"], "raw bytes"],
  ["ignores the timestamp", TIMES, "replayed"],
  ["throws on a short signature", ["signature of the wrong length"], "lengths first"],
  ["crashes on a short signature", ["signature of the wrong length"], "lengths first"],
])("a receiver that %s is caught for that", async (flaw, checks, advice) => {
  const here = machine();
  const { code, json } = await here.run(`webhooks check ${await flawed(flaw, here.clock)} --json`, { env });
  const failed = json.filter(({ passed }) => !passed);
  expect([code, failed.map(({ check }) => check), failed[0].fix]).toEqual([
    3,
    checks,
    expect.stringContaining(advice),
  ]);
});

test("a receiver that cannot be reached is exit 7", async () => {
  expect((await machine().run(`webhooks check http://127.0.0.1:${await closedPort()}`, { env })).code).toBe(
    7,
  );
});

test("trigger takes overrides or a body of the user's own, and fails when the receiver refuses", async () => {
  const [here, receiver] = [machine(), await recorder()];
  const trigger = (flags, stdin) =>
    here.run(`webhooks trigger scan.failed --to ${receiver.url} --header-prefix X-Other ${flags}`, {
      env,
      stdin,
    });
  expect(
    (await trigger("--set id=7 --set data.title=42 --set data.previous_status=null --set data.extra=[1]"))
      .stderr,
  ).toContain("no field data.extra");
  expect(receiver.got[0]).toMatchObject({
    headers: { "x-other-delivery": "7" },
    envelope: { id: "7", data: { title: "42", previous_status: null, extra: [1] } },
  });
  expect(await trigger("--set data.__proto__=x")).toMatchObject(refused('not "data.__proto__"'));
  receiver.status = 400;
  expect((await trigger("--body-file -", '{ "a":1 }\n')).code).toBe(1);
  expect(receiver.got[1].body.toString()).toBe('{ "a":1 }\n');
});

test.each(["--webhook", "--secret-file"])(
  "check and trigger sign with the secret that %s names",
  async (flag) => {
    const world = await signedIn();
    await subscribe(world, "https://other.example");
    const { id, secret } = await subscribe(world);
    const { url, lines } = await listener(world, "--json", { env: { PENTESTCTL_WEBHOOK_SECRET: secret } });
    const source = `${flag} ${flag === "--webhook" ? id : world.file("secret", secret)}`;
    await world.ok(`webhooks trigger scan.failed --to ${url} ${source}`, { env });
    expect(lines("delivery")).toHaveLength(1);
    const { rows } = await world.ok(`webhooks check ${url} ${source}`, { env });
    expect(new Set(rows.map(([result]) => result))).toEqual(new Set(["pass"]));
  },
);
