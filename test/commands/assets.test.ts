import { expect, test } from "vitest";
import { expectLimits } from "../support/lists.ts";
import { refused } from "../support/refused.ts";
import { actThenDrop } from "../support/servers.ts";
import { withToken } from "../support/world.ts";

test("assets are listed together, and moved between business units by name or id", async () => {
  const world = await withToken();
  const retail = async () => (await world.ok("assets list --business-unit retail")).rows.map((row) => row[2]);
  expect(await retail()).toEqual(["shop.acme.example", "acme/storefront"]);
  await world.ok("assets update ACME/payments-api --business-unit retail");
  world.tap.on(/^PATCH/, actThenDrop);
  expect(
    (await world.ok(`assets update ${world.acme.domains[0].id} --no-business-unit --json`)).json
      .business_unit,
  ).toBeNull();
  expect(await retail()).toEqual(["acme/payments-api", "acme/storefront"]);
  expect((await world.ok("assets list --limit 3")).stderr).toContain("3 of 4");
  expect(await world.run("assets update shop.acme.example")).toMatchObject(
    refused("missing --business-unit"),
  );
});

test.each([
  ["--type domain", ["shop.acme.example", "admin.acme.example"]],
  ["--type repository", ["acme/payments-api", "acme/storefront"]],
  ["--search admin", ["admin.acme.example"]],
  ["--search store", ["acme/storefront"]],
])("`assets list %s` shows only %j", async (flags, names) => {
  const world = await withToken();
  expect((await world.ok(`assets list ${flags}`)).rows.map((row) => row[2])).toEqual(names);
});

test("--limit and --all decide how many assets are listed", async () => {
  const world = await withToken();
  const { domains, repositories } = world.acme;
  while (domains.length + repositories.length < 31)
    domains.push({ ...domains[0], id: `dom_${domains.length}` });
  await expectLimits(world, "assets list");
});
