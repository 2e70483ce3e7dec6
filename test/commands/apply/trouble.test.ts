import { describe, expect, test } from "vitest";
import { refused } from "../../support/refused.ts";
import { BAD_GATEWAY, rewrite } from "../../support/servers.ts";
import { writesOf } from "../../support/webhooks.ts";
import { withWorkspaceFile } from "../../support/workspaces.ts";

const [SHOP, STAFF] = ["shop.acme.example", "admin.acme.example"];
const [WEEKLY, MONTHLY] = ["Weekly shop pentest", "Monthly payments review"];
const NEW = { name: "New", cron: "0 4 * * 2", timezone: "UTC", domains: [SHOP] };
const REFUSAL = { status: 422, json: { detail: "No" } };

describe("a replacement", () => {
  test("that the workspace's plan would refuse deletes nothing", async () => {
    const world = await withWorkspaceFile(
      { repos: [{ name: "acme/storefront", provider: "gitlab" }] },
      { plan: "pro" },
    );
    const before = world.state();
    expect([(await world.run(world.line)).code, world.state()]).toEqual([5, before]);
  });

  test("that was refused does not bring back the value that the file no longer has", async () => {
    const world = await withWorkspaceFile({ domains: [{ name: STAFF, type: "api", context: "Refused" }] });
    world.acme.domains[1].tags = ["staff"];
    world.tap.on(/^POST/, REFUSAL, 1);
    expect(await world.run(world.line)).toMatchObject({
      code: 1,
      fix: expect.stringContaining("null or [] drops"),
    });
    world.write({ domains: [{ name: STAFF, type: "attack_surface" }] });
    await world.ok(world.line);
    expect(world.state().domains[1]).toMatchObject({
      type: "attack_surface",
      context: null,
      tags: ["staff"],
    });
  });

  test("that stopped halfway leaves alone what somebody made in its place", async () => {
    const world = await withWorkspaceFile({ schedules: [{ name: WEEKLY, focus: "Cart" }] });
    world.tap.on(/^POST/, REFUSAL, 1);
    await world.run(world.line);
    await world.ok(
      `schedules create --name '${WEEKLY}' --cron '0 5 1 * *' --timezone UTC --domain ${STAFF} --focus Cart --yes`,
    );
    await world.ok(`schedules pause '${WEEKLY}'`);
    const before = world.state();
    await world.ok(world.line);
    expect(world.state()).toEqual(before);
  });

  test("is finished, and paused again, after Ctrl-C and through a failed read", async () => {
    const world = await withWorkspaceFile({ schedules: [{ name: MONTHLY, focus: "Money" }] });
    world.tap.on(/^DELETE/, () => {
      apply.interrupt();
      world.tap.on(/template/, BAD_GATEWAY);
    });
    const apply = world.start(world.line);
    expect([(await apply.done).code, world.state().schedules[1]]).toMatchObject([
      130,
      { focus: "Money", paused: true },
    ]);
  });

  test("of a domain brings its test users back after Ctrl-C, and is then forgotten", async () => {
    const test_users = ["Shopper", "Mail shopper"].map((label) => ({ label, password_env: "PENTEST_ANY" }));
    const world = await withWorkspaceFile({
      repos: [{ name: "acme/storefront", provider: "gitlab" }],
      domains: [{ name: SHOP, type: "api", test_users }],
    });
    world.schedules.length = 0;
    world.tap.on(/^DELETE/, () => apply.interrupt());
    const apply = world.start(world.line, { env: { PENTEST_ANY: "a password" } });
    expect([(await apply.done).code, world.state().test_users.length]).toEqual([130, 2]);
    world.acme.repositories[1].pr_review_enabled = false;
    await world.ok(`${world.look} --check`);
  });

  test("says which test users went, if their domain then stays", async () => {
    const test_users = ["Shopper", "Mail shopper"].map((label) => ({ label, password_env: "PENTEST_ANY" }));
    const world = await withWorkspaceFile({ domains: [{ name: SHOP, type: "api", test_users }] });
    world.schedules.length = 0;
    world.tap.on(/^DELETE \/domains\/\w+$/, REFUSAL, 1);
    const env = { PENTEST_ANY: "a password" };
    world.users[0].login_url += "?key=MARKER";
    const { code, json, stdout } = await world.run(`${world.line} --json`, { env });
    expect(stdout + (await world.run(`${world.look} --check`)).stdout).not.toContain("MARKER");
    expect([code, json[1].error.message]).toEqual([
      1,
      expect.stringContaining("the old test user Shopper of shop.acme.example is deleted"),
    ]);
    await world.ok(world.line, { env });
    expect(world.users).toMatchObject([{ username: "shopper@acme.example" }, { mfa_method: "email_otp" }]);
  });

  test("does not drop a schedule's starting paths", async () => {
    const world = await withWorkspaceFile({
      domains: [{ name: SHOP, type: "api" }],
      schedules: [{ name: WEEKLY, domains: [SHOP] }],
    });
    world.users.length = 0;
    world.schedules[0].meta.options.domain_paths = { [world.acme.domains[0].id]: ["/cart"] };
    expect([await world.run(world.line), writesOf(world)]).toMatchObject([refused("has starting paths"), []]);
  });
});

