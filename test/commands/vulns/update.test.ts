import { expect, test } from "vitest";
import { refused } from "../../support/refused.ts";
import { DAY, releases } from "../../support/releases.ts";
import { actThenDrop, BAD_GATEWAY, rewrite } from "../../support/servers.ts";
import { withToken } from "../../support/world.ts";

const statuses = (world) => [...world.acme.findings.values()].map(({ status }) => status);

test("an update by filter shows its total and asks; --status and --severity stay the new values", async () => {
  const world = await withToken();
  const before = statuses(world);
  const line = "vulns update --where-severity high --domain shop.acme.example --status ignored";
  expect(await world.run(line)).toMatchObject(refused("add --yes"));
  expect((await world.ok(`${line} --dry-run`)).rows.map(([, number]) => number)).toEqual(["2", "3"]);
  const declined = world.start(line, { terminal: 120, keys: true });
  await declined.answer("Change 2 findings: set the status to ignored?", "\r");
  expect([await declined.done, statuses(world)]).toMatchObject([
    { code: 1, stderr: expect.stringContaining("2 findings: 2 high") },
    before,
  ]);

  await world.ok(`${line} --yes`);
  const { json } = await world.ok(
    "vulns update --where-status ignored --severity low --reason VPN --yes --json",
  );
  expect(json).toMatchObject(
    [2, 3].map((display_number) => ({ display_number, status: "ignored", severity: "low" })),
  );
  expect((await world.ok(`${line} --yes --json`)).json).toEqual([]);
  expect(await world.run("vulns update --all --severity low --status ignored")).toMatchObject(
    refused("To filter, use --where-severity"),
  );
  expect(await world.run("vulns update 1 --all --status fixed --yes")).toMatchObject(refused("not both"));
});

test("get and history tell the end of a snooze, and why a severity was overridden", async () => {
  const world = await withToken();
  await world.ok("vulns update 1 --status snoozed --until 2026-03-10 --note 'Until the migration'");
  world.clock.advance(DAY);
  await world.ok("vulns update 1 --severity low --reason 'Behind the VPN'");
  expect((await world.ok("vulns get 1", { terminal: 80 })).stdout).toMatch(
    /Snoozed until +2026-03-10 \(in 8 days\)\n +Original severity +critical\n +Override reason +Behind the VPN/,
  );
  await world.ok("vulns check --repo acme/payments-api --fail-on low");
  world.clock.advance(9 * DAY);
  expect((await world.run("vulns check --repo acme/payments-api --fail-on low")).code).toBe(3);
  expect((await world.ok("vulns history 1")).rows.map((row) => row.slice(1))).toEqual([
    ["open → snoozed, until 2026-03-10", world.sandbox.tokens.admin.id, "Until the migration"],
    ["critical → low", world.sandbox.tokens.admin.id, "Behind the VPN"],
    ["snoozed → open", "system", "The snooze ended"],
  ]);
});

test("a history in pages is read whole, and an answer that is none is an error", async () => {
  const world = await withToken();
  const changes = Array.from({ length: 120 }, (_, index) => ({
    id: index,
    created_at: new Date(-index * DAY).toISOString(),
  }));
  world.tap.on(/history/, ({ query }) => {
    const [page, limit] = [query.get("page") ?? 1, query.get("limit") ?? 20];
    return { json: { items: changes.slice((page - 1) * limit, page * limit), meta: { total_items: 120 } } };
  });
  expect((await world.ok("vulns history 1 --json")).json).toEqual(changes.toReversed());
  world.tap.on(/history/, { json: {} });
  expect((await world.run("vulns history 1")).code).toBe(1);
});

test.each([
  ["--status snoozed --until 2026-02-28", "must be in the future"],
  ["--status snoozed --until friday", "takes a date"],
  ["--status snoozed --until 3M", "months or minutes"],
  ["--status ignored --until 3d", "only with --status snoozed"],
  ["--note x --until 3d", "needs --status"],
])("`vulns update 1 %s` is exit 2", async (flags, cause) => {
  const world = await withToken();
  expect([await world.run(`vulns update 1 ${flags}`), world.tap.requests]).toMatchObject([
    refused(cause),
    [],
  ]);
});

const SNOOZE = "--status snoozed --until 5d";

