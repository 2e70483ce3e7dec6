import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { expectLimits } from "../support/lists.ts";
import { refused } from "../support/refused.ts";
import { actThenDrop, BAD_GATEWAY, rewrite } from "../support/servers.ts";
import { signedIn, withToken } from "../support/world.ts";

test("a new key has what was asked for, works, and stops when it is revoked", async () => {
  const world = await signedIn();
  const file = world.file("key");
  const { json } = await world.ok(
    `tokens create --name ci --type service --scope-profile tickets --business-unit payments --secret-file ${file} --json`,
  );
  expect(json).toMatchObject({
    type: "service",
    expires_at: null,
    scopes: [
      "vulnerabilities:read",
      "vulnerabilities:write",
      "integrations:read",
      "scans:read",
      "assets:read",
      "dependencies:read",
    ],
  });
  expect((await world.ok(`vulns list --token-file ${file}`)).rows).toHaveLength(1);
  expect((await world.ok(`tokens revoke ${json.id} --yes`)).stderr).not.toContain("in use");
  expect((await world.run(`vulns list --token-file ${file}`)).code).toBe(4);
});

test("the list shows active, expiring, expired and revoked at a glance", async () => {
  const world = await withToken();
  const create = async (days) =>
    (await world.ok(`tokens create --name t${days} --expires-in-days ${days} --json`)).json;
  for (const days of [1, 9, 10]) await create(days);
  await world.ok(`tokens revoke ${(await create(30)).id} --yes`);
  world.clock.advance(2 * 86_400_000);
  expect((await world.ok("tokens list --type personal --limit 4")).rows.map(([, state]) => state)).toEqual([
    "revoked",
    "active",
    "expiring",
    "expired",
  ]);
});

test.each([
  ["a sign-in", signedIn],
  ["an API token", withToken],
])("revoking %s that is in use warns before it asks", async (_, open) => {
  const world = await open();
  const own = world.token ? world.sandbox.tokens.admin : world.sandbox.platform.tokens.at(-1);
  world.tap.on(/^DELETE/, actThenDrop);
  const revoke = world.start(`tokens revoke ${own.id}`, { terminal: 120, keys: true });
  await revoke.answer("Revoke", "y\r");
  expect(await revoke.done).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/the token in use[\s\S]*Revoke /),
  });
  expect(own.revoked_at).not.toBeNull();
});

test("a secret that was not handed over is recovered, and a lost one is revoked by its fix", async () => {
  const world = await withToken();
  const { tokens } = world.sandbox.platform;
  const { code, stderr } = await world.run("tokens create --name a --secret-cmd false");
  expect([code, readFileSync(stderr.match(/saved in (\S+)/)[1], "utf8")]).toEqual([
    1,
    tokens.at(-1).meta.secret,
  ]);

  world.tap.on(/^POST/, actThenDrop);
  const lost = await world.run("tokens create --name b");
  expect([lost.code, world.tap.seen(/^POST/).length]).toEqual([8, 2]);
  await world.follow(lost);
  expect(tokens.slice(-2).map(({ revoked_at }) => !!revoked_at)).toEqual([false, true]);
});

test("a create makes one token: run twice, two at once, or with a list that fails", async () => {
  const world = await withToken();
  const line = "tokens create --name deploy --expires-in-days 1";
  world.tap.on(/^GET \/tokens/, BAD_GATEWAY, 4);
  expect([(await world.run(line)).code, world.tap.seen(/^POST/)]).toEqual([7, []]);
  const codes = (await Promise.all([world.run(line), world.run(line)])).map(({ code }) => code);
  world.tap.on(/^GET \/tokens/, BAD_GATEWAY, 1);
  expect(await world.run(line)).toMatchObject(refused("exists already"));
  expect([codes.sort(), world.tap.seen(/^POST/).length]).toEqual([[0, 2], 1]);
  world.clock.advance(2 * 86_400_000);
  await world.ok(line);
});

test.each([
  [{ scopes: ["scans:read"] }, "was not granted audit:read"],
  [{ rbac_scopes: [] }, "is not limited to payments"],
])("a token that comes back with %j is revoked, and not handed over", async (changes, cause) => {
  const world = await withToken();
  world.tap.on(
    /^POST/,
    rewrite(({ token_record }) => void Object.assign(token_record, changes)),
  );
  expect(
    await world.run("tokens create --name a --scopes scans:read,audit:read --business-unit payments"),
  ).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining(cause) });
  expect(world.sandbox.platform.tokens.at(-1).revoked_at).not.toBeNull();
});

test("a profile of the platform's is refused for a token", async () => {
  const world = await withToken();
  expect(await world.run("tokens create --name a --scope-profile full")).toMatchObject(
    refused("the profile full"),
  );
  expect(world.tap.requests).toEqual([]);
});

test("--scopes gives a token just those scopes", async () => {
  const world = await withToken();
  await world.ok("tokens create --name a --scopes scans:read,audit:read --json");
  expect(world.sandbox.platform.tokens.at(-1).scopes.toSorted()).toEqual(["audit:read", "scans:read"]);
});

test("--limit and --all decide how many tokens are listed", async () => {
  const world = await withToken();
  while (world.sandbox.platform.tokens.length < 31) world.sandbox.issue("service");
  await expectLimits(world, "tokens list");
});
