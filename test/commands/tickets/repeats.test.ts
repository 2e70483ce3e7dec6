import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { refused } from "../../support/refused.ts";
import { code, dependency, ids, PLATFORMS, releases } from "../../support/releases.ts";
import { BAD_GATEWAY } from "../../support/servers.ts";
import { everythingIn, withToken } from "../../support/world.ts";

const push = (world, selection, flags = "") =>
  world.run(`tickets push ${selection} --provider jira --yes --json ${flags}`);
const outcomes = ({ json }) => json.map(({ outcome }) => outcome);
const filed = (world) => [...world.acme.tickets.values()].map(({ vulnerability_id }) => vulnerability_id);

test.each(PLATFORMS)("each vulnerability gets one ticket on a platform that %s", async (_, quirks) => {
  const world = await releases({ quirks });
  for (const focus of ["all", "sandbox:drift sandbox:worse", "sandbox:new"]) {
    await world.scanShop(focus);
    const runs = await Promise.all([1, 2].map(() => push(world, "--domain shop.acme.example")));
    expect(runs.map(({ code }) => code)).toEqual([0, 0]);
  }
  expect([world.acme.tickets.size, world.acme.groups.length]).toEqual([4, 2]);
});

test("a repeat is skipped with its duplicate's link, whichever scan is the later, and says that it rose", async () => {
  const world = await releases();
  const [before, middle, after] = [{}, { severity: "medium" }, { severity: "critical" }].map(
    (one) => world.scanWith([one]).findings[0],
  );
  const [{ ticket_url }] = (await push(world, middle.id)).json;
  expect((await push(world, `${before.id} 3`)).json).toMatchObject([
    { outcome: "skipped", ticket_url, repeats: middle.id, reason: "repeats #2, rose from medium to high" },
    { outcome: "skipped", ticket_url, vulnerability_id: after.id },
  ]);
  expect([outcomes(await push(world, middle.id)), filed(world)]).toEqual([["updated"], [middle.id]]);
  const { stdout } = await world.ok("tickets preview 3 --provider jira --skip-repeats");
  expect(stdout).toMatch(new RegExp(`Would skip.*repeats #2.*${ticket_url}`, "s"));
  expect(
    (await world.ok("tickets preview 3 --provider linear --skip-repeats --json")).json[0].action,
  ).toBeUndefined();
});

test("duplicates in one run get one ticket, as the plan says; two in one scan get two", async () => {
  const world = await releases();
  for (const drafts of [[{}], [{}, {}], [{}, {}]]) world.scanWith(drafts);
  expect((await push(world, "--all", "--dry-run")).json.length).toBe(2);
  const plan = await push(world, "2 3 1 4 5", "--dry-run");
  expect(plan.json.map(({ action }) => action ?? "create")).toEqual([
    "create",
    "create",
    "skip",
    "skip",
    "skip",
  ]);
  const result = await push(world, "2 3 1 4 5");
  expect(outcomes(result)).toEqual(["created", "created", "skipped", "skipped", "skipped"]);
  expect(new Set(result.json.map(({ ticket_url }) => ticket_url)).size).toBe(2);
});

test.each([
  ["was refused", { status: 422, json: { detail: "No" } }, 1, ["failed", "created", "skipped"]],
  ["may have arrived", "drop", 8, ["unknown", "skipped", "skipped"]],
])("after a duplicate's push that %s", async (_, answer, exit, expected) => {
  const world = await releases();
  for (const _ of expected) world.scanWith([{}]);
  world.tap.on(/push/, answer, 1);
  const result = await push(world, "1 2 3");
  expect([result.code, outcomes(result)]).toEqual([exit, expected]);
  await push(world, "--all", "--only create");
  expect(world.acme.tickets.size).toBe(1);
});

test("a fixed duplicate's ticket does not count, and a duplicate whose preview fails stops the push", async () => {
  const world = await releases();
  const [old] = world.scanWith([{}]).findings;
  await push(world, old.id);
  let { id } = world.scanWith([{}]);
  world.tap.on(new RegExp(`${old.id}/preview`), BAD_GATEWAY, 4);
  expect(await push(world, `--scan ${id}`)).toMatchObject({
    code: 7,
    stderr: expect.stringContaining("cannot tell whether it is a repeat"),
  });
  await world.set(old, "--status fixed");
  expect(outcomes(await push(world, `--scan ${id}`))).toEqual([]);
  ({ id } = world.scanWith([{}]));
  expect(outcomes(await push(world, `--scan ${id}`))).toEqual(["created"]);
});

test("a duplicate that is filed while a person decides is noticed", async () => {
  const world = await releases();
  for (const _ of [1, 2]) world.scanWith([{}]);
  const asked = world.start("tickets push 2 --provider jira", { terminal: 120, keys: true });
  await asked.answer("Push 1 finding", "");
  await push(world, "1");
  await asked.answer("Push 1 finding", "y\r");
  expect([(await asked.done).stdout, filed(world)]).toEqual([
    expect.stringContaining("repeats #1"),
    [world.id(1)],
  ]);
});

