import { existsSync, readFileSync, statSync } from "node:fs";
import { marked } from "marked";
import { expect, test } from "vitest";
import { refused } from "../../support/refused.ts";
import { DAY, ids, releases } from "../../support/releases.ts";
import { BAD_GATEWAY } from "../../support/servers.ts";
import { withToken } from "../../support/world.ts";

async function aQuarter() {
  const world = await releases();
  const ago = (days) => new Date(world.clock.now() + DAY - days * DAY).toISOString();
  const fixedAfter = (days) => ({ status: "fixed", created_at: ago(50), status_changed_at: ago(50 - days) });
  world.scanWith([
    { severity: "critical", created_at: ago(8) },
    { status: "in_progress", created_at: ago(100), target: "admin.acme.example" },
    { severity: "low" },
    { severity: "medium", status: "snoozed", snoozed_until: ago(1) },
    { status: "snoozed", snoozed_until: ago(-3) },
    { status: "snoozed", snoozed_until: ago(-30) },
    { status: "ignored" },
    ...[1, 2, 10].map(fixedAfter),
  ]);
  return world;
}

test("the figures count what a gate would, and each breakdown adds up", async () => {
  const world = await aQuarter();
  const { json } = await world.ok("vulns stats --sla critical=7d,high=365d --json");
  const totals = (list, key) => Object.fromEntries(list.map((tally) => [tally[key], tally.total]));
  expect(json).toMatchObject({
    total: 4,
    by_severity: { critical: 1, high: 1, medium: 1, low: 1 },
    by_status: { open: 3, in_progress: 1, snoozed: 2, fixed: 3 },
    time_to_fix: { fixed: 3, median_days: 2, by_severity: { low: { fixed: 0, median_days: null } } },
    sla: { limit_days: { critical: 7, high: 365 }, total: 1, findings: [{ id: world.id(1) }] },
  });
  expect(Object.values(totals(json.by_age, "age"))).toEqual([2, 1, 0, 1]);
  expect(totals(json.by_target, "target")).toEqual({ "shop.acme.example": 3, "admin.acme.example": 1 });
  expect(totals(json.by_week, "week")).toEqual({ "2025-11-17": 1, "2026-02-16": 1, "2026-03-02": 2 });
  expect(ids(json.snoozes_ending)).toEqual([world.id(5)]);
  expect((await world.ok("vulns stats --status fixed --json")).json).toMatchObject({ total: 3, sla: null });
});

test("a terminal gets bars that fit, and a pipe their rows", async () => {
  const world = await aQuarter();
  expect((await world.ok("vulns stats --sla critical=7d", { terminal: 80 })).stdout).toMatchInlineSnapshot(`
    "4 open vulnerabilities in the whole workspace
    Since 2026-02-09, the number open rose from 1 to 4: 6 opened, 0 fixed, 3
      dismissed or snoozed.

    Open at the end of each week
      2025-12-15          ████████ 1
      2025-12-22          ████████ 1
      2025-12-29          ████████ 1
      2026-01-05          ████████████████████████████████ 4 (3 opened)
      2026-01-12          ████████████████ 2 (2 fixed)
      2026-01-19          ████████ 1 (1 fixed)
      2026-01-26          ████████ 1
      2026-02-02          ████████ 1
      2026-02-09          ████████ 1
      2026-02-16          ████████████████ 2 (1 opened)
      2026-02-23          ████████████████ 2
      2026-03-02          ████████████████████████████████ 4 (5 opened, 3 dismissed)

    By severity
      critical            ████████████████████████████████ 1
      high                ▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓ 1
      medium              ▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒ 1
      low                 ░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░░ 1

    By age
      under 7 days        ▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒░░░░░░░░░░░░░░░░ 2
      7 to 29 days        ████████████████ 1
      30 to 89 days       0
      90 days or more     ▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓ 1

    By target
      shop.acme.example   ███████████▒▒▒▒▒▒▒▒▒▒░░░░░░░░░░░ 3
      admin.acme.example  ▓▓▓▓▓▓▓▓▓▓▓ 1

    By the week in which they were found
      earlier             ▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓ 1
      2026-01-12          0
      2026-01-19          0
      2026-01-26          0
      2026-02-02          0
      2026-02-09          0
      2026-02-16          ████████████████ 1
      2026-02-23          0
      2026-03-02          ▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒▒░░░░░░░░░░░░░░░░ 2

    Median time to fix
      high                ▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓ 2 days (3 fixed)

    Open for longer than the limit
      critical, 7 days    ████████████████████████████████ 1

    The worst of those over the limit
    #  SEVERITY  TITLE                              WHERE                 FOUND
    1  critical  Orders of other customers can be   GET /api/orders/{id}  8 days ago
                 read by id

    Snoozes that end within 14 days
    #  SEVERITY  TITLE                               WHERE                 ENDS
    5  high      Orders of other customers can be    GET /api/orders/{id}  in 3 days
                 read by id
    "
  `);
  expect((await world.ok("vulns stats")).rows).toContainEqual([
    "By target",
    "shop.acme.example",
    "3",
    "1",
    "0",
    "1",
    "1",
  ]);
  expect((await world.ok("vulns stats --format markdown")).stdout).toContain("### By age");
});

