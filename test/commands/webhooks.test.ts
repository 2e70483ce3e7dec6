import { createHmac } from "node:crypto";
import { describe, expect, test } from "vitest";
import { expectLimits } from "../support/lists.ts";
import { refused } from "../support/refused.ts";
import { BAD_GATEWAY, recorder } from "../support/servers.ts";
import { signedIn, subscribe, until, withToken } from "../support/world.ts";

test("a webhook is created, changed, listed and deleted", async () => {
  const world = await signedIn();
  const { id } = await subscribe(
    world,
    "https://a.example/x",
    "--events Scan.Failed,scan.completed --business-unit retail --inactive",
  );
  expect((await world.ok("webhooks list")).rows).toEqual([
    [id, "disabled", "https://a.example/x", "scan.failed, scan.completed", "retail", "", "", ""],
  ]);

  await world.ok(`webhooks update ${id} --url https://b.example --events '*' --enable --org-wide`);
  const { json } = await world.ok(`webhooks get ${id} --json`);
  expect(json).toMatchObject({
    url: "https://b.example",
    events: ["*"],
    is_active: true,
    business_unit: null,
  });
  expect(json).not.toHaveProperty("secret");

  expect(await world.run(`webhooks delete ${id}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--yes"),
  });
  await world.ok(`webhooks delete ${id} --yes`);
  expect([world.acme.webhooks.length, world.keychain.entries.size]).toEqual([0, 1]);
});

test.each([
  ["create --url https://a.example --events scan.complete", "did you mean scan.completed?"],
  [
    "create --url https://a.example --events vuln.status_changed",
    "did you mean vulnerability.status_changed?",
  ],
  ["create --url a.example --events '*'", "starts with http"],
  ["create --events '*'", "missing --url"],
  ["update wh_1", "nothing to change"],
  ["update wh_1 --enable --disable", "do not go together"],
  ["get", "<webhook>"],
])("`webhooks %s` is exit 2", async (line, words) => {
  const world = await withToken();
  expect(await world.run(`webhooks ${line}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(words),
  });
  expect(world.tap.requests).toEqual([]);
});

test("a business unit without the Enterprise plan is explained as the plan", async () => {
  const world = await signedIn({ plan: "pro" });
  const failed = await world.run(
    "webhooks create --url https://a.example --events '*' --business-unit retail",
  );
  expect(failed).toMatchObject({ code: 5, stderr: expect.stringContaining("needs the Enterprise plan") });
  expect(failed.fix).toMatch(/^leave out --business-unit/);
  await subscribe(world);
});

test("a test delivery is really signed and sent, with the rotated secret after a rotation", async () => {
  const [world, receiver] = await Promise.all([signedIn(), recorder()]);
  const { id, secret: first } = await subscribe(world, receiver.url);
  expect((await world.ok(`webhooks test ${id} --wait --json`)).json).toMatchObject({
    status: "sent",
    response_body: "noted",
  });
  const rotated = await world.ok(`webhooks rotate ${id} --yes`);
  expect(rotated.stderr).toMatch(
    new RegExp(`stops working at once[\\s\\S]*pentestctl webhooks resend ${id} --failed --since 2026-`),
  );
  await world.ok(`webhooks test ${id} --wait`);

  const hmac = (secret, { headers, body }) =>
    createHmac("sha256", secret).update(`${headers["x-service-timestamp"]}.${body}`).digest("hex");
  expect(receiver.got.map(({ headers }) => headers["x-service-signature"])).toEqual([
    hmac(first, receiver.got[0]),
    hmac(rotated.stdout, receiver.got[1]),
  ]);
  expect(receiver.got[0].headers).toMatchObject({
    "x-service-event": "webhook.test",
    "x-service-delivery": receiver.got[0].envelope.id,
  });
});

test("a refused delivery is retried with backoff, logged, and marks the webhook as failing", async () => {
  const [world, receiver] = await Promise.all([withToken(), recorder()]);
  receiver.status = 500;
  const { id } = await subscribe(world, receiver.url);
  await world.ok(`webhooks test ${id}`);
  const [delivery] = world.acme.webhooks[0].meta.deliveries;
  for (const wait of [1000, 2000, 4000]) {
    await until(() => delivery.next_attempt_at);
    expect(Date.parse(delivery.next_attempt_at) - world.clock.now()).toBe(wait);
    world.clock.advance(wait);
  }
  await until(() => delivery.status === "failed");

  expect((await world.ok(`webhooks deliveries ${id} --status failed`)).rows[0].slice(0, 5)).toEqual([
    delivery.id,
    "webhook.test",
    "failed",
    "500",
    "4",
  ]);
  expect((await world.ok(`webhooks deliveries ${id} ${delivery.id}`)).stdout).toMatch(
    /Payload\n[\s\S]*"webhook_id"[\s\S]*Receiver's answer\n {2}noted/,
  );
  expect((await world.ok("webhooks list")).rows[0][1]).toBe("failing");
  expect(await world.run(`webhooks test ${id} --wait`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("answered 500"),
  });
});

test("the sandbox delivers only on loopback", async () => {
  const world = await withToken();
  const { id } = await subscribe(world, "https://hooks.example.com/a");
  expect(await world.run(`webhooks test ${id} --wait`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("only to loopback"),
  });
});