test.each([
  ["gets a ticket", (world) => push(world, "2"), [2]],
  ["is dismissed", (world) => world.set(world.finding(2), "--status not_affected"), []],
])(
  "a duplicate that a scan reports while a person decides, and that %s, is noticed",
  async (_, change, numbers) => {
    const world = await releases();
    world.scanWith([{}]);
    const asked = world.start("tickets push --all --provider jira", { terminal: 120, keys: true });
    await asked.answer("Push 1 finding", "");
    world.scanWith([{}]);
    await change(world);
    await asked.answer("Push 1 finding", "y\r");
    expect([(await asked.done).stdout, filed(world)]).toEqual([
      expect.stringContaining("repeats #2"),
      numbers.map(world.id),
    ]);
  },
);

test("only the selection and its duplicates are previewed", async () => {
  const world = await releases();
  const others = Array.from({ length: 20 }, (_, index) => ({ endpoint: `/${index}`, severity: "low" }));
  const scans = [1, 2].map(() => world.scanWith([{}, ...others]));
  await push(world, "--scan latest --min-severity high", "--dry-run");
  expect(
    world.tap
      .seen(/preview/)
      .map(({ line }) => line.split("/")[2])
      .sort(),
  ).toEqual(ids(scans.map(({ findings }) => findings[0])).sort());
  expect(world.detailsRead()).toEqual([]);
});

test("dependency findings and a retest's findings have duplicates too", async () => {
  const world = await releases({ quirks: ["retest-rows"] });
  const first = world.scanWith([dependency(), {}]);
  await push(world, ids(first.findings).join(" "));
  const [again] = world.scanWith([dependency()]).findings;
  await world.run("vulns retest 2 --wait --yes");
  expect((await push(world, `${again.id} 4`)).json.map(({ repeats }) => repeats)).toEqual(
    ids(first.findings),
  );
});

test("nothing is filed for what a decision covers, unless it has got worse or is asked for", async () => {
  const world = await releases();
  world.scanWith([{ status: "not_affected" }, { status: "ignored", endpoint: "/b" }]);
  world.scanWith([{}, { endpoint: "/b", severity: "critical" }]);
  expect((await push(world, "--all")).json).toMatchObject([{ display_number: 4, outcome: "created" }]);
  expect((await push(world, "3 1")).json).toMatchObject([
    { outcome: "skipped", reason: "repeats #1, which is not_affected", ticket_url: null },
    { outcome: "skipped", reason: expect.stringContaining("not_affected") },
  ]);
  for (const selection of ["3 --no-carry-triage", "--status not_affected"])
    expect((await push(world, selection, "--dry-run")).json, selection).toMatchObject([{ mode: "create" }]);
  expect(await push(world, "--all", "--skip-repeats --no-skip-repeats")).toMatchObject(
    refused("--no-skip-repeats"),
  );
});

test("a filter updates the live ticket, and only --no-skip-repeats files a second", async () => {
  const world = await releases();
  await push(world, `--scan ${world.scanWith([{}]).id}`);
  const { id } = world.scanWith([{}]);
  expect((await push(world, "--all")).json).toMatchObject([{ display_number: 1, outcome: "updated" }]);
  expect((await push(world, `--scan ${id}`)).json).toMatchObject([
    { outcome: "skipped", repeats: world.id(1) },
  ]);
  expect(outcomes(await push(world, `--scan ${id}`, "--no-skip-repeats"))).toEqual(["created"]);
});

test("a preview of ids is the platform's own answer, at one request each", async () => {
  const world = await releases();
  for (const _ of [1, 2, 3]) world.scanWith([{}]);
  await push(world, "1");
  world.tap.requests.length = 0;
  const { json } = await world.ok(`tickets preview ${world.id(2)} ${world.id(3)} --provider jira --json`);
  expect([json.map(({ mode }) => mode), world.tap.requests.length]).toEqual([["create", "create"], 2]);
});

