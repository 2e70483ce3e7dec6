import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { scopesOf } from "../../src/api/operations.ts";
import { operationsOf, scopesFor } from "../../src/cli/needs.ts";
import { ALL_COMMANDS } from "../support/commands.ts";
import { refused } from "../support/refused.ts";
import { actThenDrop, BAD_GATEWAY, rewrite } from "../support/servers.ts";
import { machine, signedIn, withToken } from "../support/world.ts";

// What every command that is declared as a request gets from the helper.

const WRITES = /^(?!GET)/;

test("a command that names its scopes has that of its main request among them", () => {
  const declared = new Set(ALL_COMMANDS.flatMap(({ command }) => operationsOf(command, ALL_COMMANDS)));
  expect(declared.size).toBeGreaterThanOrEqual(165);
  const lacking = ALL_COMMANDS.filter(({ command }) => {
    const [scope] = scopesOf(...command.operations.slice(0, 1));
    return scope && command.scopes.length > 0 && !scopesFor(command, {}).includes(scope);
  });
  expect(lacking.map(({ path }) => path)).toEqual([]);
});

test("`api routes` names each route's scope and command", async () => {
  const here = machine();
  expect((await here.ok("api routes trigger")).stdout).toBe(
    "POST\t/schedules/{scheduleId}/trigger\tschedules:write\tschedules run\n",
  );
  expect((await here.ok("api routes /terminal --json")).json).toMatchObject([
    { command: null, is_scope_assumed: true },
  ]);
});