test("update --business-unit limits a webhook to that unit", async () => {
  const world = await withToken();
  const { id } = await subscribe(world);
  await world.ok(`webhooks update ${id} --business-unit Payments`);
  expect(world.acme.webhooks).toMatchObject([{ id, business_unit: "payments" }]);
});

describe("a create makes one webhook", () => {
  const CREATE = "webhooks create --url https://a.example --events scan.failed";

  test("run twice, two at once, or with a list that fails", async () => {
    const world = await withToken();
    world.tap.on(/^GET \/webhooks/, BAD_GATEWAY, 4);
    expect([(await world.run(CREATE)).code, world.acme.webhooks]).toEqual([7, []]);
    const codes = (await Promise.all([world.run(CREATE), world.run(CREATE)])).map(({ code }) => code);
    world.tap.on(/^GET \/webhooks/, BAD_GATEWAY, 1);
    expect(await world.run("webhooks create --url https://A.example/ --events '*'")).toMatchObject(
      refused("has that URL already"),
    );
    expect([codes.sort(), world.acme.webhooks.length]).toEqual([[0, 2], 1]);
  });

  test("beside an apply, which makes none while the list fails", async () => {
    const world = await withToken();
    const file = world.file("hooks.yaml", 'webhooks: [{url: "https://a.example", events: scan.failed}]');
    const apply = `webhooks apply ${file} --secret-cmd cat --yes`;
    world.tap.on(/^GET \/webhooks/, BAD_GATEWAY, 4);
    expect([(await world.run(apply)).code, world.acme.webhooks]).toEqual([7, []]);
    await Promise.all([world.ok(apply), world.run(CREATE)]);
    expect(world.acme.webhooks).toHaveLength(1);
  });

  test("if an earlier one without an answer lands late", async () => {
    const world = await withToken();
    let late = null;
    world.tap.on(
      /^POST/,
      (request) => {
        late = { ...request, at: world.clock.now() + 20_000 };
        return "drop";
      },
      1,
    );
    world.tap.on(/^GET/, async () => {
      if (late && world.clock.now() >= late.at && world.acme.webhooks.length === 0) await late.pass();
    });
    const codes = [(await world.run(CREATE)).code, (await world.run(CREATE)).code];
    expect([codes, world.acme.webhooks.length]).toEqual([[8, 2], 1]);
  });

  test("so it needs the scope to list them", async () => {
    const world = await withToken({ scopes: ["webhooks:write"] });
    expect(await world.run(`${CREATE} --json`)).toMatchObject({
      code: 5,
      error: { required_scope: "webhooks:read" },
    });
    expect(world.acme.webhooks).toEqual([]);
  });

  test("but a URL may have another for other events, or another unit", async () => {
    const world = await withToken();
    for (const line of [CREATE, CREATE.replace("failed", "completed"), `${CREATE} --business-unit retail`])
      await world.ok(line);
    expect(world.acme.webhooks).toHaveLength(3);
  });
});

describe("the same webhook", () => {
  const entry = (url, unit) => `{url: "${url}", events: scan.failed, business_unit: ${unit}}`;
  const create = (url, unit) =>
    `webhooks create --url '${url}' --events scan.failed --business-unit ${unit} --new-unit`;

  test.each([
    ["https://A.example:443/hook", "retail", true],
    ["https://a.example/hook", "Retail", true],
    ["https://a.example/hook", "payments", false],
    ["https://a.example/hook/", "retail", false],
    ["https://a.example/hook?key=2", "retail", false],
  ])("create, apply and export agree on %s in the unit %s", async (url, unit, isSame) => {
    const world = await withToken();
    const file = world.file(
      "hooks.yaml",
      `webhooks: [${entry("https://a.example/hook", "retail")}, ${entry(url, unit)}]`,
    );
    const applied = await world.run(`webhooks apply ${file} --new-unit --dry-run`);
    await world.ok(create("https://a.example/hook", "retail"));
    const created = await world.run(create(url, unit));
    expect([applied.code, created.code]).toEqual(isSame ? [2, 2] : [0, 0]);

    const [first] = world.acme.webhooks;
    world.acme.webhooks[1] = { ...first, id: "wh_second", url, business_unit: unit };
    const { stderr } = await world.ok("webhooks export --output -");
    expect(stderr.includes("have the same URL and business unit")).toBe(isSame);
  });

  test("apply corrects the letter case of a unit, and makes no second webhook", async () => {
    const world = await withToken();
    for (const unit of ["Retail", "payments"]) await world.ok(create("https://a.example", unit));
    const file = world.file("hooks.yaml", `webhooks: [${entry("https://a.example", "retail")}]`);
    await world.ok(`webhooks apply ${file} --yes`);
    expect(world.acme.webhooks.map(({ business_unit }) => business_unit)).toEqual(["retail", "payments"]);
  });
});

test("--limit and --all decide how many webhooks are listed", async () => {
  const world = await withToken();
  for (let index = 0; index < 31; index++) await subscribe(world, `https://a.example/${index}`);
  await expectLimits(world, "webhooks list");
});
