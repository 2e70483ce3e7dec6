import { describe, expect, test } from "vitest";
import { endpointOf } from "../../src/api/operations.ts";
import { ALL_COMMANDS, commandsOn } from "../support/commands.ts";
import { BAD_GATEWAY, rewrite } from "../support/servers.ts";
import { signedIn, until, withToken } from "../support/world.ts";

// Nothing is bought or created twice. A new command that spends, or sends a POST, must be in one of these tables.

const SHOP = "--domain shop.acme.example";
const SCHEDULE = `schedules create --cron '0 4 * * *' --timezone UTC ${SHOP} --yes`;
const SCANS = "scans list --include-retests";

/** The command line, one that lists what it makes, and the read that guards it, unless the platform or a key does. */
const ONCE = [
  [`scans start ${SHOP} --idempotency-key k`, SCANS],
  ["scans rerun scan_c104e751 --idempotency-key k --yes", "scans list"],
  ["scans retest scan_c104e751 --yes", SCANS, /retests/],
  ["vulns retest 1 --yes", SCANS, /retests/],
  ["vulns fix-pr 1 --yes", /create-fix-pr/, /vulnerabilities\/vuln/],
  ["tickets push 1 --provider jira --yes", "tickets list --all --provider jira", /preview/],
  ["reviews start --repo acme/storefront --pr 77 --yes", "reviews list", /pr-reviews/],
  [SCHEDULE, "schedules list", /schedules/],
  [`${SCHEDULE} --name Nightly`, "schedules list", /schedules/],
  [`${SCHEDULE} --idempotency-key k`, "schedules list", /schedules/],
  ["schedules run 'Weekly shop pentest' --yes", "scans list", /scans/],
  ["supply-chain scan --repo acme/storefront --yes", SCANS, /summary/],
  ["containers scan image_1", "containers scans image_1"],
  ["discovery start", "discovery list"],
  ["discovery import found_1", "domains list"],
  ["chat start 'Is the reset safe?' --yes", "chat list", /chat/],
  ["chat send chat_1 'Try the admin site' --yes", /chat_1\/message$/, /messages/],
  ["chat file-finding chat_1 chatvuln_1", "vulns list"],
  [
    `test-users add Admin ${SHOP} --username a@acme.example --secret-file -`,
    `test-users list ${SHOP}`,
    /test-users/,
  ],
  ["connectors create Datacenter", "connectors list", /connectors/],
  ["knowledge add Payments --content Cards", "knowledge list", /knowledge/],
  ["knowledge policies set no-writes Never", "knowledge policies list"],
  ["domains add pay.acme.example", "domains list"],
  ["repos add acme/mobile --provider github", "repos list"],
  ["members invite kim@acme.example", "invitations list"],
  ["workspaces create Initech", "workspaces list", /workspaces/],
  ["tokens create --name deploy", "tokens list", /tokens/],
  ["webhooks create --url https://hooks.example.com/a --events '*'", "webhooks list", /webhooks/],
  ["webhooks apply FILE --yes", "webhooks list", /webhooks/],
  ["apply FILE --yes", "webhooks list", /webhooks/],
];

/** Why a second run is no double. */
const REPEATABLE = {
  "It tries something out, or asks for a state": [
    "scans report",
    "scans upload-sarif",
    "schedules resume",
    "billing auto-topup",
    "domains verify",
    "test-users verify",
    "connectors test-users verify",
    "containers registries verify",
    "integrations connect",
    "chat wake",
    "chat credentials add",
    "tickets sync",
    "login",
    "workspaces use",
    "scans cancel",
  ],
  "Each run asks for one more of something that is free": [
    "scans message",
    "vulns share",
    "chat share",
    "test-users new-inbox",
    "integrations test-ticket",
    "webhooks test",
    "billing checkout",
    "billing portal",
  ],
  "Its own tests hold it to one": ["webhooks resend", "tokens rotate", "vulns fix", "mcp", "triage"],
};

test("every command that spends or posts is in a table", () => {
  const posts = ({ effect, operations }) =>
    effect === "spend" || operations.some((one) => endpointOf(one).startsWith("POST"));
  const named = [
    ...ONCE.map(([line]) => commandsOn(`pentestctl ${line}`)[0].path),
    ...Object.values(REPEATABLE).flat(),
  ];
  expect(new Set(ALL_COMMANDS.filter(({ command }) => posts(command)).map(({ path }) => path))).toEqual(
    new Set(named),
  );
});

describe.each(ONCE)("`%s` makes one", (line, listed, guard) => {
  async function prepare() {
    const world = await (line.startsWith("workspaces") ? signedIn : withToken)();
    const file = world.file(
      "hooks.yaml",
      "webhooks: [{url: https://hooks.example.com/a, events: [scan.failed]}]",
    );
    const count = async () =>
      listed instanceof RegExp
        ? world.tap.seen(listed).length
        : (await world.ok(`${listed} --json`)).json.length;
    const before = await count();
    world.again = () =>
      world.run(line.replace("FILE", `${file} --secret-dir ${world.folder}`), { stdin: "a password" });
    world.made = async () => (await count()) - before;
    return world;
  }

  test("when it is run twice", async () => {
    const world = await prepare();
    const first = await world.again();
    expect(first.code, first.stderr).toBe(0);
    await world.again();
    expect(await world.made()).toBe(1);
  });

  test("when two run at once", async () => {
    const world = await prepare();
    const runs = await Promise.all([world.again(), world.again()]);
    expect(runs.map(({ code }) => code)).toContain(0);
    expect(await world.made()).toBe(1);
  });

  test("when the second cannot read", async () => {
    const world = await prepare();
    await world.again();
    // Time stands still, so that what was started is still under way.
    world.clock.sleep = async () => {};
    for (const answer of [BAD_GATEWAY, { body: "<html>Sign in</html>" }, { json: { success: false } }]) {
      world.tap.on(new RegExp(`^GET .*${guard?.source ?? ""}`), answer);
      const { code } = await world.again();
      if (guard) expect([1, 7]).toContain(code);
    }
    world.tap.rules.length = 0;
    expect(await world.made()).toBe(1);
  });
});

