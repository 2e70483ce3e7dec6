import { expect, test } from "vitest";
import { COMMAND_SCOPES } from "../../src/auth/command-scopes.ts";
import { ALL_SCOPES } from "../../src/sandbox/scopes.ts";
import { ALL_COMMANDS } from "../support/commands.ts";
import { recorder } from "../support/servers.ts";
import { machine, subscribe, until, withToken } from "../support/world.ts";

/** A use of each command that needs a scope, and one for each flag that adds a scope. */
const USES = [
  "tickets preview FINDING --provider jira",
  "tickets preview --all --provider jira",
  "tickets preview --finding-type dependency --provider jira",
  "tickets push --scan SCAN --provider jira --yes",
  "tickets push --finding-type dependency --provider jira --yes",
  "vulns list",
  "vulns list --finding-type dependency",
  "vulns get FINDING",
  "vulns update FINDING --status fixed",
  "scans list",
  "scans get SCAN",
  "scans sarif SCAN",
  "scans cancel RUNNING --yes",
  "scans wait SCAN",
  "scans wait RUNNING --fail-on critical --include-dependencies",
  "scans start --domain shop.acme.example",
  "scans start --repo acme/storefront --wait",
  "scans start --domain shop.acme.example --fail-on critical --include-dependencies",
  "assets list",
  "assets update acme/storefront --no-business-unit",
  "webhooks list",
  "webhooks get WEBHOOK",
  "webhooks deliveries WEBHOOK",
  "webhooks create --url https://a.example --events scan.failed",
  "webhooks update WEBHOOK --disable",
  "webhooks rotate WEBHOOK --yes",
  "webhooks delete WEBHOOK --yes",
  "webhooks test WEBHOOK",
  "webhooks test WEBHOOK --wait",
  "webhooks resend WEBHOOK DELIVERY",
  "webhooks resend WEBHOOK --failed --since 1d --yes",
  "tokens list",
  "tokens create --name new",
  "tokens revoke TOKEN --yes",
];

/** All the others. They run with a key that has no scope at all, or need a sign-in, or no platform. */
const NEED_NONE =
  /^(login|logout|whoami|doctor|completion|api|(accounts|workspaces|scopes|sandbox) .*|webhooks (secret|listen|verify|trigger|check|events))$/;

async function prepare(use) {
  const [world, receiver] = await Promise.all([withToken(), recorder()]);
  const webhook = await subscribe(world, receiver.url, "--events scan.failed");
  await world.ok(`webhooks test ${webhook.id}`);
  const [delivery] = world.acme.webhooks[0].meta.deliveries;
  await until(() => delivery.status === "sent");
  delivery.status = "failed";
  const names = {
    FINDING: world.id(1),
    SCAN: world.acme.scans[0].id,
    RUNNING: (await world.ok("scans start --domain shop.acme.example --json")).json.scan_id,
    WEBHOOK: webhook.id,
    DELIVERY: delivery.id,
    TOKEN: world.sandbox.tokens.service.id,
  };
  return Object.assign(world, { line: use.replace(/[A-Z]{4,}/g, (name) => names[name]) });
}

test("every command is either in the table and tried here, or needs no scope", async () => {
  const paths = ALL_COMMANDS.map(({ path }) => path).filter((path) => !NEED_NONE.test(path));
  expect(Object.keys(COMMAND_SCOPES).sort()).toEqual(paths.sort());
  expect(paths.filter((path) => !USES.some((use) => use.startsWith(path)))).toEqual([]);
});

test.each(USES)(
  "`%s` works with exactly its scopes; without each one, the printed fix makes it work",
  async (use) => {
    const { json: needed } = await machine().ok(["scopes", "needed", use, "--json"]);
    const exact = await prepare(use);
    await exact.ok(exact.line, { env: { PENTESTCTL_TOKEN: exact.sandbox.issue("service", needed) } });

    for (const missing of needed) {
      const world = await prepare(use);
      const env = {
        PENTESTCTL_TOKEN: world.sandbox.issue(
          "service",
          needed.filter((scope) => scope !== missing),
        ),
      };
      const { code, error } = await world.run(`${world.line} --json`, { env });
      expect([code, error.required_scope]).toEqual([5, missing]);
      const made = await world.follow({ fix: error.fix.match(/`(pentestctl tokens create .*?)`/)[1] });
      await world.ok(world.line, { env: { PENTESTCTL_TOKEN: made.stdout } });
    }
  },
);

test("a scan can be started by id with scans:write alone, and whoami needs no scope", async () => {
  const world = await withToken({
    scopes: (await machine().ok("scopes needed 'scans start' whoami --json")).json,
  });
  await world.ok(`scans start --domain ${world.acme.domains[0].id}`);
  await world.ok("whoami", { env: { PENTESTCTL_TOKEN: world.sandbox.issue("service", []) } });
});

test("`scopes needed` prints a scope a line, and tells of those that flags would add", async () => {
  const here = machine();
  expect(await here.ok("scopes needed 'tickets push' 'pentestctl scans wait'")).toMatchObject({
    stdout: "integrations:read\nscans:read\nvulnerabilities:read\nvulnerabilities:write\n",
    stderr: expect.stringContaining("also needs dependencies:read with --include-dependencies"),
  });
  expect(await here.run("scopes needed 'ticket push'")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('"tickets push"?'),
  });
});

test("`scopes list` explains all 46 scopes, and marks the two that are for admins", async () => {
  const { json } = await machine().ok("scopes list --json");
  expect([json.length, json.map(({ scope }) => scope).sort()]).toEqual([46, ALL_SCOPES.toSorted()]);
  expect(json.filter(({ admin_only }) => admin_only).map(({ scope }) => scope)).toEqual([
    "webhooks:write",
    "tokens:write",
  ]);
});