test("nothing is said as nothing, unless the scan does not exist", async () => {
  const world = await withToken({ findings: 0 });
  expect((await world.ok("vulns stats", { terminal: 80 })).stdout).toContain("0 open vulnerabilities");
  await world.ok(`vulns report --output ${world.file("r.html")}`);
  expect(readFileSync(world.file("r.html"), "utf8")).toContain("No vulnerability is open.");
  expect((await world.run("vulns stats --scan scan_typo")).code).toBe(6);
});

test("a report in Markdown has the summary and each finding in full, inert, in a private file", async () => {
  const world = await withToken();
  const path = world.file("r.md");
  const { json } = await world.ok(`vulns report --sla critical=7d --output ${path} --json`);
  const html = marked.parse(readFileSync(path, "utf8"));
  expect([json.total, html.match(/<h4>Remediation/g).length, statSync(path).mode & 0o777]).toEqual([
    9, 9, 0o600,
  ]);
  expect(html).toMatch(
    /9 vulnerabilities are open, of which 2 are critical and 5 are high.*1 is over the time limit.*UNION SELECT/s,
  );
  expect(html).not.toMatch(/<img|<a /);
});

test("a report is whole or not written", async () => {
  const world = await withToken();
  expect(await world.run("vulns report --output r.pdf")).toMatchObject(refused("must end in .html or .md"));
  expect(await world.run(`vulns report --output ${world.file("no/r.md")}`)).toMatchObject(
    refused("folder does not exist"),
  );
  expect(world.tap.requests).toEqual([]);
  world.tap.on(new RegExp(world.id(3)), BAD_GATEWAY);
  expect([
    (await world.run(`vulns report --output ${world.file("r.html")}`)).code,
    existsSync(world.file("r.html")),
  ]).toEqual([7, false]);
});

test("a report of a scan that has not completed says so, and code keeps its lines", async () => {
  const world = await releases();
  world.scanWith([{ detail: { code_diff: "-a\n+b" } }], { status: "failed" });
  const { stderr } = await world.ok(`vulns report --scan latest --output ${world.file("r.html")}`);
  expect(stderr).toContain("has not completed (it is failed)");
  expect(readFileSync(world.file("r.html"), "utf8")).toMatch(
    /<li>Findings may be missing, since the scan \w+ has not completed.*<h4>Suggested fix<\/h4><pre>-a\n\+b/s,
  );
});

test("a vulnerability is counted as its newest open finding, at the severity of its worst", async () => {
  const world = await releases();
  world.scanWith([{}, { endpoint: "/b", severity: "critical" }]);
  world.scanWith([{}, { severity: "medium" }, { endpoint: "/b" }]);
  world.scanWith([{ title: "Other words" }, { endpoint: "/b" }]);
  const counted = async (flags = "") =>
    (await world.ok(`vulns stats --sla low=1s --json ${flags}`)).json.sla.findings;
  expect((await counted()).map(({ display_number, severity }) => `#${display_number} ${severity}`)).toEqual([
    "#7 critical",
    "#6 high",
    "#4 medium",
  ]);
  expect((await counted("--no-skip-repeats")).length).toBe(7);
});

test.each([
  [[], "sandbox:login-failed", /could not sign in.*left 3 vulnerabilities open/s],
  [["keeps-findings"], "all", /left 3 vulnerabilities open/],
])(
  "a report of an empty scan is refused if it is no clean one, with the quirks %j",
  async (quirks, focus, why) => {
    const world = await releases({ quirks });
    for (const words of ["all", focus]) await world.scanShop(words);
    expect(await world.run(`vulns report --scan latest --output ${world.file("r.md")}`)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(why),
    });
  },
);

test("a report reads no detail again that matching has read", async () => {
  const world = await releases();
  for (const title of ["Some words", "Other words"]) world.scanWith([{ title }]);
  await world.ok(`vulns report --output ${world.file("r.md")}`);
  expect(world.detailsRead().sort()).toEqual([world.id(1), world.id(2)].sort());
});
