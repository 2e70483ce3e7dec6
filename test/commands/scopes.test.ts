import { describe, expect, test } from "vitest";
import { refused } from "../support/refused.ts";
import { signedIn, subscribe, withToken } from "../support/world.ts";

const CREATE = "webhooks create --url https://a.example --events '*'";

test("within the ceiling, the fix is `scopes add`", async () => {
  const world = await signedIn();
  const rotate = `webhooks rotate ${(await subscribe(world)).id} --yes`;
  await world.ok("scopes set read-only");
  const failed = await world.run(rotate);
  expect(failed.code).toBe(5);
  expect(failed.stderr).toMatch(
    /error: this sign-in lacks the scope webhooks:write\n {2}fix: {2}pentestctl scopes add webhooks:write\n {2}or: +add --elevate.+\n {2}hint: .+\n {2}docs: http.+\n$/,
  );
  await world.follow(failed);
  await world.ok(rotate);
});

test("beyond the ceiling, the fix is a login that keeps the scopes, account, workspace and storage", async () => {
  const world = await signedIn({ login: "--scope-profile tickets --account work --storage file" });
  const failed = await world.run(CREATE);
  expect(failed.fix).toMatch(
    /^pentestctl login --scopes vulnerabilities:read,.*,webhooks:write,webhooks:read --ceiling scans:write --workspace org_acme --storage file --account work$/,
  );
  await world.follow(failed);
  await world.ok(CREATE);
  await world.ok("tickets preview 1 --provider jira");
});

test("an API token is told where it came from, and that it cannot be widened", async () => {
  const world = await withToken({ scopes: ["scans:read"] });
  const { code, error } = await world.run("webhooks test wh_af9e3081 --json");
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
  expect(narrowed.stdout).toMatch(
    /Lost +scans:write, vulnerabilities:write, uploads:write\n(?![\s\S]*Can still write)/,
  );
  expect(narrowed.stderr).toContain("Account default, workspace Acme\n");

  const { json, stderr } = await world.ok(
    "scopes set vulnerabilities:read vulnerabilities:write integrations:read webhooks --json",
  );
  expect(json).toMatchObject({
    gained: ["vulnerabilities:write"],
    lost: ["dependencies:read"],
    not_granted: ["webhooks:write"],
  });
  expect(stderr).toContain("webhooks:write (it was not approved at sign-in)");
  expect((await world.ok("scopes show")).stdout).toMatch(/Can add +dependencies:read/);
  expect((await world.ok("scopes add scans:write")).stdout).toMatch(/Can still write .*scans:write/);
});

test("`scopes add` and `remove` exit 5 when the platform did otherwise", async () => {
  const world = await signedIn({ login: "" });
  expect((await world.run("scopes remove scans:read")).code).toBe(5);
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

describe("a refusal names every missing scope", () => {
  const PUSH = "tickets push 1 --provider jira";
  const ALL_THREE = ["vulnerabilities:read", "vulnerabilities:write", "integrations:read"];

  test("so that its one fix is enough", async () => {
    const world = await signedIn({ login: "--scope-profile minimal --ceiling full" });
    const { code, error } = await world.run(`${PUSH} --yes --json`);
    expect([code, error.missing_scopes]).toEqual([5, ALL_THREE]);
    await world.follow(error);
    await world.ok(`${PUSH} --yes`);
  });

  test("before the first write of a script", async () => {
    const world = await signedIn({ login: "--scope-profile read-only --ceiling full" });
    const { code, error } = await world.run("tickets push --all --provider jira --yes --json");
    expect([code, error.required_scope]).toEqual([5, "vulnerabilities:write"]);
    expect([world.tap.seen(/^POST/).length, world.tap.seen(/cli\/session/).length]).toEqual([0, 1]);
  });

  test.each([PUSH, "tickets preview --all", "webhooks create", "webhooks delete wh_af9e3081"])(
    "before any question of `%s`",
    async (line) => {
      const world = await signedIn({ login: "--scopes integrations:read" });
      const { code, stderr } = await world.run(line, { terminal: 200, keys: true });
      expect([code, stderr]).toEqual([5, expect.not.stringContaining("?")]);
    },
  );

  test("or for an API token, all that the command needs", async () => {
    const world = await withToken({ scopes: ["scans:read"] });
    expect((await world.run(`${PUSH} --yes`)).stderr).toContain(`This command needs ${ALL_THREE.join(", ")}`);
  });

  test("and beyond the ceiling, its fix keeps what the sign-in could add", async () => {
    const world = await signedIn({ login: "--scope-profile minimal --ceiling read-only" });
    await world.follow(await world.run(`${PUSH} --yes`));
    await world.ok(`${PUSH} --yes`);
    await world.ok("scopes add assets:read");
  });
});

test.each([
  ["vulnerabilities:read,integrations:read", "tickets push 1 --provider jira --dry-run"],
  [
    "vulnerabilities:write,integrations:read",
    "tickets push vuln_c104e751 --provider jira --yes --no-skip-repeats --no-carry-triage",
  ],
  ["scans:write", "scans start --domain DOMAIN --repo REPO@release/1.2 --max-wait 1h"],
])("a sign-in with %s is not stopped for a scope that `%s` can do without", async (scopes, line) => {
  const world = await signedIn({ login: `--scopes ${scopes}` });
  await world.ok(
    line.replace("DOMAIN", world.acme.domains[0].id).replace("REPO", world.acme.repositories[0].id),
  );
});

test("`scopes set` takes scopes, profiles of one's own, and both", async () => {
  const world = await signedIn();
  await world.ok("config set profiles.Audit audit:read logs:read");
  const set = async (names) => (await world.ok(`scopes set ${names} --json`)).json.requested_scopes;
  expect(await set("assets:read")).toEqual(["assets:read"]);
  expect(await set("audit,webhooks assets:read")).toEqual([
    "audit:read",
    "logs:read",
    "webhooks:read",
    "webhooks:write",
    "assets:read",
  ]);
  expect(
    (await world.ok("tokens create --name a --scope-profile audit --elevate --json")).json.scopes,
  ).toEqual(["audit:read", "logs:read"]);
  expect((await world.ok("scopes list")).stdout).toMatch(/^audit:read\t.*\tAudit$/m);
  expect(await world.run("scopes set full audit:read")).toMatchObject(refused("does not combine"));
  expect(await world.run("scopes set audt")).toMatchObject(refused("did you mean Audit?"));
});
