import { setTimeout as delay } from "node:timers/promises";
import { expect, test } from "vitest";
import { refused } from "../../support/refused.ts";
import { ids, releases } from "../../support/releases.ts";
import { actThenDrop, BAD_GATEWAY } from "../../support/servers.ts";
import { ESC, openTriage } from "../../support/triage.ts";
import { writesOf } from "../../support/webhooks.ts";
import { machine, signedIn, until, withToken } from "../../support/world.ts";

const statusesOf = (world) => [...world.acme.findings.values()].map(({ status }) => status);
const openIn = async (world) => ids((await world.ok("vulns list --current --json")).json);

test.each([
  ["a pipe", {}],
  ["a terminal whose output is piped", { keys: true }],
  ["CI", { terminal: 80, keys: true, env: { CI: "true" } }],
  ["a dumb terminal", { terminal: 80, keys: true, env: { TERM: "dumb" } }],
])("in %s it exits 2, and points to the list", async (_, options) => {
  const result = await machine().run("triage", options);
  expect(result).toMatchObject(refused("needs a person at a terminal"));
  expect(result.stderr).toMatch(/vulns list --current/);
});

test("the queue is that of `vulns list --current`, and each decision reaches the platform", async () => {
  const world = await withToken();
  const before = await openIn(world);
  const screen = await openTriage(world, "--json");
  await screen.shows(/^9 open: 2 critical, 5 high, 1 medium, 1 low.*The `q` parameter is joined/s);
  const { code, summary } = await screen.quit("fdaBehind the VPN\rdnNever rendered\rs2w\rVendor patch\rq");
  expect(code).toBe(0);
  const changed = before.slice(0, 4).map((id) => world.acme.findings.get(id));
  expect(changed.map(({ status, meta, snoozed_until }) => [status, meta.detail.note, snoozed_until])).toEqual(
    [
      ["fixed", undefined, null],
      ["ignored", "Behind the VPN", null],
      ["not_affected", "Never rendered", null],
      ["snoozed", "Vendor patch", "2026-03-15T12:00:00.000Z"],
    ],
  );
  expect(JSON.parse(summary).map(({ vulnerability_id, decision }) => [vulnerability_id, decision])).toEqual(
    changed.map(({ id, status }) => [id, status]),
  );
  expect(await openIn(world)).toEqual(before.slice(4));
});

test.each([
  ["f", ["in_progress", "open", "open", "fixed"]],
  ["daWhy\r", ["ignored", "open", "ignored", "ignored"]],
])("%j goes to the findings that need it, and u puts each back", async (keys, statuses) => {
  const world = await releases();
  world.scanWith([{ severity: "critical", status: "in_progress" }]);
  for (const title of [undefined, "Other words"]) world.scanWith([title ? { title } : {}]);
  world.scanWith([{}]);
  const before = statusesOf(world);
  const screen = await openTriage(world);
  await screen.press(keys, /^0 open/);
  await screen.saved();
  expect([statusesOf(world), await openIn(world)]).toEqual([statuses, []]);

  world.clock.advance(60_000);
  expect((await screen.quit("uq")).stderr).toContain("Nothing was changed");
  const { json } = await world.ok("vulns list --current --json");
  expect([statusesOf(world), json.length, json[0].vulnerability.returned]).toEqual([before, 1, false]);
});

test("an undo does not bring back a snooze that had ended", async () => {
  const world = await releases({ quirks: ["keeps-findings"] });
  await world.scanShop();
  const [finding] = [...world.acme.findings.values()].filter(({ severity }) => severity !== "critical");
  await world.set(finding, "--status snoozed --until 1d");
  finding.snoozed_until = "2026-01-01T00:00:00Z";
  const before = await openIn(world);
  const screen = await openTriage(world);
  await screen.press(`/#${finding.display_number}\rf`, /fixed/);
  await screen.quit("uq");
  expect([finding.status, await openIn(world)]).toEqual(["open", before]);
});

