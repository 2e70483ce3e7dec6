import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { closedPort } from "../support/servers.ts";
import { machine, signedIn, withToken } from "../support/world.ts";

/** Runs doctor against a server whose clock is `skewMs` behind ours. */
async function doctor(world, { skewMs = 0, env } = {}) {
  world.tap?.on(/./, async ({ pass }) => ({
    ...(await pass()),
    headers: { date: new Date(world.clock.now() - skewMs).toUTCString() },
  }));
  const { code, json, stdout } = await world.run("doctor --json", { env });
  const failed = json.filter(({ status }) => status === "fail");
  expect([code, failed.every(({ fix }) => fix)]).toEqual([failed.length > 0 ? 1 : 0, true]);
  return {
    stdout,
    failed: failed.map(({ check }) => check),
    ...Object.fromEntries(json.map((result) => [result.check, result])),
  };
}

test("a healthy sign-in passes, sees what its scopes allow, and the report is safe to paste", async () => {
  const world = await signedIn({ login: "--scope-profile tickets" });
  const report = await doctor(world, { env: { HOME: world.folder } });
  expect(report).toMatchObject({
    failed: [],
    config: { detail: expect.stringMatching(/^~/) },
    keychain: { status: "pass" },
    expiry: { status: "pass" },
  });
  expect(report["commands allowed"].detail).toContain("tickets push");
  expect(report["commands not allowed"].detail).toContain("webhooks create");
  expect(report.stdout).not.toMatch(new RegExp(`sbx_|@|${world.folder}`));
});

test("for an API token, read scopes are probed without a write, and write scopes are unknown", async () => {
  const world = await withToken({
    scopes: ["vulnerabilities:read", "vulnerabilities:write", "integrations:read"],
  });
  const report = await doctor(world);
  expect(report.scopes.detail).toMatch(
    /^has vulnerabilities:read, integrations:read; lacks scans:read, .*; unknown: every write scope$/,
  );
  expect(report["commands unknown"].detail).toContain("tickets push");
  expect([world.tap.seen(/^(?!GET)/), world.keychain.calls]).toEqual([[], 0]);
});

test.each([
  [20_000, "pass"],
  [120_000, "warn"],
  [-400_000, "fail"],
])("a clock that is %i ms off is a %s", async (skewMs, status) => {
  expect((await doctor(await withToken(), { skewMs })).clock.status).toBe(status);
});

test.each([
  ["sign-in", (world) => Object.assign(world.sandbox.platform.tokens.at(-1), { revoked_at: "now" })],
  [
    "workspace",
    ({ sandbox: { platform } }) =>
      Object.assign(platform.tokens.at(-1).meta, { workspace: platform.workspaces[1] }),
  ],
  ["credential", (world) => world.ok("logout")],
])("a broken %s is the one failure, and its fix heals it", async (check, damage) => {
  const world = await signedIn();
  await damage(world);
  const report = await doctor(world);
  expect(report.failed).toEqual([check]);
  await world.follow(report[check]);
  expect((await doctor(world)).failed).toEqual([]);
});

test("a locked keychain, a damaged config, a dead address and a bad proxy are each named", async () => {
  const locked = await signedIn();
  locked.keychain.failure = "locked";
  expect(await doctor(locked)).toMatchObject({ failed: ["keychain"], reachability: { status: "pass" } });

  const here = machine();
  const port = await closedPort();
  const env = { PENTESTCTL_TOKEN: "MARKER", PENTESTCTL_BASE_URL: `127.0.0.1:${port}` };
  expect((await doctor(here, { env })).failed).toEqual(["reachability"]);
  const proxied = await doctor(here, {
    env: { ...env, PENTESTCTL_BASE_URL: "platform.invalid", HTTPS_PROXY: `me:MARKER@127.0.0.1:${port}` },
  });
  expect([proxied.reachability.detail, proxied.stdout.includes("MARKER")]).toEqual([
    expect.stringContaining("the proxy"),
    false,
  ]);
  expect(
    (await doctor(here, { env: { ...env, PENTESTCTL_BASE_URL: locked.url.replace("http", "https") } }))
      .failed,
  ).toEqual(["tls"]);
  mkdirSync(here.config);
  writeFileSync(join(here.config, "config.json"), "{");
  expect((await doctor(here)).failed).toEqual(["config"]);
});

test("a pin that the platform does not notice fails, and names --header-prefix", async () => {
  const world = await signedIn({ headerPrefix: "X-Other", quirks: ["optional-pin"] });
  expect(await doctor(world)).toMatchObject({
    failed: ["workspace pin"],
    "workspace pin": { fix: expect.stringContaining("--header-prefix") },
  });
  const { failed, "workspace pin": pin } = await doctor(world, {
    env: { PENTESTCTL_HEADER_PREFIX: "X-Other" },
  });
  expect([failed, pin.status, world.tap.seen(/^(?!GET)/)]).toEqual([[], "pass", []]);
});
