import { expect, test } from "vitest";
import { refused } from "../../support/refused.ts";
import { dependency, ids, PLATFORMS, releases } from "../../support/releases.ts";
import { BAD_GATEWAY } from "../../support/servers.ts";
import { withToken } from "../../support/world.ts";

const push = (world, selection, flags = "") =>
  world.run(`tickets push ${selection} --provider jira --skip-repeats --yes --json ${flags}`);
const outcomes = ({ json }) => json.map(({ outcome }) => outcome);
const filed = (world) => [...world.acme.tickets.values()].map(({ vulnerability_id }) => vulnerability_id);

test.each(PLATFORMS)("each vulnerability gets one ticket on a platform that %s", async (_, quirks) => {
  const world = await releases({ quirks });
  for (const focus of ["all", "sandbox:drift sandbox:worse", "sandbox:new"]) {
    await world.scanShop(focus);
    const runs = await Promise.all(
      [1, 2].map(() => push(world, "--domain shop.acme.example", "--match loose")),
    );
    expect(runs.map(({ code }) => code)).toEqual([0, 0]);
  }
  expect([world.acme.tickets.size, world.acme.groups.length]).toEqual([4, 2]);
});

test("a repeat is skipped with its twin's link, whichever scan is the later, and says that it rose", async () => {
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

test("twins in one run get one ticket, as the plan says; two in one scan get two", async () => {
  const world = await releases();
  for (const drafts of [[{}], [{}, {}], [{}, {}]]) world.scanWith(drafts);
  const plan = await push(world, "--all", "--dry-run");
  expect(plan.json.map(({ action }) => action ?? "create")).toEqual([
    "create",
    "create",
    "skip",
    "skip",
    "skip",
  ]);
  const result = await push(world, "--all");
  expect(outcomes(result)).toEqual(["created", "created", "skipped", "skipped", "skipped"]);
  expect(new Set(result.json.map(({ ticket_url }) => ticket_url)).size).toBe(2);
});

test.each([
  ["was refused", { status: 422, json: { detail: "No" } }, 1, ["failed", "created", "skipped"]],
  ["may have arrived", "drop", 8, ["unknown", "skipped", "skipped"]],
])("after a twin's push that %s", async (_, answer, exit, expected) => {
  const world = await releases();
  for (const _ of expected) world.scanWith([{}]);
  world.tap.on(/push/, answer, 1);
  const result = await push(world, "--all");
  expect([result.code, outcomes(result)]).toEqual([exit, expected]);
  await push(world, "--all", "--only create");
  expect(world.acme.tickets.size).toBe(1);
});

test("a fixed twin's ticket does not count, and a twin whose preview fails stops the push", async () => {
  const world = await releases();
  const [old] = world.scanWith([{}]).findings;
  await push(world, old.id);
  const { id } = world.scanWith([{}]);
  world.tap.on(new RegExp(`${old.id}/preview`), BAD_GATEWAY, 4);
  expect(await push(world, `--scan ${id}`)).toMatchObject({
    code: 7,
    stderr: expect.stringContaining("cannot tell whether it is a repeat"),
  });
  await world.set(old, "--status fixed");
  expect(outcomes(await push(world, `--scan ${id}`))).toEqual(["created"]);
});

test("a twin that is filed while a person decides is noticed", async () => {
  const world = await releases();
  for (const _ of [1, 2]) world.scanWith([{}]);
  const asked = world.start("tickets push 2 --provider jira --skip-repeats", { terminal: 120, keys: true });
  await asked.answer("Push 1 finding", "");
  await push(world, "1");
  await asked.answer("Push 1 finding", "y\r");
  expect([(await asked.done).stdout, filed(world)]).toEqual([
    expect.stringContaining("repeats #1"),
    [world.id(1)],
  ]);
});

test("only the selection and its twins are previewed", async () => {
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

test("dependency findings and a retest's findings have twins too", async () => {
  const world = await releases({ quirks: ["retest-rows"] });
  const first = world.scanWith([dependency(), {}]);
  await push(world, ids(first.findings).join(" "));
  const [again] = world.scanWith([dependency()]).findings;
  await world.run("vulns retest 2 --wait --yes");
  expect((await push(world, `${again.id} 4`)).json.map(({ repeats }) => repeats)).toEqual(
    ids(first.findings),
  );
});

test("--carry-triage files nothing for what was dismissed, unless it has got worse", async () => {
  const world = await releases();
  world.scanWith([{ status: "not_affected" }, { status: "ignored", endpoint: "/b" }]);
  world.scanWith([{}, { endpoint: "/b", severity: "critical" }]);
  expect((await push(world, "--all", "--carry-triage")).json).toMatchObject([
    { outcome: "skipped", reason: "repeats #1, which is not_affected", ticket_url: null },
    { outcome: "created" },
  ]);
  expect(await world.run("tickets push --all --match loose --yes")).toMatchObject(
    refused("needs --skip-repeats or --carry-triage"),
  );
});

test("a push by scan at a terminal counts the repeats, and a script makes no such requests", async () => {
  const world = await releases();
  await push(world, `--scan ${world.scanWith([{}, { endpoint: "/b" }]).id}`);
  const line = `tickets push --scan ${world.scanWith([{}, { endpoint: "/b", title: "Other words" }]).id} --provider jira --dry-run`;
  expect((await world.ok(line, { terminal: 120 })).stderr).toMatch(
    /2 of the new tickets repeat.*add --skip-repeats --match loose/s,
  );
  world.tap.requests.length = 0;
  await world.ok(line);
  expect(world.tap.requests.length).toBe(3);
  expect((await world.ok(`${line} --skip-repeats`)).stdout).toContain("probably #2");
});

test("`tickets list` has the findings with a ticket, and fails if one cannot be told", async () => {
  const world = await withToken();
  const { json } = await world.ok("tickets list 1 2 5 --provider jira --json");
  expect(json).toMatchObject([
    { display_number: 2, remote_ticket_id: "SEC-101", ticket_url: expect.stringContaining("/jira/SEC-101") },
    { display_number: 5, status: "fixed", ticket_url: null },
  ]);
  expect((await world.ok("tickets list --all --provider jira")).stderr).toContain("1 of 8 findings");
  await world.ok("scans start --domain shop.acme.example --wait");
  expect(
    (await world.ok("tickets list --scan latest --provider jira --include-repeats --json")).json,
  ).toMatchObject([{ repeats: world.id(2), remote_ticket_id: "SEC-101" }]);
  world.tap.on(new RegExp(`${world.id(1)}/preview`), BAD_GATEWAY);
  const failed = await world.run("tickets list --all --provider jira");
  expect([failed.code, failed.rows[0].at(-1)]).toEqual([1, expect.stringContaining("Bad gateway")]);
});

test("with --carry-triage, recording a fix files no ticket for the twins from before it, and one for a return", async () => {
  const world = await releases();
  for (const _ of [1, 2]) world.scanWith([{}]);
  await push(world, "--all", "--carry-triage");
  await world.set(world.finding(1), "--status fixed");
  world.scanWith([{}]);
  expect(outcomes(await push(world, "--all", "--carry-triage"))).toEqual(["skipped", "created"]);
});

test.each([
  [{ mode: "linked", existing_ticket: { ticket_url: "https://t.example/1" } }, "skipped"],
  [{ mode: "blocked" }, "failed"],
])("a twin whose preview is %j gets no second ticket", async (preview, outcome) => {
  const world = await releases();
  for (const _ of [1, 2]) world.scanWith([{}]);
  world.tap.on(new RegExp(`${world.id(1)}/preview`), { json: { ...preview, ticket: {} } });
  expect([outcomes(await push(world, "2")), filed(world)]).toEqual([[outcome], []]);
});
