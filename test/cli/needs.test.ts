import { expect, test } from "vitest";
import { vitalScopesFor } from "../../src/cli/needs.ts";
import { readWords } from "../../src/cli/words.ts";
import { ALL_SCOPES } from "../../src/sandbox/access/scopes.ts";
import { TREE } from "../../src/tree.ts";
import { commandsOn, undeclared } from "../support/commands.ts";
import { refused } from "../support/refused.ts";
import { recorder } from "../support/servers.ts";
import { machine, subscribe, until, withToken, words } from "../support/world.ts";

/** Beyond the examples: a use of each flag that adds a scope. */
const USES = [
  "tickets preview FINDING --provider jira",
  "tickets preview 1 --provider jira",
  "tickets preview --all --provider jira",
  "tickets preview --finding-type dependency --provider jira",
  "tickets push --scan SCAN --provider jira --yes",
  "tickets push --finding-type dependency --provider jira --yes",
  "vulns list",
  "vulns list --finding-type dependency",
  "vulns get FINDING",
  "vulns update FINDING --status fixed",
  "vulns update 1 --status fixed",
  "vulns update FINDING --status snoozed --until 3d",
  "vulns update FINDING --status fixed --include-repeats --yes",
  "vulns update --repo acme/payments-api --status fixed --yes",
  "vulns list --scan latest",
  "vulns history FINDING",
  "vulns retest 2 --wait --yes",
  "vulns check --scan SCAN --domain shop.acme.example --fail-on critical --include-dependencies",
  "vulns check --sla low=99d --baseline SCAN",
  "vulns stats --include-dependencies",
  "tickets list FINDING --provider jira --include-repeats",
  "tickets preview FINDING --provider jira --skip-repeats",
  "tickets preview FINDING --provider jira --carry-triage",
  "tickets sync FIXED --provider jira --yes",
  "vulns list --current",
  "scans diff SCAN SCAN",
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
  "webhooks update RECEIVER --disable",
  "webhooks rotate WEBHOOK --yes",
  "webhooks delete WEBHOOK --yes",
  "webhooks test WEBHOOK",
  "webhooks test WEBHOOK --wait",
  "webhooks resend WEBHOOK DELIVERY",
  "webhooks resend WEBHOOK --failed --since 1d --yes",
  "webhooks resend WEBHOOK DELIVERY --wait",
  "webhooks resend --all --failed --since 1d --wait --yes",
  "webhooks rotate --all --secret-cmd 'cat; echo $PENTESTCTL_WEBHOOK_ID' --yes",
  "webhooks export",
  "tokens list",
  "tokens create --name new",
  "tokens create --name new --business-unit retail",
  "tokens revoke TOKEN --yes",
];

async function prepare(use) {
  const [world, receiver] = await Promise.all([withToken(), recorder()]);
  const webhook = await subscribe(world, receiver.url, "--events scan.failed");
  await world.ok(`webhooks test ${webhook.id}`);
  const [delivery] = world.acme.webhooks[0].meta.deliveries;
  await until(() => delivery.status === "sent");
  delivery.status = "failed";
  const names = {
    FINDING: world.id(1),
    FIXED: world.id(5),
    SCAN: world.acme.scans[0].id,
    RUNNING: (await world.ok("scans start --domain shop.acme.example --json")).json.scan_id,
    WEBHOOK: webhook.id,
    RECEIVER: receiver.url,
    DELIVERY: delivery.id,
    TOKEN: world.sandbox.tokens.service.id,
  };
  world.tap.requests.length = 0;
  return Object.assign(world, { line: use.replace(/\b[A-Z]{4,}\b/g, (name) => names[name]) });
}

test.each(USES)(
  "`%s` works with exactly its scopes; without each one, the printed fix makes it work",
  async (use) => {
    const exact = await prepare(use);
    const { json: needed } = await machine().ok(["scopes", "needed", exact.line, "--json"]);
    await exact.ok(exact.line, { env: { PENTESTCTL_TOKEN: exact.sandbox.issue("service", needed) } });
    expect(undeclared(exact.tap.requests, commandsOn(`pentestctl ${use}`))).toEqual([]);

    // The other scopes are needed only on some workspaces, which the tests of each command have.
    const { node, typed } = await readWords(words(exact.line), TREE);
    for (const missing of vitalScopesFor(node, typed)) {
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
    stderr: expect.stringContaining("also needs dependencies:read for a gate on repositories"),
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

test.each([
  [
    "pentestctl webhooks list --jq '.[] | .id' 2>&1 | xargs -n1 pentestctl webhooks test >log",
    "webhooks:read webhooks:write",
  ],
  ["CI=1 npx pentestctl --json assets list && ./deploy.sh # not tokens list", "assets:read"],
  ['pentestctl scans wait "$(pentestctl schedules list)" \\\n  --timeout 1m', "scans:read schedules:read"],
  ["assets list\npentestctl schedules list", "assets:read schedules:read"],
  ["scans start --domain dom_1a2b3c4d", "scans:write"],
  ['scans start --domain "$DOMAIN"', "assets:read scans:write"],
  ["scans start --domain DOMAIN", "assets:read scans:write"],
  ["scans start --domain <name>", "assets:read scans:write"],
  ["Scans Wait --fail-on --include-dependencies", "dependencies:read scans:read vulnerabilities:read"],
  ["assets list; npx -y pentestctl@latest schedules list", "assets:read schedules:read"],
  [`assets list; sh -ec "pentestctl.cmd schedules list"`, "assets:read schedules:read"],
  [
    "# it's a list\nvulns list --search a#b --jq '.[]\n  | .id' --finding-type dependency",
    "dependencies:read vulnerabilities:read",
  ],
  ["tokens create --name pentestctl", "tokens:write"],
  ["SCANS START --fail-on ...", "dependencies:read scans:read scans:write vulnerabilities:read"],
  ["scans start --domain dom_1a2b3c4d --fail-on high", "scans:read scans:write vulnerabilities:read"],
  ["scans wait --fail-on high --no-include-dependencies", "scans:read vulnerabilities:read"],
  ["vulns check --repo a/b --sla high=1d", "assets:read dependencies:read scans:read vulnerabilities:read"],
  ["scans start --focus 'try --fail-on high'", "scans:write"],
  ["vulns list -L 3 --finding-type=Dependency", "dependencies:read vulnerabilities:read"],
  ["tickets preview - < ids.txt", "integrations:read vulnerabilities:read"],
  ["tickets push 1 --dry-run", "integrations:read scans:read vulnerabilities:read"],
])("`scopes needed` reads %j as a shell and the command would", async (line, scopes) => {
  expect((await machine().ok(["scopes", "needed", line, "--json"])).json.join(" ")).toBe(scopes);
});

test.each([
  ["scans wait --fail-onn high", "did you mean --fail-on?"],
  ["vulns list --finding-type dependancy", "did you mean dependency?"],
  ["assets list | pentestctl tikets push", "is not a command"],
  ["ls | wc", "is not a command"],
])("`scopes needed` refuses %j, and does not print too little", async (line, cause) => {
  expect(await machine().run(["scopes", "needed", line])).toMatchObject({ ...refused(cause), stdout: "" });
});
