import { existsSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { refused } from "../support/refused.ts";
import { actThenDrop, BAD_GATEWAY, rewrite } from "../support/servers.ts";
import { signedIn, withToken } from "../support/world.ts";

const DAY = 86_400_000;
const read = (path) => readFileSync(path, "utf8");
const named = (world, name) => world.sandbox.platform.tokens.filter((token) => token.name === name);
const live = (world) => named(world, "ci").filter(({ revoked_at }) => !revoked_at);
const lifetime = ({ created_at, expires_at }) =>
  expires_at && Date.parse(expires_at) - Date.parse(created_at);

/** A token named ci, whose secret is in `world.key`. */
async function withOld(flags = "--type service --scope-profile ci") {
  const world = await withToken();
  world.key = world.file("key");
  await world.ok(`tokens create --name ci ${flags} --secret-file ${world.key}`);
  world.clock.advance(5 * DAY);
  world.tap.requests.length = 0;
  return Object.assign(world, { old: named(world, "ci")[0] });
}

describe("tokens rotate", () => {
  test.each([
    "--type service --scope-profile ci",
    "--type service --scopes vulnerabilities:read --business-unit payments --expires-in-days 30",
    "--type personal --scopes vulnerabilities:read --expires-in-days 2",
  ])("the successor of `%s` is the same, and the old one is left alone", async (flags) => {
    const world = await withOld(flags);
    const { json, stderr } = await world.ok("tokens rotate ci --json");
    const [old, made] = named(world, "ci");
    const facts = (token) => [token.type, token.scopes, token.rbac_scopes, lifetime(token), token.revoked_at];
    expect(facts(made)).toEqual(facts(old));
    expect(json).toMatchObject({ id: made.id, secret: made.meta.secret, replaces: old.id });
    expect(stderr).toContain(`pentestctl tokens revoke ${old.id} --yes`);
  });

  test.each(["", "--expires-in-days 2"])(
    "run again by name or id, it makes no third token: %s",
    async (flags) => {
      const world = await withOld(flags);
      await world.ok("tokens rotate ci");
      const again = await world.run("tokens rotate ci --yes");
      expect(again).toMatchObject(refused("rotated already"));
      expect(again.fix).toMatch(
        new RegExp(`tokens revoke ${world.old.id} --yes.*tokens rotate ${live(world)[1].id}$`),
      );
      expect(await world.run(`tokens rotate ${world.old.id}`)).toMatchObject(
        refused("has a successor already"),
      );
      expect(live(world)).toHaveLength(2);
    },
  );

  test("a person is offered the newest of that name, and told how to revoke the other", async () => {
    const world = await withOld();
    const { json: newest } = await world.ok("tokens rotate ci --json");
    const again = world.start("tokens rotate ci --json", { terminal: 200, keys: true });
    await again.answer(`Rotate the newest, ${newest.id}?`, "y\r");
    const { json, stderr } = await again.done;
    expect([json.replaces, stderr]).toEqual([
      newest.id,
      expect.stringContaining(`tokens revoke ${world.old.id}`),
    ]);
  });

  test("the name means the successor once the old one has run out, and no unrelated token", async () => {
    const world = await withOld("--expires-in-days 6");
    const { json: second } = await world.ok("tokens rotate ci --json");
    world.clock.advance(2 * DAY);
    expect((await world.ok("tokens rotate ci --json")).json.replaces).toBe(second.id);
    await world.ok("tokens create --name ci --type service");
    expect(await world.run("tokens rotate ci")).toMatchObject(refused("more than one token"));
  });

  test("two at once make one successor, and none is made while the list cannot be read", async () => {
    const world = await withOld();
    const line = `tokens rotate ${world.old.id}`;
    world.tap.on(/^GET \/tokens/, BAD_GATEWAY, 4);
    expect([(await world.run(line)).code, live(world).length]).toEqual([7, 1]);
    const codes = (await Promise.all([world.run(line), world.run(line)])).map(({ code }) => code);
    expect([codes.sort(), live(world).length]).toEqual([[0, 2], 2]);
  });

  test.each(["", "--json", "--secret-file -"])("--revoke-old takes no pipe: %s", async (flags) => {
    const world = await withOld();
    expect(await world.run(`tokens rotate ci --revoke-old --yes ${flags}`)).toMatchObject(
      refused("--secret-cmd"),
    );
    expect(world.tap.requests).toEqual([]);
  });

  test("a lifetime of some hours is kept too", async () => {
    const world = await withOld();
    world.old.expires_at = new Date(Date.parse(world.old.created_at) + DAY / 4).toISOString();
    await world.ok("tokens rotate ci");
    expect(lifetime(named(world, "ci")[1])).toBe(DAY / 4);
  });

  test("--revoke-old asks, and revokes once the new one is in its place and has answered", async () => {
    const world = await withOld();
    const line = `tokens rotate ci --revoke-old --secret-file ${world.key}`;
    expect(await world.run(line)).toMatchObject(refused("add --yes"));
    let atRevoke = [];
    world.tap.on(/^DELETE/, () => {
      atRevoke = [read(world.key), world.tap.seen(/^GET \/scans/)[0].headers.authorization];
    });
    expect((await world.ok(`${line} --yes`)).stderr).not.toContain("warning");
    const [{ meta }, ...others] = live(world);
    expect([atRevoke, others]).toEqual([[meta.secret, `Bearer ${meta.secret}`], []]);
  });

  test("a token can rotate itself", async () => {
    const world = await withOld("--type service --scopes tokens:write");
    await world.ok(
      `tokens rotate ci --token-file ${world.key} --secret-file ${world.key} --revoke-old --yes`,
    );
    await world.ok(`tokens list --token-file ${world.key}`);
    expect(world.old.revoked_at).not.toBeNull();
  });

  test.each([
    ["the hand-over fails", "--secret-cmd false", [/none/], 1, "is saved in"],
    ["a stage of the hand-over fails", "--secret-cmd '(cat; exit 3) | tail'", [/none/], 1, "is saved in"],
    ["--jq drops the secret", "--jq .id", [/none/], 1, "is saved in"],
    ["the answer is lost", "", [/^POST/, actThenDrop], 8, "its secret was lost"],
  ])("the old one stays if %s", async (_, flags, rule, code, cause) => {
    const world = await withOld();
    world.tap.on(...rule);
    expect(await world.run(`tokens rotate ci --revoke-old --yes ${flags}`, { terminal: 500 })).toMatchObject({
      code,
      stderr: expect.stringContaining(cause),
    });
    expect([live(world).length, world.tap.seen(/^DELETE/)]).toEqual([2, []]);
  });

  test.each([
    ["is refused", [/^GET \/scans/, { status: 401, json: {} }], "was not seen to work"],
    ["cannot be tried", [/^GET \/scans/, BAD_GATEWAY], "was not seen to work"],
    [
      "has fewer scopes",
      [/^POST/, rewrite(({ token_record }) => void token_record.scopes.pop())],
      "in its scopes",
    ],
  ])("a new one that %s is revoked, and the store keeps the old", async (_, rule, cause) => {
    const world = await withOld();
    world.tap.on(...rule);
    for (const flags of [
      `--secret-cmd 'cat > ${world.key}'`,
      `--secret-file ${world.key} --revoke-old --yes`,
    ]) {
      expect(await world.run(`tokens rotate ci ${flags}`)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(cause),
      });
      expect([read(world.key), live(world)]).toEqual([world.old.meta.secret, [world.old]]);
    }
  });

  test("a wrong one that cannot be revoked is left to the fix", async () => {
    const world = await withOld();
    world.tap.on(/^GET \/scans/, { status: 401, json: {} });
    world.tap.on(/^DELETE/, { status: 429, json: {} }, 4);
    await world.follow(await world.run("tokens rotate ci"));
    expect(live(world)).toEqual([world.old]);
  });

  test("Ctrl-C during the request neither skips the check nor costs the secret", async () => {
    const world = await withOld();
    world.tap.on(/^POST/, () => rotate.interrupt());
    const rotate = world.start(`tokens rotate ci --secret-file ${world.key}`);
    await rotate.done;
    expect([read(world.key), world.tap.seen(/^GET \/scans/).length]).toEqual([live(world)[1].meta.secret, 1]);
  });

  test("a failed revocation does not invite a third token, and its fix finishes the job", async () => {
    const world = await withOld();
    world.tap.on(/^DELETE/, { status: 429, json: {} }, 4);
    const failed = await world.run(`tokens rotate ci --revoke-old --yes --secret-file ${world.key}`);
    expect([failed.code, read(world.key)]).toEqual([1, named(world, "ci")[1].meta.secret]);
    await world.follow({ fix: failed.fix.match(/pentestctl .*/)[0] });
    expect(live(world)).toHaveLength(1);
  });

  test("two at once leave one live token, and it is the one in the file", async () => {
    const world = await withOld();
    const line = `tokens rotate ${world.old.id} --revoke-old --yes --secret-file ${world.key}`;
    const codes = (await Promise.all([world.run(line), world.run(line)])).map(({ code }) => code);
    expect([codes.sort(), live(world).map(({ meta }) => meta.secret)]).toEqual([[0, 2], [read(world.key)]]);
  });

  test("a file that holds another secret is saved first", async () => {
    const world = await withOld();
    const { stderr } = await world.ok(`tokens rotate ci --secret-file ${world.file("other", "precious")}`);
    expect(read(stderr.match(/kept in (\S+)/)[1])).toBe("precious");
  });

  test.each(["scopes", "type", "expires_at", "created_at"])(
    "a record without %s is not copied by guesswork",
    async (field) => {
      const world = await withOld("--expires-in-days 30");
      world.tap.on(
        /^GET \/tokens/,
        rewrite(({ tokens }) => ({ tokens: tokens.map(({ [field]: _, ...rest }) => rest) })),
      );
      expect(await world.run("tokens rotate ci")).toMatchObject({
        code: 1,
        stderr: expect.stringContaining("cannot be copied"),
      });
      expect(world.tap.seen(/^POST/)).toEqual([]);
    },
  );

  test("neither a stored sign-in nor an unknown id is rotated", async () => {
    const world = await signedIn();
    const own = world.sandbox.platform.tokens.at(-1);
    await world.login("--account other --device-name laptop");
    world.tap.requests.length = 0;
    expect(await world.run("tokens rotate laptop")).toMatchObject(refused("the account other"));
    expect(await world.run(`tokens rotate ${own.id}`)).toMatchObject(
      refused("the browser sign-in of the account default"),
    );
    expect((await world.run(`tokens rotate tok_00000000 --secret-file ${world.file("key")}`)).code).toBe(6);
    expect([world.tap.seen(/^POST/), existsSync(world.file("key"))]).toEqual([[], false]);
  });
});

