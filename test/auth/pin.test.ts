import { describe, expect, test } from "vitest";
import { BAD_GATEWAY } from "../support/servers.ts";
import { writesOf } from "../support/webhooks.ts";
import { asStoredByOldRelease, everythingIn, signedIn, signedOut, withToken } from "../support/world.ts";

const OTHER_PREFIX = { headerPrefix: "X-Strix", quirks: ["optional-pin"] };
const START = "scans start --domain shop.acme.example";
const probes = (world) =>
  world.tap.requests.filter(({ headers }) => Object.values(headers).includes("org_pentestctl_doctor"));

describe("a platform that ignores the pin", () => {
  test.each([
    START,
    "vulns update 1 --status fixed",
    "scans report latest --yes",
    "api domains -f domain=a.example",
  ])("the change `%s` exits 4", async (line) => {
    const world = await withToken(OTHER_PREFIX);
    const { code, stderr } = await world.run(`${line} --workspace org_globex`);
    expect([code, stderr]).toEqual([4, expect.stringMatching(/--header-prefix.*--no-workspace/s)]);
    expect(world.tap.seen(/^(?!GET \/(scans\?limit=1|workspaces)$)/)).toEqual([]);
  });

  test.each([
    "scans wait scan_c104e751 --fail-on high",
    "vulns check --fail-on high",
    "vulns check",
    "reviews wait review_1 --fail-on high",
    "scans baseline scan_c104e751 --output -",
    "tokens list --expiring 1d",
  ])("the gate `%s` exits 4", async (line) => {
    const world = await withToken(OTHER_PREFIX);
    world.file(".pentestctl.json", '{"workspace": "org_globex", "sla": "high=1d"}');
    const { code, error } = await world.run(`${line} --json`);
    expect([code, error.code]).toEqual([4, "workspace_unconfirmed"]);
  });

  test("--no-workspace waives the pin, and the right prefix enforces it", async () => {
    const world = await withToken(OTHER_PREFIX);
    world.env.PENTESTCTL_WORKSPACE = "org_globex";
    await world.ok(`${START} --no-workspace`);
    expect(probes(world)).toEqual([]);
    const { code, error } = await world.run(`${START} --header-prefix X-Strix --json`);
    expect([code, error.code]).toEqual([4, "workspace_session_changed"]);
    await world.ok(`${START} --header-prefix X-Strix --workspace org_acme`);
  });

  test("a personal token's workspace is read instead", async () => {
    const world = await signedOut(OTHER_PREFIX);
    world.useToken(world.sandbox.issue("personal"));
    expect([(await world.run(`${START} --workspace org_globex`)).code, writesOf(world)]).toEqual([4, []]);
    await world.ok(`${START} --workspace org_acme`);
  });

  test("so is that of a sign-in from release 0.2.0, which can still move back", async () => {
    const world = await signedIn(OTHER_PREFIX);
    asStoredByOldRelease(world);
    await world.ok(START);
    world.sandbox.platform.tokens.at(-1).meta.workspace = world.sandbox.platform.workspaces[1];
    world.tap.requests.length = 0;
    expect([(await world.run("domains add a.example")).code, writesOf(world)]).toEqual([4, []]);
    await world.ok("workspaces use Acme");
  });

  test("a dead token is named as such", async () => {
    const world = await withToken(OTHER_PREFIX);
    const result = await world.run(`${START} --workspace org_acme`, {
      env: { PENTESTCTL_TOKEN: "sbx_gone" },
    });
    expect(result).toMatchObject({ code: 4, fix: "give a valid token in PENTESTCTL_TOKEN" });
  });
});

test("a probe that fails lets no write through", async () => {
  const world = await withToken();
  world.tap.on(/^GET \/scans\?limit=1$/, BAD_GATEWAY);
  expect([(await world.run(`${START} --workspace org_acme`)).code, writesOf(world)]).toEqual([7, []]);
});

test("reads never probe, nor does a new sign-in, and an old one only until its first change", async () => {
  const world = await signedIn();
  await world.ok(START);
  asStoredByOldRelease(world);
  const stored = everythingIn(world.config);
  for (const line of [
    "vulns list",
    "api domains",
    "scans wait scan_c104e751",
    "tickets push 1 --provider jira --dry-run",
  ])
    await world.ok(line);
  expect([probes(world), everythingIn(world.config)]).toEqual([[], stored]);
  await world.ok(START);
  await world.ok(START);
  expect(probes(world)).toHaveLength(1);
});

describe("login", () => {
  test.each([[["optional-pin"]], [[]]])("finds the prefix, with the quirks %j", async (quirks) => {
    const world = await signedIn({ headerPrefix: "X-Strix", quirks });
    await world.ok(START);
    expect(world.tap.seen(/^POST/)[0].headers["x-strix-workspace"]).toBe("org_acme");
    expect(probes(world)).toEqual([]);
  });

  test("keeps a prefix that was given, and signs in although the probe fails", async () => {
    const world = await signedOut(OTHER_PREFIX);
    await world.login("--header-prefix X-Mine");
    expect((await world.ok("accounts token --json")).json.headers).toHaveProperty("X-Mine-Workspace");
    world.tap.on(/^GET \/scans/, BAD_GATEWAY);
    expect((await world.login()).code).toBe(0);
    expect(everythingIn(world.config)).not.toContain("enforced_header");
  });

  test("holds a service key to --workspace", async () => {
    const world = await signedOut(OTHER_PREFIX);
    const stdin = world.sandbox.issue("service");
    expect((await world.login("--with-token --workspace org_globex", { stdin })).code).toBe(4);
    expect((await world.ok("accounts list --json")).json).toEqual([]);
    expect((await world.login("--with-token --workspace org_acme", { stdin })).code).toBe(0);
  });
});