test("a guard needs its read scope, and one 503 is tried again", async () => {
  const world = await withToken();
  const env = { PENTESTCTL_TOKEN: world.sandbox.issue("service", ["schedules:write", "assets:read"]) };
  expect((await world.run(SCHEDULE, { env })).code).toBe(5);
  for (const exit of [0, 2]) {
    world.tap.on(/^GET \/schedules/, { status: 503, json: {} }, 1);
    expect((await world.run(SCHEDULE)).code).toBe(exit);
  }
  expect(world.tap.seen(/^POST/)).toHaveLength(1);
});

test("a new key does not double a schedule, and succeeds only for the same options", async () => {
  const world = await withToken();
  const { json } = await world.ok(`${SCHEDULE} --name Nightly --tier lite --idempotency-key a --json`);
  const again = `${SCHEDULE} --name Nightly --idempotency-key b --json`;
  expect((await world.ok(`${again} --tier lite`)).json).toMatchObject({
    schedule_id: json.schedule_id,
    replayed: true,
  });
  expect((await world.run(`${again} --tier ultra`)).code).toBe(2);
  expect((await world.run(`${again} --tier lite --run-now`)).error.code).toBe("scan_not_started");
  expect(world.tap.seen(/^POST/)).toHaveLength(1);
});

test("a finding whose scan is gone gets no second retest", async () => {
  const world = await withToken();
  world.tap.on(/retests/, { status: 404, json: { detail: "Scan not found" } });
  for (const outcome of ["started", "running"])
    expect((await world.ok("vulns retest 1 --yes --json")).json).toMatchObject([{ outcome }]);
});

test("without a key, a person is asked before a second scan of the same targets", async () => {
  const world = await withToken();
  await world.ok(`scans start ${SHOP}`);
  const run = world.start(`scans start ${SHOP}`, { terminal: 100, keys: true });
  await run.answer("is under way. Buy another?", "n\r");
  expect((await run.done).code).toBe(1);
  expect(world.tap.seen(/^POST/)).toHaveLength(1);
});

test("a person is asked before a rerun beside a scan of the same targets", async () => {
  const world = await withToken();
  await world.ok("scans rerun scan_c104e751 --yes");
  const run = world.start("scans rerun scan_c104e751", { terminal: 100, keys: true, env: { TERM: "dumb" } });
  await run.answer("again? This spends credits.", "y\n");
  await run.answer("is under way. Buy another?", "n\n");
  expect((await run.done).code).toBe(1);
  expect(world.tap.seen(/^POST/)).toHaveLength(1);
});

test("a rerun at a terminal needs no scope but scans:write", async () => {
  const world = await withToken({ scopes: ["scans:write"] });
  const run = world.start("scans rerun scan_c104e751", { terminal: 100, keys: true });
  await run.answer("again? This spends credits.", "y\r");
  expect((await run.done).code).toBe(0);
  expect(world.tap.seen(/^POST/)).toHaveLength(1);
});

test("a gate shares a review with a run beside it, and never one that may be of an earlier commit", async () => {
  const world = await withToken();
  world.tap.on(/^GET \/pr-reviews\/\w+$/, ({ line }) => ({
    json: { id: line.split("/").at(-1), status: "posted", findings: [] },
  }));
  const gate = () =>
    world.ok("reviews start --repo acme/storefront --pr 77 --fail-on high --yes --jq .review.id");
  const [first, second] = await Promise.all([gate(), gate()]);
  expect(second.stdout).toBe(first.stdout);
  expect((await gate()).stdout).not.toBe(first.stdout);
});

test("a status that is not known as an end holds a second purchase back", async () => {
  const world = await withToken();
  world.tap.on(
    /^GET \/scans\?/,
    rewrite(({ items }) => void Object.assign(items[0], { status: "queued" })),
  );
  for (const exit of [0, 1])
    expect((await world.run("schedules run 'Weekly shop pentest' --yes")).code).toBe(exit);
});

test("the same words may go to another domain, or stop an agent, and a question holds up no other run", async () => {
  const world = await withToken();
  const asking = world.start("chat start Hello", { terminal: 100, keys: true });
  await until(() => asking.stderr.includes("Start a chat?"));
  for (const domain of ["shop", "admin"])
    await world.ok(`chat start Hello --domain ${domain}.acme.example --yes`);
  for (const flags of ["", "--stop"]) await world.ok(`chat send chat_1 Continue --yes ${flags}`);
  expect(world.tap.seen(/^POST/)).toHaveLength(4);
});

test("a schedule is the same in another spelling of its times", async () => {
  const world = await withToken();
  const create = async (cron, zone) =>
    (await world.run(`schedules create --cron '${cron}' --timezone ${zone} ${SHOP} --yes`)).code;
  const codes = [
    await create("0 2 * * 1", "UTC"),
    await create("0 02 * * MON", "Etc/UTC"),
    await create("0 2 * * 2", "UTC"),
  ];
  expect(codes).toEqual([0, 2, 0]);
});
