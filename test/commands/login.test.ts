import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { rewrite } from "../support/servers.ts";
import { everythingIn, machine, signedIn, signedOut, subscribe, until } from "../support/world.ts";

const POLL = /login\/poll/;
const lastToken = (world) => world.sandbox.platform.tokens.at(-1);

test("login keeps the token in the keychain and in no file, and logout revokes and erases it", async () => {
  const world = await signedOut();
  const login = await world.login();
  expect(login).toMatchObject({
    code: 0,
    stdout: "",
    stderr: expect.stringContaining("workspace Acme (org_acme)"),
  });
  const { secret } = lastToken(world).meta;
  expect([...world.keychain.entries.values()]).toEqual([expect.stringContaining(secret)]);
  expect(everythingIn(world.folder) + login.stderr).not.toContain(secret);

  expect((await world.ok("whoami --json")).json).toMatchObject({
    account: "default",
    source: "the keychain",
    organization_name: "Acme",
    role: "admin",
    scopes: expect.arrayContaining(["integrations:read", "vulnerabilities:write"]),
    expires_at: lastToken(world).expires_at,
  });
  await world.ok("logout");
  expect([lastToken(world).revoked_at, world.keychain.entries.size]).toEqual([expect.any(String), 0]);
  expect(await world.run("whoami")).toMatchObject({ code: 4, fix: "pentestctl login" });
});

test("signing in again reuses the URL and the instance id, so the old token is replaced", async () => {
  const world = await signedIn();
  const first = lastToken(world);
  expect((await world.approving("login --workspace globex").done).code).toBe(0);
  expect(first.revoked_at).not.toBeNull();
  expect((await world.ok("whoami --jq .organization_id")).stdout).toBe("org_globex\n");
});

test("a sign-in that is replaced by an API token is revoked, and its webhook secrets move to the new storage", async () => {
  const world = await signedIn();
  const [device, { id, secret }] = [lastToken(world), await subscribe(world)];
  await world.ok("login --with-token --storage file", { stdin: world.sandbox.tokens.admin.meta.secret });
  expect([device.revoked_at, world.keychain.entries.size]).toEqual([expect.any(String), 0]);
  expect((await world.ok(`webhooks secret ${id}`)).stdout).toBe(secret);
});

test("an unknown workspace names the ones that exist, and stores nothing", async () => {
  const world = await signedOut();
  expect(await world.login("--workspace initech")).toMatchObject({
    code: 6,
    stderr: expect.stringContaining("Globex (org_globex)"),
  });
  expect(world.keychain.entries.size).toBe(0);
});

test("a server that skips the selection still ends in the workspace that was asked for", async () => {
  const world = await signedOut();
  world.tap.on(POLL, ({ json }) => ({ json: world.sandbox.signIn(json().client_instance_id) }));
  expect((await world.login("--workspace Globex --scope-profile tickets --json")).json).toMatchObject({
    organization_id: "org_globex",
    scopes: expect.not.arrayContaining(["webhooks:read"]),
  });
});

test("a denied sign-in is exit 4", async () => {
  const world = await signedOut();
  expect(await world.login("", { decision: "deny" })).toMatchObject({
    code: 4,
    stderr: expect.stringContaining("denied"),
  });
});

test("slow_down adds 5 s and a margin to every later poll, a dropped poll doubles the wait, and polling ends at expiry", async () => {
  const world = await signedOut();
  world.tap.on(
    /POST \/cli\/login$/,
    rewrite((challenge) => ({ ...challenge, expires_in: 40, interval: 2 })),
  );
  world.tap.on(POLL, "drop", 1);
  world.tap.on(POLL, { status: 400, json: { error: "slow_down" } }, 1);
  const result = await world.run(`login --base-url ${world.url}`);
  expect(result).toMatchObject({ code: 4, stderr: expect.stringContaining("expired") });
  expect(world.clock.slept).toEqual([2000, 8400, 14_000, 8400, 7200]);
});

