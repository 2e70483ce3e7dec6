import { expect, test } from "vitest";
import { signedOut, withToken } from "../support/world.ts";

const DUMB = { terminal: 80, keys: true, env: { TERM: "dumb" } };

async function expectPlain(run, code) {
  const result = await run.done;
  expect([result.code, result.stderr.includes("\x1b")]).toEqual([code, false]);
  return result;
}

test("with TERM=dumb, text and several choices are asked for in plain lines, again after a mistake", async () => {
  const world = await withToken();
  const create = world.start("webhooks create", DUMB);
  await create.answer("Where should deliveries go?", "nowhere\nhttps://a.example\n");
  await create.answer("Type one or more numbers", "9\n");
  await create.answer("Type numbers from 1 to 7", "2, 3\n");
  await expectPlain(create, 0);
  expect(world.acme.webhooks).toMatchObject([
    { url: "https://a.example", events: ["scan.completed", "scan.failed"] },
  ]);
});

test.each([
  ["y\n", 0, 1],
  ["\n", 1, 0],
  ["\x04", 130, 0],
])("one is picked by its number, and %j to the question is exit %i", async (typed, code, pushes) => {
  const world = await withToken();
  const push = world.start("tickets push 1", DUMB);
  await push.answer("Which ticket provider?", "2\n");
  await push.answer("Push 1 finding to Jira?", typed);
  await expectPlain(push, code);
  expect(world.tap.seen(/push$/)).toHaveLength(pushes);
});

test("a token is not shown, and a slip in it can be erased", async () => {
  const world = await signedOut();
  const { secret } = world.sandbox.tokens.admin.meta;
  const login = world.start(`login --with-token --base-url ${world.url}`, DUMB);
  await login.answer("API token:", `${secret}x\x7f\r`);
  expect((await expectPlain(login, 0)).stderr).not.toContain(secret);
});
