import { describe, expect, test } from "vitest";
import { refused } from "../support/refused.ts";
import { BAD_GATEWAY } from "../support/servers.ts";
import { writesOf } from "../support/webhooks.ts";
import { subscribe, withToken } from "../support/world.ts";

const lastSent = (world) =>
  world.tap
    .seen(/^(POST|PATCH)/)
    .at(-1)
    .body.toString();

function applying(world, unit) {
  const text = `webhooks:\n  - {url: "https://b.example", events: "*", business_unit: ${unit}}\n`;
  return `webhooks apply ${world.file("hooks.yaml", text)} --secret-dir ${world.file("secrets")} --yes`;
}

describe.each([
  "tokens create --name ci",
  "webhooks create --url https://b.example --events '*'",
  "webhooks update https://hooks.example.com/a",
  "webhooks apply",
  "assets update admin.acme.example",
  "repos add acme/mobile --provider github",
  "domains add pay.acme.example",
  "repos update acme/storefront",
  "domains update shop.acme.example",
  "members invite kim@acme.example",
  "members update lee@acme.example",
])("the business unit of `%s`", (command) => {
  async function open() {
    const world = await withToken();
    await subscribe(world);
    world.tap.requests.length = 0;
    const line = (unit) =>
      command === "webhooks apply" ? applying(world, unit) : `${command} --business-unit ${unit}`;
    return { world, line };
  }

  test("is not written if it is a near match, or cannot be looked up", async () => {
    const { world, line } = await open();
    expect(await world.run(line("paymnts"))).toMatchObject(refused(/did you mean payments\?.*--new-unit/s));
    world.tap.on(/^GET \/(domains|repositories)/, BAD_GATEWAY);
    expect([(await world.run(line("payments"))).code, writesOf(world)]).toEqual([7, []]);
  });

  test.each([
    ["Payments", "", "payments"],
    ["hr", "", "hr"],
    ["payments2", "--new-unit", "payments2"],
  ])("%s %s is sent as %s", async (typed, flags, sent) => {
    const { world, line } = await open();
    await world.ok(`${line(typed)} ${flags}`);
    expect(lastSent(world)).toContain(`"${sent}"`);
  });
});

test("a credential that cannot read the assets is told the scope, which --new-unit does not need", async () => {
  const world = await withToken({ scopes: ["tokens:write"] });
  const line = "tokens create --name ci --business-unit payments --json";
  expect(await world.run(line)).toMatchObject({ code: 5, error: { required_scope: "assets:read" } });
  expect(writesOf(world)).toEqual([]);
  await world.ok(`${line} --new-unit`);
});

test("a file in another letter case is in order once it is applied, and a near match has its line", async () => {
  const world = await withToken();
  expect((await world.run(`${applying(world, "Payments")} --check`)).code).toBe(3);
  expect(world.tap.requests).toHaveLength(1);
  await world.ok(applying(world, "Payments"));
  await world.ok(`${applying(world, "Payments")} --check`);
  expect(await world.run(`${applying(world, "retial")} --dry-run`)).toMatchObject(
    refused(/line 2: .*did you mean retail/),
  );
  world.acme.webhooks[0].business_unit = "Payments";
  expect((await world.run(`${applying(world, "payments")} --check`)).code).toBe(3);
});

test("a unit that a webhook has already needs --new-unit no more", async () => {
  const world = await withToken();
  await world.ok(`${applying(world, "retail2")} --new-unit`);
  world.tap.requests.length = 0;
  await world.ok(applying(world, "retail2"));
  expect(world.tap.requests.map(({ line }) => line)).toEqual(["GET /webhooks"]);
});
