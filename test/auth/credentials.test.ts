import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { refused } from "../support/refused.ts";
import { machine, signedIn, withToken } from "../support/world.ts";

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");

test.each([
  ["CRLF", (token) => `${token}\r\n`],
  ["a byte-order mark and blank lines", (token) => `\uFEFF\n\n  ${token}\n\n`],
  ["UTF-16", (token) => utf16(`${token}\r\n`)],
  ["UTF-16, big-endian", (token) => utf16(token).swap16()],
  ["quotes", (token) => `"${token}"`],
  ["a header", (token) => `Authorization: Bearer ${token}`],
  ["a shell line", (token) => `export PENTESTCTL_TOKEN='${token}'`],
  ["a line of JSON", (token) => `  "secret": "${token}",`],
  ["invisible characters", (token) => `\u200B${token}\u00A0`],
])("a token file with %s reads like the clean one", async (_, save) => {
  const world = await withToken();
  await world.ok(`vulns list --token-file ${world.file("token", save(world.token))}`);
  expect(world.tap.requests[0].headers.authorization).toBe(`Bearer ${world.token}`);
});

test.each([
  ["MARKER\nMARKER", "line break"],
  ["```\nMARKER\n```\n", "line break"],
  ["MARKER MARKER", "a space"],
  ["MARKER…", "not ASCII"],
  ["\n", "is empty"],
])("the token %j is exit 2 and is not echoed", async (stdin, cause) => {
  const world = await withToken();
  const { code, stderr } = await world.run("vulns list --token-file -", { stdin });
  expect([code, stderr, world.tap.requests]).toEqual([2, expect.stringContaining(cause), []]);
  expect(stderr).not.toContain("MARKER");
});

test("a token for one run touches no keychain and writes no config", async () => {
  const world = await withToken();
  await world.ok("webhooks create --url https://a.example --events '*'");
  expect([world.keychain.calls, existsSync(world.config)]).toEqual([0, false]);
});

test("a command that only reads leaves the config as it is", async () => {
  const world = await signedIn();
  const stamp = () => statSync(join(world.config, "config.json"), { bigint: true }).mtimeNs;
  const before = stamp();
  for (const line of ["whoami", "scopes show", "vulns list"]) await world.ok(line);
  expect(stamp()).toBe(before);
});

test("a keychain that reads as empty is exit 4, says so, and no request is sent", async () => {
  const world = await signedIn();
  world.keychain.entries.clear();
  const failed = await world.run("vulns list");
  expect(failed).toMatchObject({ code: 4, stderr: expect.stringContaining("locked, or its entry") });
  expect(world.tap.requests).toEqual([]);
  await world.follow({ fix: failed.fix.split(": ")[1] });
  await world.ok("vulns list");
});

test("a revoked PENTESTCTL_TOKEN that hides a sign-in is named by login, whoami and the 401", async () => {
  const world = await signedIn();
  const env = { PENTESTCTL_TOKEN: "revoked" };
  for (const line of ["whoami", "vulns list"]) {
    expect(await world.run(line, { env })).toMatchObject({
      code: 4,
      fix: "unset PENTESTCTL_TOKEN",
      stderr: expect.stringContaining("hides the account default"),
    });
  }
  expect((await world.login("", { env })).stderr).toContain("PENTESTCTL_TOKEN is set");
  await world.ok("vulns list");
});

test("a flag beats a variable, and an account and a token at one level are refused", async () => {
  const world = await signedIn();
  await world.ok("whoami --account default", { env: { PENTESTCTL_TOKEN: "revoked" } });
  expect(await world.run("whoami --account default --token-file x")).toMatchObject(
    refused("--account and --token-file"),
  );
  expect(
    await world.run("whoami", { env: { PENTESTCTL_TOKEN: "a", PENTESTCTL_ACCOUNT: "default" } }),
  ).toMatchObject(refused("PENTESTCTL_ACCOUNT and PENTESTCTL_TOKEN"));
});

test.each([
  ['{"version": 1, "accounts": {', "damaged"],
  ['{"version": 1, "accounts": {"a": {"base_url": 3}}}', "accounts.a.base_url"],
  ["", "it is empty"],
  ['{"version": 2, "profiles": []}', "newer"],
])("the config %s is named and not overwritten", async (content, words) => {
  const here = machine();
  const path = join(here.config, "config.json");
  mkdirSync(here.config);
  writeFileSync(path, content);
  for (const line of ["whoami", "login --base-url 127.0.0.1:1", "logout --local-only"]) {
    const { code, stderr } = await here.run(line);
    expect([code, stderr.includes(path), stderr.includes(words)]).toEqual([1, true, true]);
  }
  expect(readFileSync(path, "utf8")).toBe(content);
});

test("a config that was edited to another origin does not get the token", async () => {
  const world = await signedIn();
  const path = join(world.config, "config.json");
  writeFileSync(path, readFileSync(path, "utf8").replace(world.url, world.sandbox.url));
  expect(await world.run("whoami")).toMatchObject({
    code: 4,
    stderr: expect.stringContaining(`belongs to ${world.url}`),
  });
});