test.each([
  ["https://auth.example/device", {}, true],
  ["https://auth.example/device", { SSH_CONNECTION: "a" }, false],
  ["http://elsewhere.example/device", {}, false],
  ["file:///etc/passwd", {}, false],
])("the link %s with %j is always printed, and opened: %s", async (link, env, opened) => {
  const world = await signedOut();
  world.tap.on(
    /POST \/cli\/login$/,
    rewrite((challenge) => ({ ...challenge, verification_uri_complete: link })),
  );
  expect(await world.login("", { terminal: 80, env })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(link),
  });
  expect(world.opened).toEqual(opened ? [link] : []);
});

test("--no-browser prints the link that would have been opened", async () => {
  const world = await signedOut();
  const link = "https://auth.example/device";
  world.tap.on(
    /POST \/cli\/login$/,
    rewrite((challenge) => ({ ...challenge, verification_uri_complete: link })),
  );
  expect(await world.login("--no-browser", { terminal: 80 })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(link),
  });
  expect(world.opened).toEqual([]);
});

test("without a browser opener, login goes on polling", async () => {
  const world = Object.assign(await signedOut(), { noOpener: true });
  const result = await world.approving(`login --base-url ${world.sandbox.url}`, { terminal: 80 }).done;
  expect(result).toMatchObject({ code: 0, stderr: expect.stringContaining("open the link yourself") });
});

test("login says what the role did not allow", async () => {
  const world = await signedOut({ role: "analyst" });
  expect((await world.login("--scope-profile webhooks")).stderr).toContain(
    "not granted: webhooks:write (beyond the analyst role)",
  );
});

test("without a URL, login names the flag and the sandbox, and other commands exit 4", async () => {
  const here = machine();
  expect(await here.run("login")).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/--base-url.*sandbox run/),
  });
  expect(await here.run("vulns list", { env: { PENTESTCTL_TOKEN: "" } })).toMatchObject({
    code: 4,
    stderr: expect.stringContaining("PENTESTCTL_TOKEN is empty"),
  });
  expect(existsSync(here.config)).toBe(false);
});

test("without a keychain, login says so before the browser step, and --storage file works", async () => {
  const world = await signedOut();
  world.keychain.failure = "no D-Bus";
  expect(await world.login()).toMatchObject({
    code: 4,
    fix: expect.stringMatching(/--storage file.*PENTESTCTL_TOKEN/),
  });
  expect([world.tap.requests, existsSync(world.config)]).toEqual([[], false]);

  expect((await world.login("--storage file")).code).toBe(0);
  expect(statSync(join(world.config, "credentials.json")).mode & 0o777).toBe(0o600);
  expect(readFileSync(join(world.config, "config.json"), "utf8")).not.toContain(lastToken(world).meta.secret);
  await world.ok("vulns list");
});

test("a keychain that refuses the write after the browser step gets the new sign-in revoked", async () => {
  const world = await signedOut();
  world.tap.on(POLL, () => void Object.assign(world.keychain, { failure: "locked" }));
  expect(await world.login()).toMatchObject({ code: 4, stderr: expect.stringContaining("was revoked") });
  expect(lastToken(world).revoked_at).not.toBeNull();
  expect(everythingIn(world.folder)).not.toContain(lastToken(world).meta.secret);
});

test("at a terminal, file storage is offered instead", async () => {
  const world = await signedOut();
  world.tap.on(POLL, () => void Object.assign(world.keychain, { failure: "locked" }));
  const login = world.approving(`login --base-url ${world.url} --workspace acme --scope-profile ci`, {
    terminal: 120,
    keys: true,
  });
  await login.answer("in a file that only you can read", "y\r");
  expect((await login.done).code).toBe(0);
  expect((await world.ok("whoami --jq .source")).stdout).toContain("credentials.json");
});