test("a change shows before its answer, and a refused one is taken back, and fails the run", async () => {
  const world = await withToken();
  const screen = await openTriage(world);
  world.tap.on(/^PATCH/, async () => {
    await screen.shows(/^8 open.*saving….*#1 .*fixed/s);
    return { status: 403, json: { detail: "This finding is locked" } };
  });
  await screen.press("f", /^9 open.*#1 [^\n]*refused.*This finding is locked/s);
  expect(await screen.quit()).toMatchObject({
    code: 5,
    stderr: expect.stringContaining("This finding is locked"),
  });
});

test("a lost answer is settled by reading back, or else is shown as unknown", async () => {
  const world = await withToken();
  const screen = await openTriage(world);
  world.tap.on(/^PATCH/, actThenDrop, 1);
  await screen.press("f", /saving/);
  await screen.saved();
  expect(screen.text()).toMatch(/^8 open/);
  world.tap.on(/^PATCH/, BAD_GATEWAY);
  await screen.press("f", /#6 .*unknown/);
  expect((await screen.quit()).code).toBe(8);
});

test.each([
  ["--status ignored", "f", "ignored"],
  ["--severity critical --reason Worse", "daWhy\r", "critical"],
])("what somebody has changed meanwhile (%s) is not overruled", async (flags, keys, word) => {
  const world = await releases();
  const [finding] = world.scanWith([{}]).findings;
  const screen = await openTriage(world);
  await world.set(finding, flags);
  await screen.press(keys, new RegExp(`#1 has become ${word} since`));
  expect([(await screen.quit()).code, writesOf(world).length]).toEqual([1, 1]);
});

test("q and Ctrl-C wait for the changes that the screen has shown", async () => {
  const world = await withToken();
  const screen = await openTriage(world);
  const { code, summary } = await screen.quit("fff\x03ff");
  expect([code, summary.match(/fixed/g).length, writesOf(world).length]).toEqual([130, 3, 3]);
});

test("a ticket is previewed, filed once, and then only updated", async () => {
  const world = await withToken();
  const screen = await openTriage(world);
  await screen.press("t", /Which tracker/);
  await screen.press("j", /Would create a Jira ticket.*Payments.*In Jira, create 1 ticket\?/s);
  expect(writesOf(world)).toEqual([]);
  await screen.press("y", /#1 .*PAY-101/);
  await screen.press("kt", /Would update the Jira ticket PAY-101/);
  expect(await screen.quit("nq")).toMatchObject({ code: 0, summary: expect.stringContaining("PAY-101") });
  expect(writesOf(world)).toHaveLength(1);
});

test("a flaw whose older finding got a ticket while the preview was on the screen gets no second", async () => {
  const world = await releases();
  const [older] = world.scanWith([{}]).findings;
  world.scanWith([{}]);
  const screen = await openTriage(world, "--provider jira");
  await screen.press("t", /create 1 ticket/);
  await world.ok(`tickets push ${older.id} --provider jira --yes`);
  await screen.press("y", /skipped SEC-101, repeats #1/);
  expect([(await screen.quit()).code, world.acme.tickets.size]).toEqual([0, 1]);
});

test("two screens that file the same tickets at once make one each, and hold no lock afterwards", async () => {
  const world = await releases();
  world.scanWith([{}, { endpoint: "/b" }]);
  const screens = [await openTriage(world, "--provider jira"), await openTriage(world, "--provider jira")];
  for (const screen of screens) await screen.press("  t", /create 2 tickets/);
  await Promise.all(screens.map((screen) => screen.press("y", /#1 .*SEC-10\d.*#2 .*SEC-10\d/s)));
  expect(world.tap.seen(/^POST/)).toHaveLength(2);
  expect((await world.ok("tickets push --all --provider jira --yes")).stderr).not.toContain("Waiting");
});

test("a retest asks first, and a second one buys nothing", async () => {
  const world = await withToken();
  // So that the retest does not end.
  world.tap.on(/^GET \/scans\/\w+$/, ({ line }) =>
    line.endsWith(world.acme.scans[0].id) ? undefined : "handled",
  );
  const screen = await openTriage(world);
  await screen.press("r", /Retest #1\? This may spend credits/);
  await screen.press("n", /No retest/);
  await screen.press("ryry", /under way already/);
  expect([(await screen.quit()).code, world.tap.seen(/^POST/).length]).toEqual([0, 1]);
});

test("in read-only mode it reads and previews, and says why it changes nothing", async () => {
  const world = await withToken();
  const screen = await openTriage(world, "--read-only --provider jira");
  await screen.press("f", /read-only\n.*read-only mode is on for this run, so nothing can be changed/s);
  await screen.press("t", /create 1 ticket/);
  await screen.press("y", /read-only mode is on/);
  expect([(await screen.quit("nq")).code, writesOf(world)]).toEqual([0, []]);
});

test.each([
  ["f", "vulnerabilities:write"],
  ["ry", "scans:write"],
])("a sign-in that may only read is told in place what %j needs", async (keys, scope) => {
  const world = await signedIn({ login: "--scope-profile read-only --ceiling full" });
  const screen = await openTriage(world);
  await screen.press(keys, new RegExp(`^9 open.*refused.*this sign-in.*${scope}.*fix: `, "s"));
  expect([(await screen.quit()).code, world.tap.seen(/^POST/)]).toEqual([5, []]);
});

test("with --elevate the change is made, and the scope is taken away at the end", async () => {
  const world = await signedIn({ login: "--scope-profile read-only --ceiling full" });
  const { code, stderr } = await (await openTriage(world, "--elevate")).quit("fq");
  expect([code, world.finding(1).status, stderr]).toEqual([
    0,
    "fixed",
    expect.stringMatching(/Added.*Took/s),
  ]);
});

test("a token says which scope it lacks, and that dependency findings are left out", async () => {
  const world = await withToken({ scopes: ["vulnerabilities:read", "scans:read"] });
  const screen = await openTriage(world);
  await screen.shows(/Dependency findings are left out/);
  await screen.press("t", /No preview: .*integrations:read/s);
  expect((await screen.quit()).code).toBe(0);
});

test("the first rows show while the rest is read, and q does not wait for that", async () => {
  const world = await withToken();
  world.tap.on(/sort_by=created_at/, "handled");
  const screen = await openTriage(world, "", { waits: false });
  await screen.shows(/^Reading all the findings.*SQL injection.*The `q` parameter/s);
  expect((await screen.quit()).code).toBe(0);
});

test("a queue that cannot be read, or is empty, closes the screen and says so", async () => {
  const world = await withToken();
  const empty = await (await openTriage(world, "--only returned")).run.done;
  expect([empty.code, empty.stderr]).toEqual([0, "No open vulnerability matches.\n"]);
  world.tap.on(/sort_by=created_at/, BAD_GATEWAY);
  const { code, stdout } = await (await openTriage(world)).run.done;
  expect([code, stdout.endsWith(`${ESC}[?1049l`)]).toEqual([7, true]);
});

test("o opens the finding's page, and e says why it cannot open a file", async () => {
  const world = await withToken();
  const screen = await openTriage(world);
  await screen.press("e", /cannot open the code of #1: .* is not a checkout/s);
  await screen.press("o");
  await until(() => world.opened.length > 0);
  expect(world.opened).toEqual([`${world.url}/issues/${world.id(1)}`]);
});

test("a retest's verdict is shown when it comes, and a confirmed fix leaves the queue", async () => {
  const world = await releases();
  world.scanWith([{ status: "in_progress" }, { endpoint: "/b" }]);
  const screen = await openTriage(world);
  await screen.press("  kry", /^1 open.*#1 [^\n]*fixed confirmed.*#2 [^\n]*stands/s);
  await screen.press("G", /Retest +scan_\w+: stands: #2 is not fixed/);
  await screen.press("u", /no change of status to undo/);
  expect(await screen.quit()).toMatchObject({
    code: 0,
    summary: expect.stringMatching(/confirmed.*stands/s),
  });
});

test("no retest is bought for a flaw that has been closed meanwhile, or whose newer finding is being retested", async () => {
  const world = await releases();
  const flaws = [{}, { endpoint: "/b" }];
  world.scanWith(flaws);
  const screen = await openTriage(world);
  const [retested, closed] = world.scanWith(flaws).findings;
  await world.set(closed, "--status fixed");
  await world.ok(`vulns retest ${retested.id} --yes`);
  world.tap.on(/^GET \/scans\/\w+$/, ({ line }) =>
    line.endsWith(retested.meta.retest.id) ? "handled" : undefined,
  );
  await screen.press("  ry", /^1 open.*#1 [^\n]*retesting.*#2 [^\n]*refused fixed/s);
  expect([(await screen.quit()).code, world.tap.seen(/^POST/).length]).toEqual([1, 1]);
});

test("a decision that is refused halfway is taken back on the platform too", async () => {
  const world = await releases();
  const [older] = world.scanWith([{ severity: "critical" }]).findings;
  world.scanWith([{}]);
  world.tap.on(new RegExp(`^PATCH .*${older.id}`), { status: 403, json: { detail: "Locked" } });
  const screen = await openTriage(world);
  await screen.press("daWhy\r", /^1 open.*Locked/s);
  expect([(await screen.quit()).code, statusesOf(world)]).toEqual([5, ["open", "open"]]);
});

test("after an undo, a colleague's decision of the same kind is theirs, and the row shows it", async () => {
  const world = await releases();
  const [finding] = world.scanWith([{}]).findings;
  const screen = await openTriage(world);
  await screen.press("fu", /Undone/);
  await screen.saved();
  await world.set(finding, "--status fixed");
  await screen.press("daWhy\r", /^0 open.*refused fixed/s);
  expect([(await screen.quit("uq")).code, finding.status]).toEqual([1, "fixed"]);
});

test("a decision waits for the ticket that was confirmed before it", async () => {
  const world = await releases();
  world.scanWith([{}]);
  const screen = await openTriage(world, "--provider jira");
  await screen.press("t", /create 1 ticket/);
  expect((await screen.quit("yfq")).code).toBe(0);
  expect(writesOf(world).map((line) => line.split(" ")[0])).toEqual(["POST", "PATCH"]);
});

test("Alt with a letter is no key, and a paste is none though its marks come in pieces", async () => {
  const world = await withToken();
  const screen = await openTriage(world);
  await screen.press(`daBehind the${ESC}f very old VPN`, /Behind the very old VPN/);
  for (const piece of [`${ESC}[200~, pasted${ESC}`, "[201~!"])
    await screen.press(piece).then(() => delay(60));
  await screen.shows(/VPN, pasted!/);
  expect([(await screen.quit(`${ESC}[200~fff\x03`)).code, writesOf(world)]).toEqual([130, []]);
});

test("a row that a filter matched only because it has no asset says so", async () => {
  const screen = await openTriage(
    await withToken({ quirks: ["unattributed"] }),
    "--domain admin.acme.example --provider jira",
  );
  await screen.press("/no-asset\r", /1 of 1.*belongs to no asset/s);
  await screen.press("t", /Asset +none/);
  await screen.quit("nq");
});

test("in another workspace than the pinned one, nothing is changed", async () => {
  const world = await withToken({ quirks: ["optional-pin"] });
  const { code } = await (await openTriage(world, "--workspace org_globex --header-prefix X-Other")).quit(
    "fq",
  );
  expect([code, writesOf(world)]).toEqual([4, []]);
});

test.each([{ json: {} }, { status: 204 }])("the answer %j to each write is no crash", async (answer) => {
  const world = await withToken();
  world.tap.on(/^(PATCH|POST)/, async ({ pass }) => (await pass()) && answer);
  const screen = await openTriage(world, "--provider jira");
  await screen.press("t", /create 1 ticket/);
  const { code, summary } = await screen.quit("yfjryq");
  expect([code, summary]).toEqual([0, expect.stringMatching(/PAY-101.*fixed.*scan_/s)]);
});
