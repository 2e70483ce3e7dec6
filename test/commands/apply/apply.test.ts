import { existsSync, readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { refused } from "../../support/refused.ts";
import { actThenDrop, BAD_GATEWAY, rewrite } from "../../support/servers.ts";
import { writesOf } from "../../support/webhooks.ts";
import { withWorkspaceFile } from "../../support/workspaces.ts";
import { everythingIn, signedIn, until } from "../../support/world.ts";

const SHOP = "shop.acme.example";
const ADMIN = { label: "Admin", username: "admin@acme.example", password_env: "PENTEST_ADMIN" };
const TIMING = { cron: "0 4 * * 2", timezone: "UTC" };

const WHOLE = {
  workspace: "org_acme",
  repos: [{ name: "acme/shop", provider: "github", business_unit: "retail", tags: ["web"], reviews: true }],
  domains: [
    { name: SHOP, context: "Cards are test cards.\nLeave /admin alone.", test_users: [ADMIN] },
    { name: "admin.acme.example", type: "api" },
  ],
  schedules: [
    { name: "Weekly shop", ...TIMING, domains: [SHOP], test_users: ["Admin"] },
    { name: "Weekly shop pentest", paused: true },
  ],
  reviews: { block: true, blocking_severities: ["critical"] },
  policies: { "no-production-writes": "Never change data in production" },
  webhooks: [{ url: "https://hooks.example.com/pentest", events: ["scan.completed"] }],
};

async function open(file, options, how) {
  const world = await withWorkspaceFile(file, options, how);
  world.env.PENTEST_ADMIN = "MARKER horse";
  return world;
}

test("the plan shows each field, and what will spend credits", async () => {
  const world = await open(WHOLE);
  const { stdout } = await world.ok(`${world.look} --dry-run`);
  expect(stdout.replace(/_[\da-f]{8}/g, "_ID")).toBe(`+ create repository acme/shop
    provider:      github
    business_unit: retail
    tags:          [web]
    reviews:       true
    $ Each review may spend credits.

~ update domain shop.acme.example (dom_ID)
    context:
      + Cards are test cards.
      + Leave /admin alone.

-/+ replace domain admin.acme.example (dom_ID)
    type: web_app -> api  # forces replacement
    # The platform does not say what becomes of its scans and findings.

+ create test user Admin of shop.acme.example
    username:     admin@acme.example
    password_env: PENTEST_ADMIN

+ create schedule Weekly shop
    cron:            "0 4 * * 2"
    timezone:        UTC
    domains:         [shop.acme.example]
    test_users:      [shop.acme.example/Admin]
    engagement_type: live_test
    $ Each run spends credits, at the platform's default tier. 5 runs in the next 30 days; the next is on Tue 3 Mar 2026, 04:00 (UTC).

~ update schedule Weekly shop pentest (sched_ID)
    paused: false -> true

~ update review settings
    blocking_severities: [critical, high] -> [critical]

~ update policy no-production-writes
    rule:
      - Never change or delete data in production.
      + Never change data in production

+ create webhook https://hooks.example.com/pentest
    events: [scan.completed]
    active: true
    # To apply this, give --secret-dir or --secret-cmd for its secret.

Plan: 4 to create, 4 to update, 1 to replace.
Will spend credits: the repository acme/shop, the schedule Weekly shop.
`);
  expect([writesOf(world), existsSync(world.config)]).toEqual([[], false]);
  expect((await world.ok(`${world.look} --dry-run --format markdown`)).stdout).toBe(
    `\`\`\`diff\n${stdout}\`\`\`\n`,
  );
  expect((await world.ok(`${world.look} --dry-run --format tsv`)).rows[2].slice(0, 5)).toEqual([
    "domains",
    "replace",
    "admin.acme.example",
    world.acme.domains[1].id,
    "type: web_app -> api",
  ]);
});

test("a file is applied once, keeps no password anywhere, and is then checked with each list read once", async () => {
  const world = await open(WHOLE);
  const { json, stdout, stderr } = await world.ok(`${world.line} --json --debug`);
  expect(json.map(({ kind, action }) => `${action} ${kind}`)).toEqual([
    ...["create repos", "update domains", "replace domains", "create test_users", "create schedules"],
    ...["update schedules", "update reviews", "update policies", "create webhooks"],
  ]);
  expect(json[5]).toEqual({
    kind: "schedules",
    action: "update",
    name: "Weekly shop pentest",
    id: world.schedules[0].id,
    changes: { paused: { old: false, new: true } },
  });
  const { schedules, test_users } = world.state();
  expect([schedules[2], test_users[2]]).toMatchObject([
    { id: json[4].id, domains: [SHOP], test_users: [`${SHOP}/Admin`], paused: false },
    { password: "MARKER horse" },
  ]);
  expect(stdout + stderr + everythingIn(world.config)).not.toContain("MARKER");
  expect(readdirSync(world.config).filter((name) => name.startsWith("applying"))).toEqual([]);

  world.tap.requests.length = 0;
  expect((await world.ok(world.line)).stdout).toBe("Nothing to change: 9 kept.\n");
  expect(writesOf(world)).toEqual([]);
  world.tap.requests.length = 0;
  world.useToken((await world.ok("tokens create --name drift --scope-profile drift")).stdout);
  world.tap.requests.length = 0;
  await world.ok(`${world.look} --check --read-only`, { env: { PENTEST_ADMIN: undefined } });
  const reads = world.tap.requests.map(({ line }) => line).filter((line) => !line.startsWith("GET /scans"));
  expect([reads.length, new Set(reads).size]).toEqual([9, 9]);

  world.acme.repositories[2].tags = [];
  expect(await world.run(`${world.look} --check --json`)).toMatchObject({
    code: 3,
    error: { code: "drift", message: "the platform differs from the file in 1 repository" },
  });
});

test("a person agrees to the plan first, and it must still be the plan", async () => {
  const world = await open({ repos: [{ name: "acme/storefront", tags: ["web"] }] });
  const ask = async (meanwhile) => {
    const apply = world.start(world.look, { terminal: 80, keys: true });
    await until(() => apply.stderr.includes("Make 1 change?"));
    meanwhile();
    await apply.answer("Make 1 change?", "y\r");
    return apply.done;
  };
  const [, storefront] = world.acme.repositories;
  expect([(await ask(() => storefront.tags.push("pci"))).code, storefront.tags]).toEqual([7, ["pci"]]);
  const { stdout, stderr } = await ask(() => {});
  expect([stderr, stdout, storefront.tags]).toEqual([
    expect.stringContaining("tags: [pci] -> [web]"),
    `~ updated repository acme/storefront (${storefront.id})\n\nResult: 1 updated.\n`,
    ["web"],
  ]);
});

test("a schedule waits for its domain's proof, and holds back only --prune", async () => {
  const domain = "unproven.acme.example";
  const world = await open(
    {
      domains: [{ name: domain }],
      schedules: [{ name: "New", ...TIMING, domains: [domain] }],
      policies: { a: "b" },
    },
    { quirks: ["strict-domains"] },
  );
  const line = `${world.look} --prune policies --yes`;
  const { code, stderr, fix } = await world.run(line);
  expect([code, stderr, fix]).toEqual([
    3,
    expect.stringContaining(`_pentest-verification.${domain}`),
    expect.stringContaining(line),
  ]);
  const { json, error } = await world.run(`${line} --json`);
  expect([json, error.code]).toMatchObject([
    [
      {},
      { outcome: "waiting", waits_for: [{ domain, proof: { dns: { type: "TXT" } } }] },
      { action: "keep" },
      { outcome: "skipped" },
    ],
    "not_verified",
  ]);
  expect(world.schedules).toHaveLength(2);
  world.acme.domains.at(-1).verified = true;
  await world.ok(line);
  expect([world.schedules.length, world.state().policies]).toMatchObject([3, [{ name: "a" }]]);
});

describe("a schedule", () => {
  const NEW = { name: "New", ...TIMING, domains: [SHOP] };

  test("is made once by two machines at once, and again after it was deleted or renamed", async () => {
    const world = await open({ schedules: [NEW] });
    const elsewhere = { env: { PENTESTCTL_CONFIG_DIR: world.file("elsewhere") } };
    // To the second machine, the first's schedule is not listed yet.
    await world.ok(world.line);
    world.tap.on(/^GET \/schedules$/, { json: { schedules: [] } }, 1);
    await world.ok(world.line, elsewhere);
    expect(world.schedules).toHaveLength(3);

    world.schedules.pop();
    await world.ok(world.line, elsewhere);
    Object.assign(world.schedules[2], { name: "Renamed", cron: "0 5 * * 3" });
    await world.ok(world.line);
    expect(world.schedules.slice(2).map(({ name }) => name)).toEqual(["Renamed", "New"]);
  });

  test("under a new name is no second one", async () => {
    const renamed = { name: "Shop", cron: "0 2 * * MON", timezone: "Europe/Berlin", domains: [SHOP] };
    const world = await open({ schedules: [renamed] });
    const [{ id }] = world.schedules;
    expect(await world.run(world.line)).toMatchObject(
      refused("line 3: this would double the schedule Weekly shop pentest"),
    );
    await world.ok(`${world.line} --prune schedules`);
    expect(world.schedules).toMatchObject([{ id, name: "Shop" }]);
  });

  test("is replaced for a branch, and keeps its state and options through a create that failed", async () => {
    const world = await open({
      schedules: [{ name: "Monthly payments review", repos: ["acme/payments-api@main"] }],
    });
    world.schedules[1].meta.options.notification_emails = ["kim@acme.example"];
    world.tap.on(/^POST/, { status: 422, json: { detail: "No" } }, 1);
    expect(await world.run(world.line)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/the new one is missing: No. It is to take over .*"paused":true/),
    });
    await world.ok(world.line);
    const repository_branches = { [world.acme.repositories[0].id]: "main" };
    expect(world.schedules.slice(1)).toMatchObject([
      {
        cron: "0 6 1 * *",
        isPaused: true,
        meta: { options: { repository_branches, notification_emails: ["kim@acme.example"] } },
      },
    ]);
  });

  test("that holds logins is not replaced, and names them when it gets a new domain", async () => {
    const world = await open({ schedules: [{ name: "Weekly shop pentest", focus: "Cart" }] });
    world.schedules[0].meta.options.credentials = [{ username: "kim", password: "x" }];
    expect([await world.run(world.line), writesOf(world)]).toMatchObject([
      refused("would lack the logins"),
      [],
    ]);
    world.write({ schedules: [{ name: "Weekly shop pentest", domains: ["admin.acme.example"] }] });
    expect((await world.ok(`${world.look} --dry-run`)).stdout).toContain(
      "kim stays, and will be sent to the new domains",
    );
  });

  test("tells two domains' test users of one label apart, and takes a shared one", async () => {
    const domains = [SHOP, "admin.acme.example"];
    const users = domains.map((name) => ({ name, test_users: [ADMIN] }));
    const world = await open({ domains: users, schedules: [{ ...NEW, domains, test_users: ["Admin"] }] });
    expect(await world.run(world.line)).toMatchObject(
      refused(`write admin.acme.example/Admin or ${SHOP}/Admin`),
    );
    world.users[0].scope_domain_ids = [world.acme.domains[1].id];
    world.write({
      domains: users,
      schedules: [{ ...NEW, domains: [domains[1]], test_users: ["admin", "Shopper"] }],
    });
    await world.ok(world.line);
    expect(world.state().schedules[2].test_users).toEqual(["admin.acme.example/Admin", `${SHOP}/Shopper`]);
    world.write((await world.ok("export")).stdout);
    await world.ok(`${world.look} --check --prune test_users`);
  });
});

