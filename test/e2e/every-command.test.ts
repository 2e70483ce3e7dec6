import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { operationsOf } from "../../src/cli/needs.ts";
import { ALL_COMMANDS, commandsOn, patternOf, undeclared } from "../support/commands.ts";
import { runQuickly, runToItsEnd, stage } from "../support/examples.ts";
import { logEvent, writesOf } from "../support/webhooks.ts";
import { everythingIn } from "../support/world.ts";

// Runs every example of every command, and holds what it did to the command's declaration.

const EXAMPLES = ALL_COMMANDS.flatMap(({ command }) => command.examples);
/** These always go through a shell and the built program, so that every command has run from the bundle. */
const FIRST = new Set(ALL_COMMANDS.map(({ command }) => command.examples[0]));
/** What only a stored sign-in can do. */
const NEEDS_SIGN_IN =
  /pentestctl (login|logout|workspaces use|scopes (set|add|remove)|webhooks secret)|(?<!--poll) --webhook /;

/** A token that is made from what `scopes needed` prints for the line. */
async function leastToken(world, commands) {
  const { admin } = world.sandbox.tokens;
  if (commands.some(({ command }) => command.anyRoute)) return admin.meta.secret;
  const { stdout: scopes } = await world.ok(["scopes", "needed", world.line]);
  if (world.line.includes("workspaces create"))
    return world.sandbox.issue("personal", scopes.trim().split(","));
  if (!scopes) return !NEEDS_SIGN_IN.test(world.line) && world.sandbox.issue("personal", []);
  const create = ["tokens", "create", "--name", "least", "--type", "service", "--scopes", scopes];
  return (await world.ok(create, { env: { PENTESTCTL_TOKEN: admin.meta.secret } })).stdout;
}

test.each(ALL_COMMANDS)("`$path` has an example of its own", ({ path, command }) => {
  expect(command.examples.map((example) => commandsOn(example).at(-1).path)).toContain(path);
});

/** Those that need no scope, and that otherwise run with a token. */
const FOR_EITHER = EXAMPLES.filter(
  (example) =>
    !NEEDS_SIGN_IN.test(example) &&
    !example.includes("--poll") &&
    commandsOn(example).every(({ command }) => command.scopes.length === 0 && !command.anyRoute),
);

/** Runs once, for whichever test asks first, and gives the requests that it sent. */
function scenario(name, line, tokenFor = leastToken, usualExit = 0) {
  let requests = null;
  return { name, run: () => (requests ??= holdToDeclaration(line, tokenFor, usualExit)) };
}

const SCENARIOS = [
  ...EXAMPLES.map((example) => scenario(example, example)),
  ...FOR_EITHER.map((example) => scenario(`as a sign-in: ${example}`, example, () => undefined)),
  // No example leads to the requests of these.
  ...[
    "pentestctl integrations connect gitlab --secret-file provider.token",
    "pentestctl integrations connect bitbucket --secret-file provider.token --check",
  ].map((line) => scenario(line, line)),
  scenario(
    "a resend of a delivery that failed",
    "pentestctl webhooks resend wh_af9e3081 --failed --since 1d --yes",
    (world, commands) => {
      logEvent(world, world.acme.webhooks[0], { status: "failed" });
      return leastToken(world, commands);
    },
  ),
  scenario(
    "an upload whose scan is refused",
    "pentestctl scans start --source . --yes",
    (world, commands) => {
      world.acme.credits = 0;
      return leastToken(world, commands);
    },
    5,
  ),
];

for (const { name, run } of SCENARIOS) test(name, run);

// Run alone, this plays every scenario itself, which takes minutes.
test("between them, the scenarios send every request that is declared", { timeout: 1_200_000 }, async () => {
  const sent = [];
  for (const { run } of SCENARIOS) sent.push(...(await run()));
  const declared = new Set(ALL_COMMANDS.flatMap(({ command }) => operationsOf(command, ALL_COMMANDS)));
  const isSent = (operation) => sent.some((line) => patternOf(operation).test(line));
  expect([...declared].filter((operation) => !isSent(operation))).toEqual([]);
});

/** All but the caches, which a command that only reads may add to. */
function storedIn({ config }) {
  rmSync(join(config, "cache"), { recursive: true, force: true });
  return everythingIn(config);
}

/** Without a token, it runs as a sign-in that has only the platform's minimum. */
async function holdToDeclaration(example, tokenFor, usualExit) {
  const world = await stage(example);
  const commands = commandsOn(world.line);
  const declarations = commands.map(({ command }) => command);
  const token = await tokenFor(world, commands);
  const stored = storedIn(world);
  world.tap.requests.length = 0;

  const run = FIRST.has(example) ? runToItsEnd : runQuickly;
  const { code, stderr, wasStopped } = await run(world, token ? { PENTESTCTL_TOKEN: token } : {});
  // The samples have findings that fail a gate.
  const expected = example.includes("--fail-on") && !example.includes("scopes needed") ? 3 : usualExit;
  expect(wasStopped ? [0, 130] : [expected], stderr).toContain(code);
  expect(undeclared(world.tap.requests, commands)).toEqual([]);
  if (declarations.every(({ effect }) => effect === "read" || effect === "local")) {
    expect(writesOf(world)).toEqual([]);
  }
  if (declarations.every(({ effect }) => effect === "read")) expect(storedIn(world)).toBe(stored);
  return world.tap.requests.map(({ line }) => line);
}
