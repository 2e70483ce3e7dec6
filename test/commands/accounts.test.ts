import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectLimits } from "../support/lists.ts";
import { refused } from "../support/refused.ts";
import { actThenDrop, rewrite, send } from "../support/servers.ts";
import { signedIn, subscribe, withToken } from "../support/world.ts";

const where = async (world, flags = "", env = {}) =>
  (await world.ok(`whoami ${flags} --jq .organization_id`, { env })).stdout.trim();

test("two sign-ins stand side by side, chosen per command, per shell or as the default", async () => {
  const world = await signedIn({ login: "--account acme" });
  expect((await world.login("--account globex --workspace Globex")).stderr).toContain("accounts use globex");
  const inShell = { PENTESTCTL_ACCOUNT: "globex" };
  expect([
    await where(world),
    await where(world, "--account globex"),
    await where(world, "", inShell),
    await where(world, "--account acme", inShell),
  ]).toEqual(["org_acme", "org_globex", "org_globex", "org_acme"]);

  await world.ok("accounts use globex");
  const calls = world.keychain.calls;
  expect((await world.ok("accounts list")).rows.map((row) => row.slice(0, 3))).toEqual([
    ["acme", "", "Acme"],
    ["globex", "*", "Globex"],
  ]);
  expect([world.keychain.calls, await where(world)]).toEqual([calls, "org_globex"]);

  await world.ok("logout");
  const failed = await world.run("whoami");
  expect(failed).toMatchObject({ code: 4, stderr: expect.stringContaining("signed in: acme") });
  await world.follow(failed);
  expect([await where(world, "--account acme"), (await world.run("accounts use constructor")).code]).toEqual([
    "org_acme",
    6,
  ]);
});

test("a switch says that it moves every terminal, and the scopes come back after a lower role", async () => {
  const world = await signedIn({ login: "--scope-profile tickets,webhooks" });
  expect((await world.ok("workspaces use globex")).stderr).toMatch(
    /moves every terminal[\s\S]*lost, as analyst there: webhooks:write/,
  );
  expect((await world.ok("workspaces list")).rows.map((row) => row.join(" "))).toEqual([
    "org_acme  Acme admin",
    "org_globex * Globex analyst",
  ]);
  expect((await world.ok("vulns list")).rows).toHaveLength(2);
  const back = await world.ok("workspaces use org_acme --json");
  expect(back).toMatchObject({
    stderr: expect.stringContaining("gained: webhooks:write"),
    stdout: expect.not.stringContaining("sbx_"),
  });
  expect((await world.run("workspaces use initech")).code).toBe(6);
});

test("a run that started before a switch fails safely, names both workspaces, and its fix works", async () => {
  const world = await signedIn();
  world.tap.on(/vulnerabilities/, async () => void (await world.ok("workspaces use Globex")), 1);
  const failed = await world.run("vulns list");
  expect(failed).toMatchObject({
    code: 4,
    stdout: "",
    stderr: expect.stringMatching(/Acme \(org_acme\).*Globex \(org_globex\)/),
  });
  await world.follow(failed);
  expect((await world.ok("vulns list")).rows).toHaveLength(10);
});

test("after a lost answer the stored workspace is out of date, and one command puts it right", async () => {
  const world = await signedIn();
  world.tap.on(/\/token$/, actThenDrop, 4);
  const lost = await world.run("workspaces use Globex");
  expect(lost).toMatchObject({ code: 8, fix: "pentestctl workspaces use org_globex" });
  for (const line of ["vulns list", "whoami", "scopes set ci"]) expect((await world.run(line)).code).toBe(4);
  expect((await world.ok("workspaces list")).fix).toBe(lost.fix);
  await world.follow(lost);
  expect(await where(world)).toBe("org_globex");
});