describe("a password", () => {
  const withUser = (user) => ({ domains: [{ name: SHOP, test_users: [user] }] });

  test("must be set before anything is changed, but not for a plan", async () => {
    const world = await withWorkspaceFile({ ...withUser(ADMIN), policies: { a: "b" } });
    expect(await world.run(world.line)).toMatchObject(
      refused("line 9: the variable PENTEST_ADMIN is not set"),
    );
    expect(await world.run(world.line, { env: { PENTEST_ADMIN: "" } })).toMatchObject(
      refused("PENTEST_ADMIN is empty"),
    );
    expect([(await world.ok(`${world.look} --dry-run`)).stdout, writesOf(world)]).toEqual([
      expect.stringContaining("must be set"),
      [],
    ]);
  });

  test("is sent whenever it may differ, and a check says where it cannot tell", async () => {
    const world = await open(withUser(ADMIN));
    const passwordAfter = async (PENTEST_ADMIN, more) => {
      await world.run(world.line, { env: { PENTEST_ADMIN, ...more } });
      return world.users[2].meta.password;
    };
    expect([await passwordAfter("first"), await passwordAfter("second"), await passwordAfter("")]).toEqual([
      "first",
      "second",
      "second",
    ]);
    world.tap.on(/^PATCH/, BAD_GATEWAY, 4);
    expect((await world.run(world.line, { env: { PENTEST_ADMIN: "unsent" } })).code).toBe(8);
    expect(await passwordAfter("second")).toBe("second");
    world.clock.advance(1000);
    await world.ok(`test-users update Admin --domain ${SHOP} --secret-file -`, { stdin: "by hand" });
    expect(await passwordAfter("second")).toBe("second");
    world.tap.on(/^PATCH/, actThenDrop, 4);
    expect([await passwordAfter("lost"), await passwordAfter("second")]).toEqual(["lost", "second"]);

    const env = { PENTESTCTL_CONFIG_DIR: world.file("elsewhere") };
    expect((await world.ok(`${world.look} --check`, { env })).stderr).toContain(
      "Not checked, since the platform does not show it: password_env",
    );
    expect(await passwordAfter("third", env)).toBe("third");
    world.write(withUser({ ...ADMIN, username: "root" }));
    expect(await world.run(world.line, { env: { PENTEST_ADMIN: undefined } })).toMatchObject(
      refused("is not set"),
    );
  });

  test("is not lost with a replaced domain", async () => {
    const world = await open({ domains: [{ name: SHOP, type: "api", test_users: [{ label: "Shopper" }] }] });
    world.schedules.length = 0;
    expect(await world.run(world.line)).toMatchObject(refused("the test user Mail shopper would go with it"));
    world.users.pop();
    expect([await world.run(world.line), writesOf(world)]).toMatchObject([
      refused("would lose the password"),
      [],
    ]);
  });

  test("stays out of a refusal that quotes it", async () => {
    const world = await open(withUser(ADMIN));
    world.tap.on(/^POST/, ({ body }) => ({ status: 422, json: { detail: String(body) } }));
    const { code, stdout, stderr } = await world.run(world.line);
    expect([code, (stdout + stderr).includes("MARKER")]).toEqual([2, false]);
  });
});