test("a snooze whose end did not hold is undone, and the rest are not sent", async () => {
  const world = await withToken({ quirks: ["endless-snooze"] });
  const before = statuses(world);
  const result = await world.run(`vulns update 2 1 3 ${SNOOZE} --concurrency 1`);
  expect([result.code, statuses(world), world.tap.seen(/^PATCH/).length]).toEqual([1, before, 2]);
  expect(result.stderr).toContain(`so ${world.id(2)} was set back to in_progress`);
  // One that was snoozed already keeps its old end.
  expect(await world.run(`vulns update 4 ${SNOOZE}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("as before"),
  });
  expect((await world.ok("vulns update 1 --status snoozed")).stderr).toContain("no end");
});

test("an answer that only echoes the end proves nothing, nor does a default of the platform's", async () => {
  const world = await withToken();
  world.tap.on(/^PATCH/, ({ json }) => {
    Object.assign(world.finding(1), { status: json().status, snoozed_until: "2027-01-01T00:00:00Z" });
    return { json: json() };
  });
  expect([(await world.run(`vulns update 1 ${SNOOZE}`)).code, world.finding(1).status]).toEqual([1, "open"]);
});

test.each([
  ["a lost answer", /^PATCH/, actThenDrop],
  ["an empty answer", /^PATCH/, async ({ pass }) => (await pass()) && { status: 204 }],
  [
    "an end that is kept as a date",
    /^GET/,
    rewrite((one) => ({ ...one, snoozed_until: one.snoozed_until?.slice(0, 10) })),
  ],
])("a snooze holds after %s", async (_, pattern, rule) => {
  const world = await withToken();
  world.tap.on(pattern, rule);
  await world.ok(`vulns update ${world.id(1)} ${SNOOZE}`);
  expect(world.finding(1).snoozed_until).toBe("2026-03-06T12:00:00.000Z");
});

test("a snooze that cannot be read back is undone, even after Ctrl-C; if that fails too, it is exit 8", async () => {
  const world = await withToken();
  const line = `vulns update ${world.id(1)} ${SNOOZE}`;
  const breakReads = () => void world.tap.on(/^GET/, BAD_GATEWAY, 4);
  world.tap.on(/^PATCH/, () => breakReads() ?? run.interrupt(), 1);
  const run = world.start(line);
  expect([(await run.done).code, world.finding(1).status]).toEqual([1, "open"]);

  world.tap.on(/^PATCH/, () => breakReads() ?? void world.tap.on(/^PATCH/, { status: 409, json: {} }), 1);
  expect(await world.run(line)).toMatchObject({
    code: 8,
    stderr: expect.stringContaining("may now be snoozed for ever"),
  });
});

test("--include-repeats changes the open duplicates too, and asks", async () => {
  const world = await withToken();
  for (const focus of ["all", "all", "sandbox:drift"])
    await world.ok(`scans start --domain shop.acme.example --focus ${focus} --wait`);
  await world.ok("vulns update 15 --status ignored");
  const line = "vulns update 2 --status fixed --include-repeats --json";
  expect(await world.run(line)).toMatchObject(refused("add --yes"));
  const numbers = async (flags) =>
    (await world.ok(`${line} ${flags}`)).json.map(({ display_number }) => display_number);
  // The duplicates come first, so that a run which is cut short can be run again.
  expect([await numbers("--dry-run"), await numbers("--match loose --yes")]).toEqual([
    [12, 2],
    [12, 18, 2],
  ]);
  await world.ok("vulns update 2 --status open --include-repeats --match loose --yes");
  expect([2, 12, 15, 18].map((number) => world.finding(number).status)).toEqual([
    "open",
    "open",
    "ignored",
    "open",
  ]);
});

test("lists take several assets by name, in one order, and the latest scan", async () => {
  const world = await withToken({ quirks: ["hidden-retest"] });
  const numbers = async (flags) =>
    (await world.ok(`vulns list ${flags}`)).rows.map(([, number]) => Number(number));
  const both = "--domain https://admin.acme.example/ --repo git@github.com:acme/payments-api.git";
  expect(await numbers(`${both} --sort-by cvss --limit 3`)).toEqual([1, 7, 8]);
  expect(await numbers(`${both} --sort-by severity --sort-order asc`)).toEqual([9, 8, 7, 1]);
  expect(await numbers("--scan latest")).toEqual([9, 8, 7, 6]);
  expect(await numbers("--scan LATEST --domain shop.acme.example")).toEqual([5, 4, 3, 2]);
  const env = { PENTESTCTL_TOKEN: world.sandbox.issue("service", ["vulnerabilities:read"]) };
  expect((await world.run("vulns list --domain shop.acme.example", { env })).code).toBe(5);
  expect((await world.ok(`vulns list --domain ${world.acme.domains[0].id}`, { env })).rows.length).toBe(4);
});

test("--include-repeats leaves a more severe duplicate alone, and names it", async () => {
  const world = await releases();
  for (const severity of ["medium", "low", "critical"]) world.scanWith([{ severity }]);
  const { stderr } = await world.ok("vulns update 1 --status ignored --include-repeats --yes");
  expect([statuses(world), stderr]).toEqual([
    ["ignored", "ignored", "open"],
    expect.stringContaining("not changed: #3"),
  ]);
});

test("an undo is sent although a late read shows the old status, and is itself read back", async () => {
  const world = await withToken({ quirks: ["endless-snooze"] });
  const line = `vulns update ${world.id(1)} ${SNOOZE}`;
  world.tap.on(
    /^GET/,
    rewrite((finding) => ({ ...finding, status: "open" })),
    2,
  );
  expect([(await world.run(line)).code, world.finding(1).status]).toEqual([1, "open"]);
  world.tap.on(/^PATCH/, ({ json }) => (json().status === "open" ? { json: {} } : undefined));
  expect(await world.run(line)).toMatchObject({
    code: 8,
    stderr: expect.stringContaining("snoozed for ever"),
  });
});
