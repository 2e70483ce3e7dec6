import { describe, expect, test } from "vitest";
import { installed } from "../support/processes.ts";
import { actThenDrop, BAD_GATEWAY } from "../support/servers.ts";
import { everythingIn, signedIn, until, withToken } from "../support/world.ts";

const NARROW = "--scope-profile minimal --ceiling full";
const MINIMUM = ["billing:read", "scans:read", "scans:write"];
const PUSH = "tickets push 1 --provider jira --yes";

const signIn = (world) => world.sandbox.platform.tokens.findLast(({ meta }) => meta.session);
/** What the platform grants beyond its minimum. */
const extra = (world) =>
  signIn(world)
    .scopes.filter((scope) => !MINIMUM.includes(scope))
    .sort();

function expectAsBefore(world) {
  expect([extra(world), signIn(world).meta.session.profile]).toEqual([[], "minimal"]);
  expect(everythingIn(world.config)).not.toContain("elevation");
}

/** Holds the next request that matches, until it is let go. */
function hold(world, pattern) {
  const gate = {};
  const isOpen = new Promise((resolve) => {
    gate.open = resolve;
  });
  world.tap.on(pattern, () => Object.assign(gate, { isReached: true }) && isOpen, 1);
  gate.reached = () => until(() => gate.isReached);
  return gate;
}

/** Starts a run, and resolves once it is held at a request. */
async function underWay(world, line, pattern) {
  const gate = hold(world, pattern);
  const run = world.start(line);
  await gate.reached();
  return Object.assign(run, {
    finish() {
      gate.open();
      return run.done;
    },
  });
}

test("it adds just what the command lacks, and the sign-in ends as it began", async () => {
  const world = await signedIn({ login: NARROW });
  const push = await underWay(world, `${PUSH} --elevate`, /^POST .*push/);
  expect(extra(world)).toEqual(["integrations:read", "vulnerabilities:read", "vulnerabilities:write"]);
  expect(await push.finish()).toMatchObject({
    code: 0,
    stderr: expect.stringMatching(/Added .*Took .* away again/s),
  });
  expectAsBefore(world);
});

test("nothing is changed where nothing is lacking, and a dry run gets no write scope", async () => {
  const world = await signedIn({ login: "--scope-profile read-only --ceiling full" });
  await world.ok("vulns list --elevate");
  await world.ok(`${PUSH} --dry-run --elevate`);
  expect(world.tap.seen(/^PATCH/)).toEqual([]);
});

test("after a failure too, whose error stays the last line", async () => {
  const world = await signedIn({ login: NARROW });
  const { code, error } = await world.run("vulns get vuln_00000000 --elevate --json");
  expect([code, error.code]).toEqual([6, "not_found"]);
  expectAsBefore(world);
});

test("`api` gets each scope that its route asks for", async () => {
  const world = await signedIn({ login: NARROW });
  await world.ok("api vulnerabilities -X GET -f finding_type=dependency --elevate");
  expect(world.tap.seen(/^PATCH/)).toHaveLength(3);
  expectAsBefore(world);
});

describe("Ctrl-C", () => {
  test.each([
    ["during a read", "vulns list --elevate", /^GET \/vulnerabilities/],
    ["while the scopes are being added", "vulns list --elevate", /^PATCH/],
    ["during a read before a write", `${PUSH} --elevate`, /preview/],
  ])("%s", async (_, line, pattern) => {
    const world = await signedIn({ login: NARROW });
    const run = await underWay(world, line, pattern);
    run.interrupt();
    expect((await run.finish()).code).toBe(130);
    expect(world.tap.seen(/^POST/)).toEqual([]);
    expectAsBefore(world);
  });

  test("does not cut short a secret that is on its way", async () => {
    const world = await signedIn({ login: NARROW });
    const create = await underWay(world, "tokens create --name a --elevate", /^POST \/tokens/);
    create.interrupt();
    expect((await create.finish()).stdout).toBe(world.sandbox.platform.tokens.at(-1).meta.secret);
    expectAsBefore(world);
  });

  test("is waited out once while the scopes are taken away", async () => {
    const world = await signedIn({ login: NARROW });
    const list = await underWay(world, "vulns list --elevate", /^GET \/vulnerabilities/);
    const undoing = hold(world, /^PATCH/);
    list.finish();
    await undoing.reached();
    list.interrupt();
    undoing.open();
    expect(await list.done).toMatchObject({ code: 0, stderr: expect.stringContaining("Ctrl-C again") });
    expectAsBefore(world);
  });
});