describe("--prune", () => {
  test.each([
    [{ repos: [] }, "repos", "has no repositories, so --prune repos would delete every"],
    [{ policies: {}, repos: [{ name: "acme/new" }] }, "policies", "has no policies"],
    [
      `domains:\n- name: ${SHOP}\n  test_users:\n  # - label: Shopper`,
      "test_users",
      "line 3: test_users is empty",
    ],
    [{ policies: { a: "b" } }, "schedules", "has no schedules"],
    [{ domains: [{ name: SHOP }] }, "test_users", "would do nothing"],
    [{ domains: [{ name: "admin.acme.example" }] }, "domains", "the test user Shopper would go with it"],
    [{ repos: [{ name: "acme/storefront" }] }, "repos", "the schedule Monthly payments review uses it"],
    [
      {
        repos: [{ name: "acme/storefront" }],
        schedules: [{ name: "Monthly payments review", repos: ["acme/payments-api"] }],
      },
      "repos",
      "line 10: the file does not have the repository acme/payments-api",
    ],
  ])("of %j with %s is refused", async (file, kinds, cause) => {
    const world = await open(file);
    expect([await world.run(`${world.line} --prune ${kinds}`), writesOf(world)]).toMatchObject([
      refused(cause),
      [],
    ]);
  });

  test("reads no template to find the schedules of a repository", async () => {
    const world = await open({ repos: [{ name: "acme/storefront" }] });
    expect([await world.run(`${world.line} --prune repos`), world.tap.seen(/template/)]).toMatchObject([
      refused("the schedule Monthly payments review uses it"),
      [],
    ]);
  });

  test("deletes last, what depends on a record before that record", async () => {
    const admin = "admin.acme.example";
    const world = await open({
      domains: [{ name: admin }],
      schedules: [{ name: "New", ...TIMING, domains: [admin] }],
    });
    await world.ok(`${world.line} --prune domains,test_users,schedules`);
    expect(writesOf(world).map((line) => line.replace(/\/\w+_\w+/g, ""))).toEqual([
      ...["POST /schedules", "DELETE /schedules", "DELETE /schedules"],
      ...["DELETE /domains/test-users", "DELETE /domains/test-users", "DELETE /domains"],
    ]);
  });
});