describe("a schedule", () => {
  test("that is slow to show is not bought again", async () => {
    const world = await withWorkspaceFile({ schedules: [NEW] });
    const [old, shownAt] = [world.schedules.length, world.clock.now() + 20_000];
    const isHidden = () => world.clock.now() < shownAt;
    world.tap.on(/template/, () =>
      isHidden() ? { status: 404, json: { detail: "Schedule not found" } } : undefined,
    );
    world.tap.on(
      /^GET \/schedules$/,
      rewrite(({ schedules }) => ({ schedules: isHidden() ? schedules.slice(0, old) : schedules })),
    );
    await world.ok(world.line);
    expect(world.schedules).toHaveLength(3);
  });

  test("is found among several that run at its times", async () => {
    const world = await withWorkspaceFile({
      schedules: [
        { ...NEW, focus: "Cart" },
        { ...NEW, name: "Other", focus: "Search" },
      ],
    });
    await world.ok(world.line);
    world.write({ schedules: [{ ...NEW, name: "Renamed", focus: "Search" }] });
    expect(await world.run(world.line)).toMatchObject(refused("would double the schedule Other"));
  });

  test("that keeps the test user of a domain that it drops is no success", async () => {
    const world = await withWorkspaceFile({ schedules: [{ name: WEEKLY, domains: [STAFF] }] });
    const { id } = world.users[0];
    world.schedules[0].meta.options.test_user_ids = [id];
    world.tap.on(
      /^PATCH/,
      rewrite(() => void Object.assign(world.schedules[0].meta.options, { test_user_ids: [id] })),
    );
    expect(await world.run(world.line)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`test_users is ["${id}"]`),
    });
  });

  test("takes another domain's test user only if that is shared, which the same run may do", async () => {
    const schedules = [{ ...NEW, domains: [STAFF], test_users: [`${SHOP}/Shopper`] }];
    const world = await withWorkspaceFile({ schedules });
    expect(await world.run(world.line)).toMatchObject(
      refused("no domain of this schedule has the test user"),
    );
    const sharing = (also_domains) => ({
      domains: [{ name: SHOP, test_users: [{ label: "Shopper", also_domains }] }],
      schedules,
    });
    world.write(sharing([STAFF]));
    await world.ok(world.line);
    expect(world.state().schedules[2].test_users).toEqual([`${SHOP}/Shopper`]);
    world.write(sharing([]));
    expect(await world.run(world.line)).toMatchObject(
      refused("no domain of this schedule has the test user"),
    );
  });

  test("is paused even if its other changes wait or are refused", async () => {
    const domains = ["unproven.acme.example"];
    const world = await withWorkspaceFile({
      domains: [{ name: domains[0] }],
      schedules: [{ name: WEEKLY, paused: true, domains }],
    });
    expect([(await world.run(world.line)).code, world.state().schedules[0]]).toMatchObject([
      3,
      { paused: true, domains: [SHOP] },
    ]);
    world.schedules[0].isPaused = false;
    world.write({ schedules: [{ name: WEEKLY, paused: true, tier: "lite" }] });
    world.tap.on(/^PATCH/, ({ json }) => (json().scan_tier ? REFUSAL : undefined));
    expect([(await world.run(world.line)).code, world.schedules[0].isPaused]).toEqual([1, true]);
  });

  test("that would run every minute of an hour says so", async () => {
    const world = await withWorkspaceFile({ schedules: [{ ...NEW, cron: "* 2 * * *" }] });
    expect((await world.ok(`${world.look} --dry-run`)).stdout).toContain("Over 60 runs in the next 30 days");
  });
});

