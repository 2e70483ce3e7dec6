import { expect, test } from "vitest";
import { recorder } from "../support/servers.ts";
import { subscribe, until, withToken } from "../support/world.ts";

// The fields of `data`, as the specification lists them.
const ENDED = "scan_id organization_id status previous_status title schedule_id updated_at";
const CHANGED = "vulnerability_id organization_id scan_id pr_review_id updated_at";
const FIELDS = {
  "scan.created": "scan_id organization_id status title created_at",
  "scan.completed": ENDED,
  "scan.failed": ENDED,
  "scan.cancelled": ENDED,
  "vulnerability.created": "vulnerability_id organization_id scan_id title severity status created_at",
  "vulnerability.status_changed": `${CHANGED} status previous_status status_changed_at status_changed_by`,
  "vulnerability.severity_changed": `${CHANGED} severity previous_severity original_severity severity_changed_at severity_changed_by severity_override_reason`,
};
const expected = Object.fromEntries(
  Object.entries(FIELDS).map(([event, fields]) => [event, fields.split(" ").sort()]),
);
const fieldsByEvent = (envelopes) =>
  Object.fromEntries(envelopes.map(({ event, data }) => [event, Object.keys(data).sort()]));
const logOf = (world, index) => world.acme.webhooks[index].meta.deliveries;

test("the operations that cause them emit all seven events, and the samples have the same fields", async () => {
  const world = await withToken();
  await subscribe(world);
  await world.ok("scans start --domain shop.acme.example --wait");
  await world.run("scans start --domain shop.acme.example --wait --focus sandbox:fail");
  await world.ok(
    `scans cancel ${(await world.ok("scans start --repo acme/storefront --json")).json.scan_id} --yes`,
  );
  await world.ok("vulns update 1 --status fixed --severity low --reason VPN");

  const envelopes = logOf(world, 0).map(({ meta }) => meta.payload);
  expect(fieldsByEvent(envelopes)).toEqual(expected);
  expect(envelopes.at(-1).data).toMatchObject({
    severity: "low",
    previous_severity: "critical",
    original_severity: "critical",
  });
  expect(fieldsByEvent((await world.ok("webhooks events --json")).json.map(({ sample }) => sample))).toEqual(
    expected,
  );
  expect((await world.ok("webhooks events scan.failed")).stdout).toMatch(/data\.schedule_id +string or null/);
});

test("events are routed by name, by *, by is_active and by business unit", async () => {
  const world = await withToken();
  const subscriptions = [
    "'*'",
    "scan.created",
    "'*' --inactive",
    "'*' --business-unit payments",
    "'*' --business-unit retail",
    "'*' --business-unit other",
  ];
  for (const [at, flags] of subscriptions.entries())
    await subscribe(world, `https://a.example/${at}`, `--events ${flags}`);
  await world.ok("scans start --domain shop.acme.example --repo acme/payments-api");
  await world.ok("vulns update 1 7 --status fixed");
  expect(subscriptions.map((_, index) => logOf(world, index).length)).toEqual([3, 1, 0, 2, 1, 0]);
});

test("a business-unit token sees and manages only its unit", async () => {
  const world = await withToken();
  const orgWide = await subscribe(world);
  world.useToken(world.sandbox.tokens.business_unit.meta.secret);
  const ids = async (line) => (await world.ok(line)).rows.map(([id]) => id);
  expect([
    await ids("vulns list"),
    await ids("assets list"),
    await ids("scans list"),
    await ids("webhooks list"),
  ]).toEqual([[world.id(1)], [world.acme.repositories[0].id], [world.acme.scans[0].id], []]);
  for (const line of [
    `vulns get ${world.id(2)}`,
    `scans start --domain ${world.acme.domains[0].id}`,
    `webhooks get ${orgWide.id}`,
  ]) {
    expect((await world.run(line)).code).toBe(6);
  }
  const create = async (flags) =>
    (await world.run(`webhooks create --url https://a.example --events '*' ${flags}`)).code;
  expect([
    await create(""),
    await create("--business-unit retail"),
    await create("--business-unit payments"),
  ]).toEqual([5, 5, 0]);
});

test("told to, the sandbox sends each delivery twice", async () => {
  const [world, receiver] = await Promise.all([withToken({ duplicates: true }), recorder()]);
  await world.ok(`webhooks test ${(await subscribe(world, receiver.url)).id}`);
  await until(() => receiver.got.length === 2);
  expect(receiver.got[1].envelope).toEqual(receiver.got[0].envelope);
});