describe("what was written is read back", () => {
  test.each([
    [{ reviews: { approve_clean: true } }, /^PATCH/, "", "in the review settings, approve_clean is false"],
    [
      { repos: [{ name: "acme/new", tags: ["web"] }] },
      /^PATCH/,
      "",
      "in the repository acme/new, tags is []",
    ],
    [{ policies: { a: "b" } }, /^POST/, "", "it does not list the policy a"],
    [{ policies: { a: "b" } }, /^DELETE/, "--prune policies", "it still has the policy no-production-writes"],
  ])("%j, with %s ignored", async (file, request, flags, cause) => {
    const world = await open(file);
    world.tap.on(request, { json: { success: true } });
    expect(await world.run(`${world.line} ${flags}`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause),
    });
  });

  test("a test user that the platform renames is not made again", async () => {
    const world = await open({
      domains: [{ name: SHOP, test_users: [{ ...ADMIN, label: "Administrator" }] }],
    });
    world.tap.on(
      /^POST/,
      rewrite(() => void Object.assign(world.users[2], { label: "Administ" })),
    );
    for (let run = 0; run < 2; run++) {
      const { code, stderr } = await world.run(world.line);
      expect([code, stderr, world.users.length]).toEqual([
        1,
        expect.stringContaining("spells its label Administ"),
        3,
      ]);
    }
  });

  test("a create that lands late is waited for, and what needs it follows in the same run", async () => {
    const world = await open({ domains: [{ name: "new.acme.example", test_users: [ADMIN] }] });
    let late = null;
    world.tap.on(
      /^POST \/domains$/,
      (request) => {
        late = { ...request, at: world.clock.now() + 20_000 };
        return BAD_GATEWAY;
      },
      1,
    );
    world.tap.on(/^GET \/domains\?/, async () => {
      if (late && world.clock.now() >= late.at && world.acme.domains.length === 2) await late.pass();
    });
    await world.ok(world.line);
    expect([world.acme.domains.length, world.state().test_users[2].name]).toEqual([
      3,
      "new.acme.example/Admin",
    ]);
  });

  test("answers of the published shapes, or none, are enough", async () => {
    const world = await open({
      repos: [{ name: "acme/new", reviews: false }],
      domains: [{ name: "new.acme.example", test_users: [ADMIN] }],
    });
    world.tap.on(
      /^POST \/repositories/,
      rewrite(({ repositories }) => ({ repositories })),
    );
    world.tap.on(
      /^POST \/domains$/,
      rewrite(() => ({ success: true })),
    );
    world.tap.on(/^POST .*test-users/, actThenDrop);
    await world.ok(world.line);
    expect([world.state().repos[2].reviews, world.users.length]).toEqual([false, 3]);
  });
});