test("--with-token stores a token only once a probe shows that it is valid", async () => {
  const world = await signedOut();
  const login = (stdin) => world.run(`login --with-token --base-url ${world.url}/api/v1/`, { stdin });
  expect([(await login("wrong")).code, world.keychain.entries.size]).toEqual([4, 0]);
  expect((await login(`${world.sandbox.issue("service", ["webhooks:read"])}\r\n`)).code).toBe(0);
  expect((await world.ok("whoami")).stdout).toMatch(/Scopes +unknown/);

  expect((await world.ok("logout")).stderr).toContain("stays valid");
  expect([lastToken(world).revoked_at, world.keychain.entries.size]).toEqual([null, 0]);
});

test("logout keeps a token that it could not revoke, unless --local-only", async () => {
  const world = await signedIn();
  await subscribe(world);
  world.tap.on(/^DELETE/, { status: 500, json: {} });
  const failed = await world.run("logout");
  expect([failed.code, world.keychain.entries.size]).toEqual([8, 2]);
  expect(failed.stderr).toContain("so it is kept");
  expect((await world.ok("logout --local-only")).stderr).toContain("erased 1 webhook secret");
  expect(world.keychain.entries.size).toBe(0);
});

test("an expired sign-in says so, and its fix works", async () => {
  const world = await signedIn({ login: "--workspace globex --storage file --account work" });
  world.clock.advance(90 * 86_400_000);
  const failed = await world.run("vulns list");
  expect(failed).toMatchObject({ code: 4, stderr: expect.stringContaining("has expired") });
  expect(failed.fix).toBe("pentestctl login --workspace org_globex --storage file --account work");
  await world.follow(failed);
  await world.ok("vulns list");
});

test("Ctrl-C while the token is being stored does not strand it", async () => {
  const world = await signedOut();
  const { set } = world.keychain.vault;
  const login = world.approving(`login --base-url ${world.url}`);
  await until(() => login.stderr.includes("one-time code"));
  world.keychain.vault.set = (...entry) => login.interrupt() ?? set(...entry);
  expect((await login.done).code).toBe(0);
  await world.ok("whoami");
});

test("a server whose clock runs slower still lets the sign-in finish", async () => {
  const world = await signedOut({ quirks: ["slow-clock"] });
  world.tap.on(POLL, () => {
    for (const request of world.sandbox.platform.deviceRequests.values()) request.state = "approved";
  });
  await world.ok(`login --base-url ${world.url}`);
});

test("polls that fail slow down, and end with the server's error", async () => {
  const world = await signedOut({ quirks: ["failing-poll"] });
  const { code, error } = await world.run(`login --base-url ${world.url} --json`);
  expect([code, error.status, error.message]).toEqual([7, 500, expect.not.stringContaining("expired")]);
  expect(world.clock.slept.slice(0, 8)).toEqual(
    [1, 2, 4, 8, 16, 32, 60, 60].map((seconds) => seconds * 1000),
  );
});

test("Ctrl-C while nobody has approved is exit 130, and the earlier sign-in stays", async () => {
  const world = await signedIn();
  world.tap.on(POLL, () => login.interrupt());
  const login = world.start("login");
  expect((await login.done).code).toBe(130);
  await world.ok("whoami");
});

describe("logout", () => {
  async function withSecrets() {
    const world = await signedIn();
    const ids = [(await subscribe(world)).id, (await subscribe(world, "https://b.example")).id];
    // As on macOS, where listing asks for each secret.
    world.keychain.vault.keys = () => Promise.reject(new Error("denied"));
    return Object.assign(world, { ids });
  }

  test("erases by known key, without listing the keychain", async () => {
    const world = await withSecrets();
    expect((await world.ok("logout")).stderr).toMatch(/erased 2 webhook secrets\n$/);
    expect(world.keychain.entries.size).toBe(0);
  });

  test("goes on past an entry that is denied, and names it", async () => {
    const world = await withSecrets();
    const { vault, entries } = world.keychain;
    vault.delete = async (key) =>
      key.endsWith(world.ids[0]) ? Promise.reject(new Error("denied")) : entries.delete(key);
    const { code, stderr } = await world.run("logout");
    expect([code, entries.size, stderr]).toEqual([
      4,
      1,
      expect.stringContaining(`still there: ${[...entries.keys()]}`),
    ]);
  });
});
