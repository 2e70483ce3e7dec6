import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { commandsOn, undeclared } from "../support/commands.ts";
import { runQuickly, stage } from "../support/examples.ts";
import { BIN, everythingIn } from "../support/world.ts";

// Walks `schema`, and runs every example in read-only mode, as a sign-in that has every scope.

const SCHEMA = JSON.parse(execFileSync(process.execPath, [BIN, "schema"], { maxBuffer: 2 ** 26 }));
const EXAMPLES = SCHEMA.flatMap(({ name, effect, examples }) =>
  examples.map((example) => ({ name, effect, example })),
);

const EXCEPTIONS = {
  login: /^(POST \/cli\/login|(PATCH|DELETE) \/cli\/session)/,
  logout: /^DELETE \/cli\/session/,
};
const PRINTS_OR_POSTS =
  /accounts token|webhooks (secret|trigger|check|replay)|--forward-to|--full|scans traffic|test-users inbox|connectors install|registries webhook/;
/** These commands show some settings, and change them only if a flag says so. */
const SHOWS_SETTINGS = /(settings( jira)?|notifications|auto-topup|discovery schedule|policy --repo \S+)$/;

test.each(EXAMPLES)("$example", async ({ name, effect, example }) => {
  const world = await stage(example);
  const secrets = everythingIn(world.config).match(/(sbx|whsec)_\w+/g);
  world.tap.requests.length = 0;

  const env = { PENTESTCTL_READ_ONLY: "1", PENTESTCTL_ACCOUNT: "acme" };
  const { code, stdout, stderr, wasStopped } = await runQuickly(world, env);
  const writes = world.tap.seen(/^(?!GET |HEAD )/).map(({ line }) => line);
  expect(writes.filter((line) => !EXCEPTIONS[name]?.test(line))).toEqual([]);
  expect([world.hook.got, world.receiver.lines("delivery"), world.receiver.lines("rejected")]).toEqual([
    [],
    [],
    [],
  ]);
  expect(secrets.filter((secret) => (stdout + stderr).includes(secret))).toEqual([]);
  expect(undeclared(world.tap.requests, commandsOn(world.line))).toEqual([]);

  const onlyReads =
    /^(read|local)$/.test(effect) ||
    name in EXCEPTIONS ||
    SHOWS_SETTINGS.test(example) ||
    (/^(mcp|triage|vulns fix)$/.test(name) && !example.includes("retest")) ||
    ((effect !== "spend" || example.startsWith("pentestctl apply")) &&
      /--dry-run|--paginate|-X GET/.test(example));
  if (!onlyReads || PRINTS_OR_POSTS.test(example)) {
    expect([code, stderr]).toEqual([5, expect.stringContaining("read-only mode is on")]);
  } else {
    expect(wasStopped ? [0, 130] : [0, 3], stderr).toContain(code);
  }
});
