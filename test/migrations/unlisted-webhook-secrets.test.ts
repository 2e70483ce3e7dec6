import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { restoreSignIns } from "../support/released-config.ts";
import { signedIn, subscribe } from "../support/world.ts";

test("logout erases the webhook secret that release 0.1.0 stored, and no other account's entry", async () => {
  const world = await signedIn();
  restoreSignIns(world, "0.1.0");
  expect((await world.ok("logout")).stderr).toContain("erased 1 webhook secret");
  const { entries } = JSON.parse(readFileSync(world.file("config/credentials.json"), "utf8"));
  expect(Object.keys(entries)).toEqual([expect.stringMatching(/^ci\//)]);
});

test.each([
  ["searches for what release 0.1.0 stored", true, 0, /erased 2 webhook secrets/],
  ["says what may remain where it cannot search", false, 2, /warning: .*may remain/],
])("logout %s", async (_, canList, left, words) => {
  const world = await signedIn();
  await subscribe(world);
  await subscribe(world, "https://b.example");
  const path = `${world.config}/config.json`;
  const config = JSON.parse(readFileSync(path, "utf8"));
  Object.assign(config.accounts.default, { webhook_secrets: undefined, lists_all_secrets: undefined });
  writeFileSync(path, JSON.stringify(config));
  // As on macOS, where listing asks for each secret.
  if (!canList) world.keychain.vault.keys = () => Promise.reject(new Error("denied"));
  expect([(await world.ok("logout")).stderr, world.keychain.entries.size]).toEqual([
    expect.stringMatching(words),
    left,
  ]);
});