test("`api` sends headers, prints the head of an answer or a refusal, and keeps its own headers", async () => {
  const world = await withToken();
  const { stdout } = await world.ok(["api", "license", "-i", "-H", "X-Trace: a", "-H", "x-trace:b"]);
  expect(stdout).toMatch(/^HTTP\/1.1 200 OK\n(.+\n)*content-type: application\/json.*\n(.+\n)*\n\{/);
  expect(world.tap.requests[0].headers["x-trace"]).toBe("a, b");
  expect(await world.run("api nothing -i")).toMatchObject({
    code: 6,
    stdout: expect.stringMatching(/^HTTP\/1.1 404/),
  });
  expect(await world.run(["api", "scans", "-H", "Authorization: x"])).toMatchObject(
    refused("pentestctl's own"),
  );
  expect(await world.run(["api", "scans", "-H", "a: b\r\nc: d"])).toMatchObject(refused("on one line"));
});

test.each([
  ["domains update shop.acme.example --tags a", 0],
  ["schedules update 'Weekly shop pentest' --cron '0 3 * * 6'", 0],
  ["schedules pause 'Weekly shop pentest'", 0],
  ["knowledge add T --content c", 0],
  ["knowledge policies set k v", 0],
  ["members invite kim@acme.example", 0],
  ["members remove lee@acme.example --yes", 0],
  ["reviews settings --approve-clean on --target-branches main,dev", 0],
  ["org rename New", 0],
  ["scans delete scan_c104e751 --yes", 0],
  ["scans retest scan_c104e751 --yes", 0],
  ["vulns fix-pr 1 --yes", 0],
  ["integrations disconnect github --yes", 0],
  ["chat send chat_1 hi --yes", 8],
  ["vulns share 1 --yes", 8],
  ["integrations test-ticket jira --yes", 8],
  ["supply-chain scan --all --yes", 8],
  ["connectors create DC --json", 8],
])("`%s` is sent once: %i if it was made and its answer lost, and 8 if it was not", async (line, exit) => {
  const world = await withToken();
  world.tap.on(WRITES, BAD_GATEWAY, 1);
  const unsure = await world.run(line);
  expect([unsure.code, unsure.stderr]).toEqual([8, expect.stringMatching(/fix/)]);
  world.tap.on(WRITES, actThenDrop, 1);
  const { code, stderr } = await world.run(line);
  expect([code, world.tap.seen(WRITES).length], stderr).toEqual([exit, 2]);
});

test.each([
  ["repos update acme/storefront --reviews off", { pr_review_enabled: true }],
  ["schedules resume 'Monthly payments review' --yes", { isPaused: true }],
  ["schedules update 'Weekly shop pentest' --cron '0 3 * * 6'", { cron: "0 2 * * 1" }],
  ["supply-chain policy --repo acme/storefront --mode block", { policy: { mode: "monitor" } }],
  ["repos add acme/new", { id: null, repositories: [] }],
  ["members update lee@acme.example --business-unit retail", { scopes: [] }],
  ["members invite kim@acme.example --business-unit retail", { scopes: [] }],
])("`%s` fails if the answer has %j", async (line, kept) => {
  const world = await withToken();
  world.tap.on(WRITES, { json: { id: "x", ...kept } });
  const { code, error } = await world.run(`${line} --json`);
  expect([code, error.code]).toEqual([1, "not_applied"]);
});

test.each([
  ["audit list", { plan: "pro" }, 5, "needs the Enterprise plan"],
  ["schedules list", { plan: "free" }, 5, "needs the Pro or Enterprise plan"],
  ["logs list", { quirks: ["hosted"] }, 6, "needs a self-hosted install"],
  ["billing credits", { quirks: ["self-hosted"] }, 6, "needs the hosted platform"],
  ["org rename New", { role: "analyst" }, 5, "needs an admin"],
])("`%s` with %j says what it needs", async (line, options, code, words) => {
  expect(await (await signedIn(options)).run(line)).toMatchObject({
    code,
    stderr: expect.stringContaining(words),
  });
});

test("settings are read with the read scope, and a change names the write scope before it is sent", async () => {
  const world = await signedIn({ login: "--scopes pr_reviews:read --ceiling full" });
  await world.ok("reviews settings --read-only");
  const denied = await world.run("reviews settings --block off");
  expect([denied.code, denied.fix, world.tap.seen(/^PATCH \/pr/)]).toEqual([
    5,
    "pentestctl scopes add pr_reviews:write",
    [],
  ]);
  await world.follow(denied);
  await world.ok("reviews settings --block off");
  expect((await world.ok("reviews settings --json")).json.block_on_findings).toBe(false);
});

test.each([
  ["domains update shop.acme.example", "nothing to change"],
  ["supply-chain scan --all --repo acme/storefront --yes", "do not go together"],
  ["supply-chain summary --job j", "--job needs --repo"],
  ["integrations connect github --instance-url https://a.example", "is not for github"],
  ["integrations settings jira --scan-started on", "are not for jira"],
  ["members invite 'a@b.example, c@d.example'", "not one e-mail address"],
  ["test-users update Shopper --domain shop.acme.example --mfa-email a@b.example", "needs --mfa"],
  ["scans start --repo acme/storefront --test-user Shopper", "needs --domain or --connector"],
  ["domains add https://a.example/login?t=1", "without a path"],
  ["audit export --output audit.json", "would hold csv"],
  ["test-users add Shopper --domain shop.acme.example --username a --no-password", "exists already"],
  [
    "schedules create --name 'Weekly shop pentest' --cron '0 2 * * 1' --timezone UTC --domain shop.acme.example --yes",
    "exists already",
  ],
  ["analytics overview --to 1d", "--to needs --from"],
  ["audit list --from 1d --to 5d", "later than --to"],
  ["knowledge repos get ../tokens", "is not an id"],
])("`%s` is refused before any write", async (line, message) => {
  const world = await withToken();
  expect(await world.run(line)).toMatchObject(refused(message));
  expect(world.tap.seen(WRITES)).toEqual([]);
});

test("--input adds fields, and never overrides a flag in silence", async () => {
  const world = await withToken();
  const line = "scans start --domain shop.acme.example --focus a --input -";
  await world.ok(line, { stdin: '\uFEFF{"headers": [{"name": "X-Test", "value": "1"}]}' });
  expect(world.tap.seen(WRITES)[0].json()).toMatchObject({ focus: "a", headers: [{ name: "X-Test" }] });
  for (const stdin of ['{"focus": "b"}', '{"domain_ids": []}'])
    expect(await world.run(line, { stdin })).toMatchObject(refused("is given twice"));
  expect(await world.run(line, { stdin: "[1]" })).toMatchObject(refused("must be a JSON object"));
});

test("a connector's key goes only where it was asked to, and is rescued if that fails", async () => {
  const world = await withToken();
  const answer = {
    json: { connector: { id: "n_1", name: "DC" }, docker: "run KEY1\n", k8s: { manifest: "KEY2" } },
  };
  world.tap.on(/connectors(\/n_1.*)?$/, (request) =>
    request.line === "GET /connectors" ? undefined : answer,
  );
  const saved = await world.ok(`connectors create DC --secret-file ${world.file("k")} --json`);
  expect(readFileSync(world.file("k"), "utf8")).toMatch(/KEY1[\s\S]*KEY2/);
  expect(saved.stdout + saved.stderr + (await world.ok("connectors get n_1 --json")).stdout).not.toContain(
    "KEY",
  );
  expect((await world.ok("connectors create DC --json")).json.secret).toMatch(/KEY1[\s\S]*KEY2/);
  expect(await world.run("connectors create DC", { env: { CI: "1" } })).toMatchObject(
    refused("printed into the log"),
  );
  const lost = await world.run("connectors create DC", { stdoutFails: "EPIPE" });
  expect(readFileSync(lost.stderr.match(/\S*recovered-\S*\.secret/)[0], "utf8")).toContain("KEY1");
});

test("a link is printed only if it is a web address, and a token that is refused is exit 3", async () => {
  const world = await withToken();
  world.tap.on(/portal/, { json: { portal_url: "file:///etc/passwd" } });
  expect(await world.run("billing portal", { terminal: 80 })).toMatchObject({ code: 1, stdout: "" });
  expect(world.opened).toEqual([]);
  world.tap.on(/validate/, { json: { valid: false } });
  expect(
    (await world.run("integrations connect gitlab --check --secret-file -", { stdin: "glpat-1" })).code,
  ).toBe(3);
});

test("a chat takes files as a form", async () => {
  const world = await withToken();
  const { id } = (
    await world.ok(
      `chat start Look --file ${world.file("spec.txt", "the spec")} --domain shop.acme.example --yes --json`,
    )
  ).json;
  expect((await world.ok(`chat download ${id} --path spec.txt`)).stdout).toBe("the spec");
});

test("remote text in an answer of unknown shape is inert, in its keys too", async () => {
  const world = await withToken();
  const evil = "\u001b[2J\n::error::x";
  world.tap.on(/license/, { json: { [evil]: evil, list: [{ [evil]: evil, inner: [{ a: evil }] }] } });
  for (const flags of ["", "--format markdown", "--format csv"]) {
    const { stdout } = await world.ok(`license ${flags}`);
    expect([stdout.includes("\u001b"), /^\s*::/m.test(stdout)]).toEqual([false, false]);
  }
});

test("--bulk files each ticket once, makes a group once, and takes no yes for a ticket", async () => {
  const world = await withToken({ findings: 130 });
  const { json } = await world.ok("tickets push --all --provider jira --bulk --yes --json");
  expect([
    json.filter(({ outcome }) => outcome === "created").length,
    world.acme.tickets.size,
    world.acme.groups.length,
  ]).toEqual([130, 130, 2]);
  expect([...world.acme.tickets.values()].some(({ updates }) => updates > 0)).toBe(false);
  world.acme.groupsByPentest = false;
  world.tap.requests.length = 0;
  await world.ok("tickets push --min-severity medium --provider linear --bulk --yes");
  expect(world.tap.seen(WRITES)[0].json().vulnerability_ids.length).toBe(100);

  world.tap.on(/bulk-push/, { json: {} });
  expect((await world.run("tickets push 9 --provider linear --bulk --yes")).code).toBe(8);
});

test("a profile of one's own keeps its meaning where a built-in one came later", async () => {
  const world = await signedIn();
  await world.ok("config set profiles.reviews audit:read");
  const { scopes } = (await world.ok("tokens create --name a --scope-profile reviews --json")).json;
  expect(scopes).toEqual(["audit:read"]);
});

test.each([
  "scans start --domain shop.acme.example --input -",
  "chat credentials add chat_1 --secret-file -",
])("`%s` shows no login of its input that a refusal repeats", async (line) => {
  const world = await withToken();
  world.tap.on(WRITES, ({ body }) => ({ status: 422, json: { detail: `Bad: ${body}` } }));
  const stdin = JSON.stringify({
    credentials: [{ password: 'MARK"ER1' }],
    headers: [{ name: "a", value: "MARKER2" }],
  });
  expect((await world.run(line, { stdin })).stderr).toMatch(/^(?![\s\S]*MARK)[\s\S]*Bad: /);
});

test.each(["vulns evidence 1", "scans work scan_c104e751 --agent agent_root"])(
  "`%s` shows a text of unknown meaning only with --full",
  async (line) => {
    const world = await withToken();
    const row = {
      id: "x1",
      request: "MARKER",
      input: ["MARKER"],
      url: "https://u:MARKER@a.example/p?t=MARKER",
    };
    world.tap.on(/exchanges|work\//, { json: { data: { rows: [row] } } });
    expect((await world.ok(`${line} --json`)).stdout).toMatch(
      /^(?![\s\S]*MARKER)[\s\S]*x1[\s\S]*a\.example\/p/,
    );
    expect((await world.ok(`${line} --full`)).stdout).toContain("MARKER");
  },
);

test("a remark is not saved as a connector's key, and a network's test user is found by its label", async () => {
  const world = await withToken();
  await world.ok("scans start --internal-target 10.0.0.1 --connector 'Office VPN' --test-user Operator");
  expect(world.tap.seen(WRITES)[0].json()).toMatchObject({
    engagement_type: "internal_infra",
    test_user_ids: [expect.stringMatching(/^tuser_/)],
  });
  world.tap.on(
    WRITES,
    rewrite(({ id = "n_1" }) => ({ connector: { id }, message: "Created" })),
  );
  const result = await world.run(`connectors create DC --secret-file ${world.file("k")}`);
  expect(result).toMatchObject({ code: 8, fix: expect.stringContaining("connectors install") });
});

test("a remote of another provider, or a colleague's address, is not taken or suggested for a record", async () => {
  const world = await withToken();
  expect((await world.run("repos remove git@gitlab.example:acme/storefront.git --yes")).code).toBe(6);
  expect((await world.run("members remove kim@acme.example --yes")).stderr).not.toContain("did you mean");
  expect((await world.run("members remove lea@acme.example --yes")).stderr).toContain("did you mean lee@");
  expect(world.tap.seen(WRITES)).toEqual([]);
  await world.ok("repos remove https://github.com/acme/storefront --yes");
});

test("a repository whose dependencies were never scanned does not look clean", async () => {
  const world = await withToken();
  await world.ok("repos add acme/new");
  expect(await world.run("supply-chain findings --repo acme/new --json")).toMatchObject({
    code: 6,
    stdout: "",
  });
});

test("typing in a picker finds a record by its name", async () => {
  const picking = (await withToken()).start("domains verify --json", { terminal: 100, keys: true });
  await picking.answer("Which domain?", "adm");
  await picking.answer("❯ admin", "\n");
  expect((await picking.done).json.domain).toBe("admin.acme.example");
});
