import { expect, test } from "vitest";
import { onePage } from "../support/servers.ts";
import { everythingIn, machine, signedIn, subscribe, withToken } from "../support/world.ts";

/** What the hidden command offers: a map of word → description, or "files". */
async function tab(here, typed, options = {}) {
  const { stdout, stderr } = await here.ok("__complete", {
    ...options,
    env: { ...options.env, COMP_LINE: `pentestctl ${typed}` },
  });
  expect(stderr).toBe("");
  const [kind, ...lines] = stdout.slice(0, -1).split("\n");
  return kind === "files" ? kind : Object.fromEntries(lines.map((line) => line.split("\t")));
}

test.each([
  ["sch", ["schedules", "schema"]],
  ["help exi", ["exit-codes"]],
  ["help scans st", ["start"]],
  ["schema scans st", ["start"]],
  ["--timeout 5 tickets ", ["list", "preview", "push", "sync"]],
  ["vulns re", ["retest", "report"]],
  ["api sch", ["schedules"]],
  ["api rou", ["routes"]],
  ["api /scans/s1/tra", ["/scans/s1/traffic/export", "/scans/s1/trace"]],
  [
    "vulns list --s",
    ["--sla", "--skip-repeats", "--scan", "--severity", "--status", "--search", "--sort-by", "--sort-order"],
  ],
  ["vulns list --search 'a b' --severity=low,c", ["--severity=low,critical"]],
  ["vulns list --severity high,low,", ["high,low,critical", "high,low,medium"]],
  ["webhooks events > out.txt scan.fa", ["scan.failed"]],
  ["api x -X P", ["POST", "PUT", "PATCH"]],
  ["vulns list --search ", []],
  ["vulns list --bogus=", []],
  ["nothing ", []],
])("with no platform and no sign-in, `%s` completes to %j", async (typed, words) => {
  const here = machine();
  expect(Object.keys(await tab(here, typed))).toEqual(words);
  expect(here.keychain.calls).toBe(0);
});

test("every kind of record is offered with a description, by GET alone, and nothing is stored", async () => {
  const world = await signedIn();
  const webhook = await subscribe(world);
  const stored = everythingIn(world.config);
  world.tap.requests.length = 0;
  const expected = {
    "webhooks rotate ": { [webhook.id]: "active, https://hooks.example.com/a, *" },
    "webhooks listen --webhook https": { "https://hooks.example.com/a": `${webhook.id}, active, *` },
    "vulns list --scan ": {
      [world.acme.scans[0].id]: "completed, Pentest of shop.acme.example, acme/payments-api",
    },
    "tickets push 3 ": {
      [world.id(1)]: "#1, critical, SQL injection in the invoice search, acme/payments-api",
    },
    "scans start --domain ": { "shop.acme.example": `${world.acme.domains[0].id}, domain, retail` },
    "assets update repo_": { [world.acme.repositories[1].id]: "acme/storefront, repository, retail" },
    "workspaces use ": { org_globex: "Globex, analyst" },
    "workspaces use Gl": { Globex: "org_globex, analyst" },
    "whoami --workspace=": { "--workspace=org_acme": "Acme, admin" },
    "--account ": { default: `Acme, ${world.url}` },
    "tokens revoke ": { [world.sandbox.tokens.service.id]: "active, service, Service key, default scopes" },
  };
  for (const [typed, some] of Object.entries(expected))
    expect(await tab(world, typed), typed).toMatchObject(some);
  expect([world.tap.seen(/^(?!GET)/), everythingIn(world.config)]).toEqual([[], stored]);
});

test("a finding beyond the first page is found by the start of its id", async () => {
  const world = await withToken({ findings: 250 });
  expect(Object.keys(await tab(world, `vulns get ${world.id(1).slice(0, -1)}`))).toEqual([world.id(1)]);
});

test("the caller on the line is the one whose records are offered", async () => {
  const world = await withToken();
  const file = world.file("token", world.sandbox.tokens.business_unit.meta.secret);
  expect(Object.keys(await tab(world, `--token-file ${file} scans start --repo `))).toEqual([
    "acme/payments-api",
  ]);
  expect(await tab(world, "--token-file - scans get ", { stdin: world.token })).toEqual({});
  expect(await tab(world, "--token-file ")).toBe("files");
});

test.each([
  ["a missing scope", undefined],
  ["a 500", { status: 500 }],
  ["a 429", { status: 429, headers: { "retry-after": "30" } }],
  ["HTML", { body: "<html>" }],
  ["no answer", "handled"],
])("after %s, a Tab at a terminal offers nothing, asks nothing and does not try again", async (_, answer) => {
  const world = await signedIn();
  await world.ok("scopes set tickets");
  world.tap.requests.length = 0;
  if (answer) world.tap.on(/webhooks/, answer);
  expect(await tab(world, "--debug webhooks get ", { terminal: 80, keys: true })).toEqual({});
  expect(world.tap.requests.map(({ line }) => line)).toEqual(["GET /webhooks"]);
});

test("a locked keychain or a damaged config leaves a Tab silent, and commands still complete", async () => {
  const world = await signedIn();
  world.keychain.failure = "locked";
  expect(await tab(world, "scans get ")).toEqual({});
  world.file("config/config.json", "{");
  expect([await tab(world, "accounts use "), Object.keys(await tab(world, "accounts u"))]).toEqual([
    {},
    ["use"],
  ]);
});

test("an id that a shell could act on is left out, and a description is one inert line", async () => {
  const world = await withToken();
  const ids = ["$(id)", "a;b", "a b", "`id`", "--yes", "a\nb", "*", "~", "a,b", "@a", "a'b", "ok_1"];
  world.tap.on(/scans/, onePage(ids.map((id) => ({ id, title: "x\n\t\x1b[2Jy" }))));
  expect(await tab(world, "scans get ")).toEqual({ ok_1: "x\\n\\t\\u001b[2Jy" });
});

test("profiles of one's own are offered, and live ids come from the project's account", async () => {
  const world = await signedIn();
  await world.login("--account globex --workspace Globex");
  world.file(".pentestctl.json", '{"account": "globex", "profiles": {"audit": ["audit:read"]}}');
  expect(Object.keys(await tab(world, "login --scope-profile ci,a"))).toEqual(["ci,audit"]);
  expect(Object.keys(await tab(world, "scopes set au"))).toEqual(["audit"]);
  expect(Object.keys(await tab(world, "scopes set audit:"))).toEqual(["audit:read"]);
  await tab(world, "scans get ");
  expect(world.tap.requests.at(-1).headers["x-service-workspace"]).toBe("org_globex");
});
