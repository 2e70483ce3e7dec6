import { expect, test } from "vitest";
import { actThenDrop, closedPort, rewrite } from "../support/servers.ts";
import { signedIn, subscribe, withToken } from "../support/world.ts";

const LIST = /^GET \/vulnerabilities\?/;
const tooMany = (seconds) => ({
  status: 429,
  headers: { "retry-after": seconds },
  json: { detail: "Slow down" },
});

test("a sign-in sends its token and pins its workspace; an API token pins only when asked", async () => {
  const world = await signedIn();
  await world.ok("vulns list");
  world.useToken(world.sandbox.tokens.service.meta.secret);
  await world.ok("vulns list");
  await world.ok("vulns list --workspace org_acme --header-prefix X-Other");
  const [device, token, pinned] = world.tap.requests.map(({ headers }) => headers);
  expect(device).toMatchObject({
    authorization: expect.stringMatching(/^Bearer sbx_/),
    "x-service-workspace": "org_acme",
  });
  expect(token).not.toHaveProperty("x-service-workspace");
  expect(pinned["x-other-workspace"]).toBe("org_acme");
});

test.each([[{ status: 502, json: {} }], [{ status: 429, json: {} }], ["drop"]])(
  "a read is tried four times on %j",
  async (fault) => {
    const world = await withToken();
    world.tap.on(LIST, fault, 3);
    await world.ok("vulns list");
    expect(world.clock.slept).toEqual(world.clock.slept.toSorted((a, b) => a - b));
    world.tap.on(LIST, fault, 4);
    expect((await world.run("vulns list")).code).toBe(7);
    expect(world.tap.requests).toHaveLength(8);
  },
);

test("Retry-After is honoured up to 60 s, and reported beyond", async () => {
  const world = await withToken();
  const start = world.clock.now();
  world.tap.on(LIST, tooMany("60"), 1);
  await world.ok("vulns list");
  expect(world.clock.now() - start).toBe(60_000);

  world.tap.on(LIST, tooMany("61"), 1);
  expect(await world.run("vulns list")).toMatchObject({
    code: 7,
    stderr: expect.stringContaining("pause of 61 s"),
  });
  expect(world.tap.requests).toHaveLength(3);
});

test("Retry-After as a date holds back the whole batch, and nothing is lost or doubled", async () => {
  const world = await withToken({ findings: 40 });
  const resume = world.clock.now() + 30_000;
  const early = [];
  world.tap.on(/preview/, ({ line }) => void (world.clock.now() < resume && early.push(line)));
  world.tap.on(/preview/, tooMany(new Date(resume).toUTCString()), 1);
  const { json } = await world.ok("tickets preview --all --provider jira --json --concurrency 2");
  expect(json.map((item) => item.vulnerability_id)).toEqual([...world.acme.findings.keys()]);
  expect(early.length).toBeLessThanOrEqual(2);
});

test("a write is repeated after a 429, but not after a 5xx", async () => {
  const world = await withToken();
  world.tap.on(/^POST/, tooMany("1"), 1);
  await subscribe(world);
  world.tap.on(/^POST/, { status: 502, json: {} }, 1);
  expect((await world.run("webhooks create --url https://b.example --events '*'")).code).toBe(8);
  expect(world.tap.seen(/^POST/)).toHaveLength(3);
  expect(world.acme.webhooks).toHaveLength(1);
});

test("a write that never connected is exit 7, not an unknown outcome", async () => {
  const world = await withToken();
  const result = await world.run(`webhooks test wh_1 --base-url 127.0.0.1:${await closedPort()}`);
  expect(result).toMatchObject({ code: 7, stderr: expect.stringContaining("refused the connection") });
});

test("a lost answer to an update or a delete is settled by reading back", async () => {
  const world = await withToken();
  const { id } = await subscribe(world);
  world.tap.on(/^(PATCH|DELETE)/, "drop", 1);
  expect(await world.run(`webhooks update ${id} --disable`)).toMatchObject({
    code: 8,
    fix: `pentestctl webhooks get ${id}`,
  });
  world.tap.on(/^(PATCH|DELETE)/, actThenDrop);
  expect((await world.ok(`webhooks update ${id} --disable --json`)).json.is_active).toBe(false);
  await world.ok(`webhooks delete ${id} --yes`);
  expect(world.tap.seen(/^(PATCH|DELETE)/)).toHaveLength(3);
});

test("pages keep their order through a 429, with at most --concurrency in flight", async () => {
  const world = await withToken({ findings: 1250 });
  let [inFlight, most] = [0, 0];
  world.tap.on(LIST, async ({ pass }) => {
    most = Math.max(most, ++inFlight);
    return pass().finally(() => inFlight--);
  });
  world.tap.on(/page=4&/, tooMany("2"), 1);
  const { rows, stderr } = await world.ok("vulns list --all --sort-order asc --concurrency 3");
  expect(rows.map(([id]) => id)).toEqual([...world.acme.findings.keys()]);
  expect(stderr).toBe("");
  expect(most).toBeLessThanOrEqual(3);
});

test("a list says when it left rows out, and reads no more pages than it needs", async () => {
  const world = await withToken({ findings: 500 });
  expect(await world.ok("vulns list --limit 30")).toMatchObject({
    rows: { length: 30 },
    stderr: expect.stringContaining("30 of 500"),
  });
  expect((await world.ok("vulns list --limit 150")).rows).toHaveLength(150);
  expect(world.tap.requests).toHaveLength(3);
  expect((await world.ok("vulns list --limit 500")).stderr).toBe("");
});

test("a list that shifts drops the repeat, and fails as not whole", async () => {
  const world = await withToken({ findings: 150 });
  world.tap.on(
    /page=2&/,
    rewrite((page) => void Object.assign(page.items[0], { id: world.id(150) })),
  );
  const { code, rows, stderr } = await world.run("vulns list --all");
  expect([code, rows.length]).toEqual([7, 149]);
  expect(stderr).toContain("got 149 of 150");
});

test("a server that ignores the page number does not make a list endless", async () => {
  const world = await withToken();
  world.tap.on(LIST, { json: { items: [{ id: "a" }], meta: { total_items: 5, has_next: true } } });
  expect(await world.run("vulns list --all")).toMatchObject({
    rows: { length: 1 },
    stderr: expect.stringContaining("got 1 of 5"),
  });
});