describe("while a push may still land", () => {
  /** The tracker gets the first push only at `land`, and its answer is lost. */
  async function inDoubt() {
    const world = await releases();
    for (const _ of [1, 2]) world.scanWith([{}]);
    const lose = ({ pass }) => {
      world.land = pass;
      return "drop";
    };
    world.tap.on(/push/, lose, 1);
    expect(outcomes(await push(world, "1"))).toEqual(["unknown"]);
    return world;
  }

  test("its duplicate waits, and finds the ticket once it has", async () => {
    const world = await inDoubt();
    expect(await push(world, "2")).toMatchObject({
      code: 7,
      json: [{ outcome: "skipped" }],
      error: { code: "push_in_doubt" },
    });
    await world.land();
    expect([await push(world, "2"), filed(world)]).toMatchObject([
      { code: 0, json: [{ outcome: "skipped", repeats: world.id(1) }] },
      [world.id(1)],
    ]);
  });

  test("a filter pushes the same finding again, which the platform files once", async () => {
    const world = await inDoubt();
    await push(world, "--all");
    await world.land();
    expect(filed(world)).toEqual([world.id(1)]);
  });

  test("the duplicate is filed once ten minutes have shown that it never will", async () => {
    const world = await inDoubt();
    world.clock.advance(10 * 60_000);
    expect([outcomes(await push(world, "2")), readdirSync(world.config).join()]).toEqual([
      ["created"],
      expect.not.stringContaining("pushing"),
    ]);
  });

  test("it is on the disk before it is sent, for a run that is killed", async () => {
    const world = await releases();
    world.scanWith([{}]);
    let noted = "";
    world.tap.on(/push/, () => {
      noted = everythingIn(world.config);
    });
    await push(world, "1");
    expect(noted).toContain(`"id":"${world.id(1)}","state":"sent"`);
  });
});

test("a push needs no config folder that can be written", async () => {
  const world = await releases();
  world.scanWith([{}]);
  world.env.PENTESTCTL_CONFIG_DIR = `${world.file("a-file", "")}/config`;
  expect(outcomes(await push(world, "1"))).toEqual(["created"]);
});

test.each([
  ["the list of findings", /vulnerabilities\?.*page=/, BAD_GATEWAY],
  ["a detail", /^GET \/vulnerabilities\/\w+$/, { status: 403, json: {} }],
  ["a history", /history/, BAD_GATEWAY],
  ["the scans", /^GET \/scans/, { status: 403, json: {} }],
])("no ticket is filed if %s cannot be read", async (_, route, answer) => {
  const world = await releases();
  await world.set(world.scanWith([code("a.ts")]).findings[0], "--status ignored");
  world.scanWith([code("a.ts", { severity: "critical" })]);
  world.tap.on(route, answer);
  const failed = await push(world, "--all");
  expect([failed.code > 0, failed.stdout, filed(world)]).toEqual([true, "", []]);
});

test("`tickets list` has the findings with a ticket, and fails if one cannot be told", async () => {
  const world = await withToken();
  const { json } = await world.ok("tickets list 1 2 5 --provider jira --json");
  expect(json).toMatchObject([
    { display_number: 2, remote_ticket_id: "SEC-101", ticket_url: expect.stringContaining("/jira/SEC-101") },
    { display_number: 5, status: "fixed", ticket_url: null },
  ]);
  expect((await world.ok("tickets list --all --provider jira")).stderr).toContain("1 of 9 vulnerabilities");
  await world.ok("scans start --domain shop.acme.example --wait");
  expect((await world.ok("tickets list --scan latest --provider jira --json")).json).toMatchObject([
    { repeats: world.id(2), remote_ticket_id: "SEC-101" },
  ]);
  world.tap.on(new RegExp(`${world.id(1)}/preview`), BAD_GATEWAY);
  const failed = await world.run("tickets list --all --provider jira");
  expect([failed.code, failed.rows[0].at(-1)]).toEqual([1, expect.stringContaining("Bad gateway")]);
});

test("recording a fix files no ticket for the duplicates from before it, and one for a return", async () => {
  const world = await releases();
  for (const _ of [1, 2]) world.scanWith([{}]);
  await push(world, "--all");
  await world.set(world.finding(2), "--status fixed");
  expect(outcomes(await push(world, "--all"))).toEqual([]);
  world.scanWith([{}]);
  expect([outcomes(await push(world, "--all")), filed(world)]).toEqual([["created"], [2, 3].map(world.id)]);
});

test.each([
  [{ mode: "linked", existing_ticket: { ticket_url: "https://t.example/1" } }, "skipped"],
  [{ mode: "blocked" }, "failed"],
])("a duplicate whose preview is %j gets no second ticket", async (preview, outcome) => {
  const world = await releases();
  for (const _ of [1, 2]) world.scanWith([{}]);
  world.tap.on(new RegExp(`${world.id(1)}/preview`), { json: { ...preview, ticket: {} } });
  expect([outcomes(await push(world, "2")), filed(world)]).toEqual([[outcome], []]);
});

test("a proxy's 404 for a duplicate's preview is no sign that the duplicate has no ticket", async () => {
  const world = await releases();
  const [older, newer] = [1, 2].map(() => world.scanWith([{}]).findings[0]);
  await push(world, older.id);
  const page = { status: 404, headers: { "content-type": "text/html" }, body: "<html>Not Found</html>" };
  world.tap.on(new RegExp(`${older.id}/preview`), page);
  expect([outcomes(await push(world, newer.id)), filed(world)]).toEqual([["failed"], [older.id]]);
});
