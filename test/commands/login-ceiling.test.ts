import { expect, test } from "vitest";
import { refused } from "../support/refused.ts";
import { BAD_GATEWAY, send } from "../support/servers.ts";
import { signedOut } from "../support/world.ts";

const MINIMUM = ["scans:read", "scans:write", "billing:read"];
const beyondMinimum = (scopes) => scopes.filter((scope) => !MINIMUM.includes(scope)).sort();

async function grantOf(world) {
  const { scopes, scope_ceiling } = (await world.ok("scopes show --json")).json;
  return [beyondMinimum(scopes), beyondMinimum(scope_ceiling)];
}

test.each([
  ["--scopes assets:read --ceiling full", ["assets:read"], expect.arrayContaining(["tokens:write"])],
  [
    "--scopes assets:read --ceiling full --workspace Globex",
    ["assets:read"],
    expect.arrayContaining(["assets:write"]),
  ],
  [
    "--scopes assets:read --ceiling webhooks,audit:read",
    ["assets:read"],
    ["assets:read", "audit:read", "webhooks:read", "webhooks:write"],
  ],
  ["--scope-profile minimal --ceiling audit:read", [], ["audit:read"]],
  ["--scopes audit:read --ceiling minimal", ["audit:read"], ["audit:read"]],
  [
    "--ceiling webhooks",
    ["assets:read", "webhooks:read"],
    ["assets:read", "webhooks:read", "webhooks:write"],
  ],
  ["--ceiling audit:read", [], ["audit:read"]],
])("`login %s` starts with %j", async (flags, scopes, ceiling) => {
  const world = await signedOut();
  expect(beyondMinimum((await world.login(`${flags} --json`)).json.scopes)).toEqual(scopes);
  expect(await grantOf(world)).toEqual([scopes, ceiling]);
});

test.each([
  ["--scope-profile full --ceiling read-only", "use --ceiling full"],
  ["--ceiling ful", "did you mean full?"],
  ["--with-token --ceiling full", "do not go together"],
])("`login %s` is refused before the browser step", async (flags, cause) => {
  const world = await signedOut();
  expect(await world.login(flags)).toMatchObject(refused(cause));
  expect(world.tap.requests).toEqual([]);
});

test("if narrowing fails, the sign-in is kept, and the error says what it holds and how to narrow it", async () => {
  const world = await signedOut();
  world.tap.on(/^PATCH/, BAD_GATEWAY, 1);
  const failed = await world.login("--scopes assets:read --ceiling webhooks");
  expect(failed).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/could not be narrowed .* hold .*webhooks:write/),
  });
  await world.follow(failed);
  expect((await grantOf(world))[0]).toEqual(["assets:read"]);
});

test("so it is where the platform has chosen the scopes by itself", async () => {
  const world = await signedOut();
  world.tap.on(/poll/, ({ json }) =>
    send(`${world.sandbox.url}/api/v1/cli/login/poll`, {
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ ...json(), interactive: undefined }),
    }),
  );
  world.tap.on(/^PATCH/, BAD_GATEWAY);
  const { code, error } = await world.login("--workspace org_acme --scope-profile read-only --json");
  expect([code, error.code]).toEqual([1, "not_narrowed"]);
});

test("the picker says that it fixes the ceiling, and offers a wide one with a narrow start", async () => {
  const world = await signedOut();
  const login = world.approving(`login --base-url ${world.url} --workspace Acme`, {
    terminal: 120,
    keys: true,
    env: { TERM: "dumb" },
  });
  await login.answer("14) Approve all that your role allows", "14\n");
  await login.answer("Which scopes to start with?", "3\n");
  expect(await login.done).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("you will have to sign in again"),
  });
  expect(await grantOf(world)).toEqual([
    [
      "assets:read",
      "dependencies:read",
      "integrations:read",
      "vulnerabilities:read",
      "vulnerabilities:write",
    ],
    expect.arrayContaining(["tokens:write"]),
  ]);
});