describe("who may apply it", () => {
  test("only a run in the file's workspace", async () => {
    const world = await open({ workspace: "org_globex", policies: { a: "b" } }, {}, signedIn);
    for (const flags of ["--yes", "--check", "--dry-run", "--yes --workspace org_acme"])
      expect(await world.run(`${world.look} ${flags}`)).toMatchObject({
        code: 4,
        stderr: expect.stringContaining("workspace.yaml"),
      });
    expect(writesOf(world)).toEqual([]);
  });

  test("a sign-in is told all that it lacks at once, and needs to write only what changes", async () => {
    const file = { ...WHOLE, domains: [], schedules: [], webhooks: [] };
    const world = await open(file, { login: "--scope-profile everyday --ceiling full" }, signedIn);
    expect((await world.run(`${world.look} --check --json`)).error.missing_scopes).toEqual([
      "schedules:read",
      "pr_reviews:read",
      "knowledge:read",
      "test_users:read",
    ]);
    await world.ok("scopes set drift assets:write pr_reviews:write");
    world.tap.requests.length = 0;
    expect([(await world.run(`${world.line} --json`)).error.required_scope, writesOf(world)]).toEqual([
      "knowledge:write",
      [],
    ]);
    await world.ok("scopes add knowledge:write");
    await world.ok(world.line);
  });

  test("a plan without schedules has none to export, and is named if the file has some", async () => {
    const world = await open(WHOLE, { plan: "free" });
    expect(await world.run(world.line)).toMatchObject({
      code: 5,
      stderr: expect.stringContaining("the Pro or Enterprise plan"),
    });
    expect((await world.ok("export --json")).json.schedules).toEqual([]);
  });
});

test("text from the platform and the file stays text in the plan", async () => {
  const hostile = "\u001b[2J\n```\n::error::x";
  const world = await open({
    domains: [{ name: SHOP, context: `${hostile}y`, tags: [hostile] }],
    policies: { [hostile]: "a" },
  });
  world.acme.domains[0].context = hostile;
  const { stdout } = await world.ok(`${world.look} --dry-run --format markdown`);
  expect(stdout).not.toMatch(/[^\P{Cc}\n]|^\s*::/mu);
  expect(stdout.match(/^ {0,3}```/gm)).toHaveLength(2);
});

test("the docs' job passes on an export, and fails once somebody adds a domain", async () => {
  const page = readFileSync(new URL("../../../docs/workspace.md", import.meta.url), "utf8");
  const world = await open("");
  await world.ok(`export --output ${world.file("workspace.yaml")}`);
  const job = page
    .match(/run: pentestctl (apply .*) >>/)[1]
    .replace("workspace.yaml", world.file("workspace.yaml"));
  const env = {
    CI: "true",
    PENTESTCTL_TOKEN: (await world.ok(page.match(/`(tokens create .*?)`/)[1])).stdout,
  };
  await world.ok(job, { env });
  await world.ok("domains add new.acme.example");
  expect(await world.run(job, { env })).toMatchObject({
    code: 3,
    stdout: expect.stringContaining("- delete domain new.acme.example"),
  });
});