test("--expiring lists the tokens that have ended or end within that time, soonest first, and exits 3 for any", async () => {
  const world = await withToken();
  for (const days of [1, 12, 10, 11, 40])
    await world.ok(`tokens create --name t${days} --expires-in-days ${days}`);
  await world.ok("tokens revoke t11 --yes");
  world.clock.advance(2 * DAY);
  const { code, json } = await world.run("tokens list --expiring 2w --json");
  expect([code, json.map(({ name }) => name)]).toEqual([3, ["t1", "t10", "t12"]]);
  expect(await world.run("tokens list --expiring 14 --limit 1")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("3 tokens"),
  });
  expect(await world.run("tokens list --expiring 7d")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("1 token expired"),
  });
  await world.ok("tokens revoke t1 --yes");
  expect((await world.ok("tokens list --expiring 7d --json")).json).toEqual([]);
  await world.ok("tokens list --expiring 2w --type service");
  named(world, "t40")[0].expires_at = "soon";
  expect((await world.run("tokens list --expiring 1h")).code).toBe(3);
});

test("the fix of --expiring is a rotation, and once that is done, a revocation that keeps --elevate", async () => {
  const world = await signedIn({ login: "--scope-profile minimal --ceiling full" });
  await world.ok("tokens create --name ci --expires-in-days 30 --elevate");
  world.clock.advance(20 * DAY);
  const check = "tokens list --expiring 14d --elevate";
  await world.follow(await world.run(check));
  await world.follow({
    fix: `${(await world.run(check)).fix.match(/pentestctl tokens revoke .*/)[0]} --yes`,
  });
  await world.ok(check);
  expect(live(world)).toHaveLength(1);
});