test("a field that the platform does not list is sent, and is neither exported nor checked", async () => {
  const world = await withWorkspaceFile({
    domains: [{ name: SHOP, test_users: [{ label: "Shopper", notes: null }] }],
  });
  world.users[0].notes = "Old";
  world.tap.on(
    /^GET .*test-users/,
    rewrite(({ items }) => ({ items: items.map(({ notes: _, ...user }) => user) })),
  );
  await world.ok(world.line);
  expect([world.users[0].notes, (await world.ok(`${world.look} --check`)).stderr]).toEqual([
    null,
    expect.stringContaining("Not checked"),
  ]);
  expect((await world.ok("export")).stdout).not.toContain("notes");
});

test.each([
  ["{}", { json: {} }],
  ["an empty 204", { status: 204 }],
])(
  "writes that are answered with %s are proved by the lists, and such a list is no evidence",
  async (_, answer) => {
    const world = await withWorkspaceFile({
      repos: [{ name: "acme/new", reviews: false }],
      domains: [{ name: "new.acme.example", test_users: [{ label: "Admin", username: "admin" }] }],
      schedules: [NEW],
      reviews: { block: false },
      policies: { a: "b" },
    });
    world.tap.on(/^(POST|PATCH|DELETE)/, async ({ pass }) => (await pass()) && answer);
    await world.ok(`${world.line} --prune policies`);
    expect(Object.values(world.state()).map((records) => records.length)).toEqual([3, 3, 3, 3, 1, 1, 0]);
    for (const list of [/^GET \/repos/, /^GET \/schedules$/, /^GET \/pr-reviews/]) {
      world.tap.on(list, answer);
      expect([1, 7]).toContain((await world.run(`${world.look} --check`)).code);
      world.tap.rules.shift();
    }
  },
);

test("a plan does not print a URL with a secret that the file does not have", async () => {
  const hook = { url: "https://hooks.example.com/a", events: "*" };
  const world = await withWorkspaceFile({
    domains: [{ name: SHOP, test_users: [{ label: "Shopper", login_url: null }] }],
    webhooks: [hook],
  });
  await world.ok("webhooks create --url https://a.example/x?token=MARKER --events scan.failed");
  world.users[0].login_url = "https://shop.acme.example/login?key=MARKER";
  for (const format of ["markdown", "json", "csv"]) {
    const { code, stdout, stderr } = await world.run(
      `${world.look} --check --prune webhooks --format ${format}`,
    );
    expect([code, stdout + stderr]).toEqual([3, expect.not.stringContaining("MARKER")]);
  }
});

test("an empty list may be pruned where the platform has none either", async () => {
  const world = await withWorkspaceFile("", { plan: "free" });
  world.write((await world.ok("export")).stdout);
  expect((await world.ok(`${world.look} --check --prune schedules,webhooks`)).stdout).toContain(
    "Nothing to change",
  );
});