describe("two runs at once", () => {
  test.each([
    ["the first ends first", 0],
    ["the second ends first", 1],
  ])("both succeed, and %s", async (_, first) => {
    const world = await signedIn({ login: NARROW });
    const runs = [
      await underWay(world, "vulns list --elevate", /^GET \/vulnerabilities/),
      await underWay(world, "tickets preview 1 --provider jira --elevate", /preview/),
    ];
    expect((await runs[first].finish()).code).toBe(0);
    expect(extra(world)).toEqual([...(first ? [] : ["integrations:read"]), "vulnerabilities:read"]);
    expect((await runs[1 - first].finish()).code).toBe(0);
    expectAsBefore(world);
  });

  test("a run without the flag keeps what it began with until it ends", async () => {
    const world = await signedIn({ login: NARROW });
    const elevated = await underWay(world, "vulns list --elevate", /^GET \/vulnerabilities/);
    const plain = await underWay(world, "vulns list", /^GET \/vulnerabilities/);
    expect((await world.ok("whoami")).stdout).toMatch(
      /Elevation +vulnerabilities:read, for a run that is under way/,
    );
    expect((await elevated.finish()).stderr).toContain("Left vulnerabilities:read for another run");
    expect((await plain.finish()).code).toBe(0);
    expectAsBefore(world);
  });
});

describe("what the user does meanwhile", () => {
  test.each([
    ["scopes add audit:read", ["audit:read"]],
    ["scopes add vulnerabilities:read", ["vulnerabilities:read"]],
    ["scopes set vulnerabilities:read assets:read", ["assets:read", "vulnerabilities:read"]],
    ["scopes set assets:read", ["assets:read"]],
    ["scopes remove vulnerabilities:read", []],
  ])("`%s` stays, and the run still succeeds", async (line, after) => {
    const world = await signedIn({ login: NARROW });
    const list = await underWay(world, "vulns list --elevate", /^GET \/vulnerabilities/);
    await world.ok(line);
    expect((await list.finish()).code).toBe(0);
    expect(extra(world)).toEqual(after);
  });

  test("`logout --local-only` says what the token still holds", async () => {
    const world = await signedIn({ login: NARROW });
    const list = await underWay(world, "vulns list --elevate", /^GET \/vulnerabilities/);
    expect((await world.ok("logout --local-only")).stderr).toContain("may still hold vulnerabilities:read");
    await list.finish();
  });

  test("a new sign-in keeps all its scopes", async () => {
    const world = await signedIn({ login: NARROW });
    const list = await underWay(world, "vulns list --elevate", /^GET \/vulnerabilities/);
    await world.login("--scopes vulnerabilities:read");
    expect((await list.finish()).code).toBe(4);
    await world.ok("whoami");
    expect(extra(world)).toEqual(["vulnerabilities:read"]);
  });

  test("a move to a workspace whose role hides the scope does not save it for the way back", async () => {
    const world = await signedIn({ login: NARROW });
    const list = await underWay(world, "tokens list --elevate", /^GET \/tokens/);
    await world.ok("workspaces use Globex");
    expect((await list.finish()).code).toBe(4);
    await world.ok("workspaces use Acme");
    expectAsBefore(world);
  });
});

describe("what it cannot add", () => {
  test("a scope beyond the ceiling: none is added, and the fix approves it without holding it", async () => {
    const world = await signedIn({ login: "--scope-profile minimal --ceiling read-only" });
    const failed = await world.run(`${PUSH} --elevate`);
    expect(failed).toMatchObject({
      code: 5,
      stderr: expect.stringContaining("vulnerabilities:write must be approved"),
    });
    expect(world.tap.seen(/^(PATCH|POST)/)).toEqual([]);
    await world.follow(failed);
    for (const line of [PUSH, "assets list"]) await world.ok(`${line} --elevate`);
    expect(extra(world)).toEqual([]);
  });

  test("but one that the command can do without is no obstacle", async () => {
    const world = await signedIn({ login: "--scopes integrations:read --ceiling vulnerabilities:write" });
    await world.ok(
      `tickets push ${world.id(1)} --provider jira --yes --no-skip-repeats --no-carry-triage --elevate`,
    );
  });

  test("a scope beyond the role", async () => {
    const world = await signedIn({ login: NARROW, role: "analyst" });
    expect(await world.run("tokens list --elevate")).toMatchObject({
      code: 5,
      fix: expect.stringContaining("admin"),
    });
    expectAsBefore(world);
  });

  test("anything to an API token, which runs with what it has", async () => {
    const world = await withToken({ scopes: ["vulnerabilities:read"] });
    expect((await world.ok("vulns list --elevate")).stderr).toContain(
      "--elevate does nothing for an API token",
    );
    expect(await world.run("webhooks list --elevate")).toMatchObject({
      code: 5,
      stderr: expect.stringContaining("cannot be widened"),
    });
    expect(world.tap.seen(/cli\/session/)).toEqual([]);
  });

  test("anything in the wrong workspace", async () => {
    const world = await signedIn({ login: NARROW });
    expect((await world.run("vulns list --elevate --workspace org_globex")).code).toBe(4);
    expect(world.tap.seen(/^PATCH/)).toEqual([]);
  });
});

