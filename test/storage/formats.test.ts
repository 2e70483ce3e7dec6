import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { configFolder } from "../../src/config/folder.ts";
import { hashOf } from "../../src/domain/vulnerabilities/fingerprints.ts";
import { signedIn, signedOut } from "../support/world.ts";

// The fixtures are what a release has stored. Never edit one: a new format gets a new folder.
const fixture = (name, world) =>
  readFileSync(new URL(`../fixtures/v1/${name}.json`, import.meta.url), "utf8").replaceAll(
    "https://pentest.example.com",
    world.url,
  );

async function withVersion1() {
  const world = await signedOut();
  mkdirSync(world.config);
  for (const name of ["config", "credentials", "resent"]) {
    writeFileSync(join(world.config, `${name}.json`), fixture(name, world));
  }
  world.keychain.entries = new Map(Object.entries(JSON.parse(fixture("keychain", world))));
  world.sandbox.signIn();
  world.sandbox.platform.tokens.at(-1).meta.secret = "fixture_device_token";
  world.sandbox.tokens.admin.meta.secret = "fixture_api_token";
  return world;
}

test("what version 1 stored opens whole", async () => {
  const world = await withVersion1();
  expect((await world.ok("accounts list")).rows.map(([name, current]) => name + current)).toEqual([
    "default*",
    "ci",
  ]);
  expect((await world.ok("whoami --json")).json).toMatchObject({
    kind: "device",
    email: "you@sandbox.example",
    expires_at: "2026-05-30T12:00:00.000Z",
  });
  await world.ok("vulns list --account ci --workspace org_acme");
  expect(world.tap.requests.at(-1).headers["x-other-workspace"]).toBe("org_acme");

  world.tap.on(/webhooks\/wh_1$/, { json: { webhook: { id: "wh_1", secret_prefix: "whsec_fix…" } } });
  expect((await world.ok("webhooks secret wh_1")).stdout).toBe("whsec_fixture");
  world.tap.on(/deliveries/, {
    json: { items: [{ id: "delivery_1", status: "failed" }], meta: { total_items: 1 } },
  });
  expect((await world.ok("webhooks resend wh_1 --failed --since 1d --yes")).stderr).toContain(
    "Skipping 1 delivery",
  );
});

test("the secrets that version 1 noted as lost are still reported", async () => {
  const world = await withVersion1();
  writeFileSync(join(world.config, "lost-secrets.json"), fixture("lost-secrets", world));
  const entries = [..."abcd"].map((name) => ({ url: `https://${name}.example/`, events: ["*"] }));
  const webhooks = entries.map((entry, at) => ({ ...entry, id: `wh_${at + 1}`, secret_prefix: "whsec_now" }));
  world.tap.on(/webhooks$/, { json: { webhooks } });
  const { fix } = await world.run("webhooks apply - --check", {
    stdin: JSON.stringify({ webhooks: entries }),
  });
  expect(fix).toContain("webhooks rotate wh_1 wh_2 wh_3 --");
});

test("a webhook that 0.2.0 noted as respelled is not made again", async () => {
  const world = await withVersion1();
  const notes = { requests: [], lost: [], respelled: [{ id: "wh_1", url: "https://a.example/x/" }] };
  world.file("config/lost-secrets.json", JSON.stringify({ version: 1, platforms: { [world.url]: notes } }));
  world.tap.on(/webhooks$/, {
    json: { webhooks: [{ id: "wh_1", url: "https://a.example/x", events: ["*"] }] },
  });
  const stdin = 'webhooks: [{url: "https://a.example/x/", events: "*"}]';
  expect((await world.run("webhooks apply - --dry-run --json", { stdin })).error.code).toBe("url_respelled");
});

test("a workspace file of version 1 is planned, with the replacement that a run left unfinished", async () => {
  const world = await withVersion1();
  world.file(`config/applying-${hashOf(`${world.url} org_acme`)}.jsonl`, fixture("applying", world));
  const { json } = await world.ok("apply - --dry-run --json", { stdin: fixture("workspace", world) });
  expect(json).toMatchObject([
    {
      action: "create",
      changes: { type: { new: "api" }, context: { new: "Cards" }, tags: { new: ["pci"] } },
    },
    { action: "update", changes: { tier: { old: "ultra", new: "lite" } } },
    { action: "keep" },
  ]);
});

test("a change keeps everything else, unknown fields too", async () => {
  const world = await withVersion1();
  const path = join(world.config, "config.json");
  const before = { ...JSON.parse(fixture("config", world)), colour: "blue" };
  writeFileSync(path, `\uFEFF${JSON.stringify(before)}`);
  await world.ok("accounts use ci");
  expect(JSON.parse(readFileSync(path, "utf8"))).toEqual({ ...before, current: "ci" });
});

test("today's login writes the fields of the fixtures", async () => {
  const world = await signedIn();
  const shape = (value) =>
    typeof value === "object"
      ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, shape(inner)]))
      : typeof value;
  const written = JSON.parse(readFileSync(join(world.config, "config.json"), "utf8"));
  expect(shape(written.accounts.default)).toMatchObject(
    shape(JSON.parse(fixture("config", world)).accounts.default),
  );
  const [[key, entry]] = world.keychain.entries;
  expect([key, JSON.parse(entry)]).toEqual([
    `default/${written.accounts.default.client_instance_id}`,
    { version: 1, origin: world.url, secret: expect.any(String) },
  ]);
});

test.each([
  ["linux", { HOME: "/h" }, "/h/.config/pentestctl"],
  ["linux", { HOME: "/h", XDG_CONFIG_HOME: "/x" }, "/x/pentestctl"],
  ["darwin", { HOME: "/h" }, "/h/Library/Preferences/pentestctl"],
  ["win32", { APPDATA: "/a" }, "/a/pentestctl"],
])("the config folder on %s with %j is %s", (platform, env, folder) => {
  expect(configFolder(env, platform)).toBe(join(folder));
});
