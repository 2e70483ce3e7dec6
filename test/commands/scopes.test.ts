import { expect, test } from "vitest";
import { refused } from "../support/refused.ts";
import { signedIn, withToken } from "../support/world.ts";

const CREATE = "webhooks create --url https://a.example --events '*'";

test("within the ceiling, the fix is `scopes add`", async () => {
  const world = await signedIn();
  await world.ok("scopes set read-only");
  const failed = await world.run(CREATE);
  expect(failed.code).toBe(5);
  expect(failed.stderr).toMatch(
    /error: this sign-in lacks the scope webhooks:write\n {2}fix: {2}pentestctl scopes add webhooks:write\n {2}hint: .+\n {2}docs: http.+\n$/,
  );
  await world.follow(failed);
  await world.ok(CREATE);
});

test("beyond the ceiling, the fix is a login that keeps the scopes, account, workspace and storage", async () => {
  const world = await signedIn({ login: "--scope-profile tickets --account work --storage file" });
  const failed = await world.run(CREATE);
  expect(failed.fix).toMatch(
    /^pentestctl login --scopes vulnerabilities:read,.*,webhooks:write --workspace org_acme --storage file --account work$/,
  );
  await world.follow(failed);
  await world.ok(CREATE);
  await world.ok("tickets preview 1 --provider jira");
});

test("an API token is told where it came from, and that it cannot be widened", async () => {
  const world = await withToken({ scopes: ["scans:read"] });
  const { code, error } = await world.run(`${CREATE} --json`);
  expect(code).toBe(5);
  expect(error).toEqual({
    code: "insufficient_scope",
    status: 403,
    required_scope: "webhooks:write",
    message: expect.stringMatching(/from PENTESTCTL_TOKEN.*cannot be widened; an admin may be needed/),
    hint: expect.stringContaining("/settings/tokens"),
    docs: expect.stringContaining("/docs/scopes"),
    fix: expect.stringContaining("--scopes webhooks:write"),
  });
});

test.each([
  ["analyst", "sign-in"],
  ["viewer", "sign-in"],
  ["analyst", "personal token"],
])("an %s's %s is sent to an admin, with no command", async (role, kind) => {
  const world = await signedIn({ role });
  if (kind !== "sign-in") world.useToken(world.sandbox.tokens.personal.meta.secret);
  const failed = await world.run(CREATE);
  expect(failed).toMatchObject({ code: 5, fix: expect.stringMatching(/^ask an admin .* admin role/) });
  expect(failed.stderr).not.toContain("pentestctl");
  world.acme.role = "admin";
  delete world.env.PENTESTCTL_TOKEN;
  await world.login("--scope-profile full");
  await world.ok(CREATE);
});

test.each([
  ["just this once", "\r", 0, 2, false],
  ["from now on", "\u001b[B\r", 0, 1, true],
  ["no", "n\r", 5, 0, false],
])("a terminal is offered the scope once for a whole batch: %s", async (_, keys, code, changes, stays) => {
  const world = await signedIn();
  await world.ok("scopes remove integrations:read");
  const preview = world.start("tickets preview --all --provider jira", { terminal: 120, keys: true });
  await preview.answer("Add it and go on?", keys);
  const { stderr, ...result } = await preview.done;
  expect([result.code, world.tap.seen(/^PATCH/).length - 1]).toEqual([code, changes]);
  expect(stderr.split("This sign-in lacks the scope integrations:read.")).toHaveLength(2);
  expect((await world.ok("scopes show --json")).json.scopes.includes("integrations:read")).toBe(stays);
});

test("a change says what was gained, lost and withheld, and which write scopes remain", async () => {
  const world = await signedIn({ login: "--scope-profile everyday" });
  const narrowed = await world.ok("scopes set READ-ONLY");
  expect(narrowed.stdout).toMatch(/Lost +vulnerabilities:write\n[\s\S]*Can still write +scans:write\n/);
  expect(narrowed.stderr).toContain("Account default, workspace Acme\n");

  const { json, stderr } = await world.ok("scopes set tickets webhooks --json");
  expect(json).toMatchObject({
    gained: ["vulnerabilities:write"],
    lost: ["dependencies:read", "assets:read"],
    not_granted: ["webhooks:write"],
  });
  expect(stderr).toContain("webhooks:write (it was not approved at sign-in)");
  expect((await world.ok("scopes show")).stdout).toMatch(/Can add +dependencies:read, assets:read/);
});

test("`scopes add` and `remove` exit 5 when the platform did otherwise", async () => {
  const world = await signedIn({ login: "" });
  expect((await world.run("scopes remove scans:write")).code).toBe(5);
  const failed = await world.run("scopes add audit:read");
  expect(failed.code).toBe(5);
  await world.follow(failed);
  await world.ok("scopes add audit:read");
});

test("wrong profiles and scopes are exit 2", async () => {
  const world = await signedIn();
  expect(await world.run("scopes set full,tickets")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("does not combine"),
  });
  expect(await world.run("scopes add webhook:write")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("did you mean webhooks:write?"),
  });
  expect(world.tap.requests).toEqual([]);
});

test("an API token's scopes are unknown, and cannot be changed", async () => {
  const world = await withToken();
  expect((await world.ok("scopes show --json")).json.scopes).toBeNull();
  expect(await world.run("scopes add audit:read")).toMatchObject(refused("scopes are fixed"));
});