describe("a platform that fails", () => {
  test("a lost answer is no failure, in either direction", async () => {
    const world = await signedIn({ login: NARROW });
    world.tap.on(/^PATCH/, actThenDrop, 2);
    await world.ok("vulns list --elevate");
    expectAsBefore(world);
  });

  test("scopes that arrive after the run has given up are taken away by a later one", async () => {
    const world = await signedIn({ login: NARROW });
    world.tap.on(/^PATCH/, "drop", 1);
    expect((await world.run("vulns list --elevate")).code).toBe(8);
    await world.ok("whoami");
    await world.tap.seen(/^PATCH/)[0].pass();
    expect((await world.run("vulns list")).code).toBe(5);
    expectAsBefore(world);
  });

  test("and if they never arrive, that is forgotten after ten minutes", async () => {
    const world = await signedIn({ login: NARROW });
    world.tap.on(/^PATCH/, "drop", 1);
    await world.run("vulns list --elevate");
    world.clock.advance(600_000);
    await world.ok("whoami");
    expectAsBefore(world);
  });

  test.each([
    ["fails", BAD_GATEWAY],
    ["says yes and keeps them", { json: {} }],
  ])(
    "if taking them away %s, the run exits 1, and the next one does it, even read-only",
    async (_, answer) => {
      const world = await signedIn({ login: NARROW });
      const list = await underWay(world, "vulns list --elevate", /^GET \/vulnerabilities/);
      world.tap.on(/^PATCH/, answer);
      expect(await list.finish()).toMatchObject({
        code: 1,
        stdout: expect.stringContaining("SQL injection"),
        stderr: expect.stringMatching(/the command succeeded.*may still hold vulnerabilities:read/),
      });
      expect((await world.ok("whoami")).stdout).toContain(
        "left behind by an earlier run and not yet taken away",
      );
      world.tap.rules.length = 0;
      await world.ok("scans list --read-only");
      expectAsBefore(world);
    },
  );
});

describe("real processes", () => {
  async function narrowInstall() {
    const world = await installed({ token: false });
    await world.login(`${NARROW} --storage file`);
    return world;
  }

  async function signalled(world, signal, pattern = /^GET \/vulnerabilities/) {
    const gate = hold(world, pattern);
    const shell = world.spawn("exec pentestctl vulns list --elevate");
    await gate.reached();
    shell.kill(signal);
    return { ...(await shell.done), gate };
  }

  test.each(["SIGINT", "SIGTERM", "SIGHUP"])("%s takes the scopes away first", async (signal) => {
    const world = await narrowInstall();
    expect((await signalled(world, signal)).code).toBe(130);
    expectAsBefore(world);
  });

  test("Ctrl-C ends a run that waits for its stdin", async () => {
    const world = await narrowInstall();
    const shell = world.spawn(
      "mkfifo ids; exec pentestctl tickets preview - --provider jira --elevate <>ids",
    );
    await until(() => shell.stderr.includes("Added"));
    shell.kill("SIGINT");
    expect((await shell.done).code).toBe(130);
    expectAsBefore(world);
  });

  test("after SIGKILL, doctor names what is left, and the next run takes it away before it could use it", async () => {
    const world = await narrowInstall();
    await signalled(world, "SIGKILL");
    expect((await world.sh("pentestctl doctor")).stdout).toContain(
      "warn\televation\ta run left vulnerabilities:read behind",
    );
    expect(extra(world)).toEqual(["vulnerabilities:read"]);
    expect(await world.sh("pentestctl vulns list")).toMatchObject({
      code: 5,
      stderr: expect.stringContaining("left behind"),
    });
    expectAsBefore(world);
  });

  test("a SIGKILL before the platform has answered is undone too, and whoami names it", async () => {
    const world = await narrowInstall();
    (await signalled(world, "SIGKILL", /^PATCH/)).gate.open();
    await until(() => extra(world).length > 0);
    expect((await world.ok("whoami --json")).json).toMatchObject({
      scopes: expect.not.arrayContaining(["vulnerabilities:read"]),
      elevation: { in_use: [], left_behind: ["vulnerabilities:read"], undone: true },
    });
    expectAsBefore(world);
  });

  test("eight at once all succeed", async () => {
    const world = await narrowInstall();
    const lines = ["vulns list", "webhooks list", "assets list", "tickets preview 1 --provider jira"];
    const runs = await Promise.all(
      [...lines, ...lines].map((line) => world.sh(`pentestctl ${line} --elevate`)),
    );
    expect(runs.filter(({ code }) => code !== 0)).toEqual([]);
    expectAsBefore(world);
  });
});