test("the way out of a switch works even if the platform checks the pin on those routes too", async () => {
  const world = await signedIn();
  const { tokens, workspaces } = world.sandbox.platform;
  const token = tokens.at(-1);
  world.tap.on(/./, ({ headers }) => {
    const json = { code: "workspace_session_changed", current_organization_id: token.meta.workspace.id };
    return headers["x-service-workspace"] === token.meta.workspace.id ? undefined : { status: 409, json };
  });
  token.meta.workspace = workspaces[1];
  await world.follow(await world.run("vulns list"));
  await world.ok("vulns list");
  token.meta.workspace = workspaces[1];
  await world.ok("logout");
  expect(token.revoked_at).not.toBeNull();
});

test("a switch that comes back with a new token stores it", async () => {
  const world = await signedIn();
  const replace = (record) => ({
    ...record,
    api_token: Object.assign(world.sandbox.platform.tokens.at(-1).meta, { secret: "new" }).secret,
  });
  world.tap.on(/\/token$/, rewrite(replace));
  await world.ok("workspaces use Globex");
  expect(await where(world)).toBe("org_globex");
});

test("--workspace understands the stored workspace's name, and for another name gives the id", async () => {
  const world = await signedIn();
  await world.ok("vulns list --workspace acme");
  expect(await world.run("vulns list --workspace Globex")).toMatchObject({
    code: 2,
    fix: "use --workspace org_globex",
  });
});

test("an API token cannot switch, and --workspace keeps it from running in the wrong one", async () => {
  const world = await withToken();
  expect(await world.run("workspaces use Globex")).toMatchObject(refused("stays in the workspace"));
  expect((await world.run("vulns list --workspace org_globex")).code).toBe(4);
});

test("a sign-in's last 7 days get one line of warning, at a terminal only", async () => {
  const world = await signedIn();
  const stderr = async (terminal) => (await world.ok("webhooks list --json", { terminal })).stderr;
  world.clock.advance(83 * 86_400_000 - 1);
  expect(await stderr(80)).toBe("");
  world.clock.advance(1);
  expect([await stderr(80), await stderr()]).toEqual([
    expect.stringMatching(/^warning: this sign-in expires in 7 days.*\n +pentestctl login.*\n$/),
    "",
  ]);
});

test("--limit and --all decide how many accounts and workspaces are listed", async () => {
  const world = await signedIn();
  const path = join(world.config, "config.json");
  const config = JSON.parse(readFileSync(path, "utf8"));
  const { workspaces } = world.sandbox.platform;
  for (let index = 1; index <= 30; index++) config.accounts[`copy${index}`] = config.accounts.default;
  writeFileSync(path, JSON.stringify(config));
  while (workspaces.length < 31) workspaces.push({ ...workspaces[1], id: `org_${workspaces.length}` });
  for (const list of ["accounts list", "workspaces list"]) await expectLimits(world, list);
});

test("`accounts token` prints the token alone, and its JSON has headers that work", async () => {
  const world = await signedIn();
  expect(await world.ok("accounts token")).toMatchObject({
    stdout: world.sandbox.platform.tokens.at(-1).meta.secret,
    stderr: "",
  });
  expect(world.tap.requests).toEqual([]);
  const { base_url, headers } = (await world.ok("accounts token --json")).json;
  expect((await send(`${base_url}/api/v1/scans`, { method: "GET", headers })).status).toBe(200);
  expect((await world.ok("accounts token", { env: { PENTESTCTL_TOKEN: "given" } })).stdout).toBe("given");
  expect((await world.run("accounts token", { stdoutFails: "EPIPE" })).code).toBe(1);
  expect((await world.run("accounts token --account other")).code).toBe(4);
});

test.each([0, 2])("`logout` says that it erased %i webhook secrets", async (count) => {
  const world = await signedIn();
  for (let made = 0; made < count; made++) await subscribe(world, `https://hooks.example.com/${made}`);
  const { json, stderr } = await world.ok("logout --json");
  expect([json.webhook_secrets_erased, stderr]).toEqual([
    count,
    expect.stringContaining(`erased ${count} webhook secrets`),
  ]);
});
