import { marked } from "marked";
import { expect, test } from "vitest";
import { addScan } from "../../src/sandbox/simulation/records.ts";
import { DAY, ids, releases } from "../support/releases.ts";
import { BAD_GATEWAY } from "../support/servers.ts";
import { openTriage } from "../support/triage.ts";
import { subscribe, withToken, words } from "../support/world.ts";

const SLA = "--sla critical=7d";

/** One of everything that needs attention. */
async function aMonday() {
  const world = await releases();
  const [old, back, dismissed, snoozed] = [
    { severity: "critical", endpoint: "/old" },
    { endpoint: "/back" },
    { endpoint: "/no" },
    { endpoint: "/later" },
  ];
  const { findings } = world.scanWith([old, back, dismissed, snoozed]);
  await world.set(findings[1], "--status fixed");
  await world.set(findings[2], "--status not_affected");
  await world.set(findings[3], "--status snoozed --until 20d");
  world.clock.advance(9 * DAY);
  world.scanWith([old, back, { ...dismissed, title: "Other words" }, { endpoint: "/new", severity: "low" }]);

  const [shop, admin] = world.acme.domains;
  for (const repository of world.acme.repositories) repository.last_scan_at = null;
  world.failed = world.scanWith([], { asset: admin, status: "failed" });
  world.locked = world.scanWith([], { asset: shop });
  world.locked.record.meta.loginFailed = true;
  world.running = addScan(world.acme, [world.acme.repositories[0]], { status: "running" });
  await subscribe(world, "https://hooks.example.com/T000/SECRET");
  world.acme.webhooks[0].last_failure_at = world.sandbox.platform.iso();
  return world;
}

test("JSON has each thing that needs attention", async () => {
  const world = await aMonday();
  const { json } = await world.ok(`status ${SLA} --json`);
  const places = (part) => json[part].map(({ endpoint }) => endpoint);
  expect(Object.keys(json)).toEqual(
    "open new returned overdue to_confirm snoozes_ending scans unscanned webhooks unread".split(" "),
  );
  expect(json.open).toEqual({ total: 4, by_severity: { critical: 1, high: 2, medium: 0, low: 1 } });
  expect(["new", "returned", "overdue", "to_confirm", "snoozes_ending"].map(places)).toEqual([
    ["/new"],
    ["/back"],
    ["/old"],
    ["/no"],
    ["/later"],
  ]);
  expect(json.scans.map(({ id, attention }) => [id, attention])).toEqual([
    [world.running.id, "running"],
    [world.locked.id, "login_failed"],
    [world.failed.id, "failed"],
  ]);
  expect(ids(json.unscanned).sort()).toEqual(ids([world.acme.domains[1], ...world.acme.repositories]).sort());
  expect([ids(json.webhooks), json.unread]).toEqual([ids(world.acme.webhooks), []]);
  expect((await world.ok("status --new-within 30d --jq '.new | length'")).stdout).toBe("3\n");
});

test("all of it fits 80 by 24, and more rows get more room", async () => {
  const world = await aMonday();
  await world.ok("config set sla critical=7d");
  const screen = async (rows) =>
    (await world.ok("status", { terminal: 80, rows })).stdout.replace(/:\d+:/, ":");
  expect(await screen(24)).toMatchInlineSnapshot(`
    "127.0.0.1: the whole workspace

    4 open vulnerabilities    pentestctl triage
      1 critical, 2 high, 1 low
    1 new in the last 7 days  pentestctl triage --only new
      #8  low       Orders of other customers can be read by id
    1 came back after a fix   pentestctl triage --only returned
      #6  high      Orders of other customers can be read by id (was fixed as #2)
    1 overdue                 pentestctl triage --only overdue
      #5  critical  Orders of other customers can be read by id (open for 12 days)
    1 probably dismissed      pentestctl triage --only to-confirm
      #7  high      Other words (probably #3, dismissed)
    1 snooze ends soon        pentestctl vulns get vuln_d81a47c6
      #4  high      Orders of other customers can be read by id (until 2026-03-22)
    1 scan failed             pentestctl scans rerun scan_d81a47c6
      scan_d81a47c6  Pentest of admin.acme.example (1 day ago)
    1 scan could not sign in  pentestctl scans get scan_7651c177
      scan_7651c177  Pentest of shop.acme.example (1 minute ago)
    1 scan running            pentestctl scans wait scan_14893b28
      scan_14893b28  Pentest of acme/payments-api (just now)
    3 assets never scanned    pentestctl scans start --domain admin.acme.example
      admin.acme.example
    1 webhook failing         pentestctl webhooks deliveries wh_af9e3081
    "
  `);
  expect((await screen(50)).split("\n").length).toBeGreaterThan(30);
});

test("each line's command runs, with the same filters, and triage then has just that line's vulnerabilities", async () => {
  const world = await aMonday();
  const { rows } = await world.ok(`status ${SLA} --domain shop.acme.example`);
  const lines = rows.filter(([, , command]) => command);
  expect(lines.map(([part]) => part)).toEqual(
    "open new returned overdue to_confirm snoozes_ending scans_login_failed webhooks".split(" "),
  );
  for (const [, count, command] of lines) {
    const [, verb, ...rest] = words(command);
    if (verb !== "triage") await world.ok([verb, ...rest]);
    else {
      const screen = await openTriage(world, rest.join(" "));
      expect(screen.text()).toMatch(new RegExp(`^${count} open.*shop.acme.example`));
      await screen.quit();
    }
  }
});

test("a failure is past once the asset has a better scan, and a supply-chain scan is none", async () => {
  const world = await aMonday();
  const [shop, admin] = world.acme.domains;
  const [, repository] = world.acme.repositories;
  for (const asset of [shop, admin]) world.scanWith([], { asset });
  world.scanWith([], { asset: admin, status: "cancelled" });
  const failed = world.scanWith([], { asset: repository, status: "failed" });
  world.scanWith([], { asset: repository, title: "Supply-chain scan of acme/storefront" });
  world.clock.advance(90 * DAY);
  const { json } = await world.ok("status --json");
  expect([ids(json.scans).sort(), ids(json.unscanned).sort()]).toEqual([
    [world.running.id, failed.id].sort(),
    ids(world.acme.repositories).sort(),
  ]);
});

test.each([
  [
    ["vulnerabilities:read", "scans:read"],
    ["unscanned", "webhooks", "dependencies"],
    /Unread: unscanned assets \(needs the scope assets:read\)/,
  ],
  [
    ["webhooks:read"],
    "open new returned overdue to_confirm snoozes_ending scans unscanned".split(" "),
    /Unread: vulnerabilities \(needs the scope vulnerabilities:read\)/,
  ],
])("with only %j, the rest is named as unread, and is never zero", async (scopes, unread, sentence) => {
  const world = await withToken({ scopes });
  const { json } = await world.ok("status --json");
  expect(json.unread).toEqual(unread);
  expect(Object.keys(json).filter((key) => json[key] === null)).toEqual(unread.filter((key) => key in json));
  expect((await world.ok("status")).rows).toContainEqual([
    "unscanned",
    "unread",
    "",
    expect.stringContaining("needs the scope"),
  ]);
  for (const format of ["table", "markdown"]) {
    const { stdout } = await world.ok(`status --format ${format}`);
    expect(stdout).toMatch(sentence);
    expect(stdout).not.toMatch(/\b0 |^No .*unscanned/m);
  }
});

test("it fails if nothing may be read, if the token is refused, and if a part cannot be read just now", async () => {
  expect(await (await withToken({ scopes: [] })).run("status")).toMatchObject({
    code: 5,
    stdout: "",
    stderr: expect.stringContaining("tokens create"),
  });
  const world = await withToken();
  expect((await world.run("status", { env: { PENTESTCTL_TOKEN: "sbx_wrong" } })).fix).toContain(
    "give a valid token",
  );
  world.tap.on(/webhooks/, BAD_GATEWAY);
  expect(await world.run("status")).toMatchObject({ code: 7, stdout: "" });
});

test("Markdown is lists of inert text, without a receiver's path", async () => {
  const world = await aMonday();
  world.finding(8).title = "@channel <img src=x> [a](https://evil.example) `x`";
  world.acme.domains[1].domain = "a`b`<img src=x>";
  const html = marked.parse((await world.ok("status --format markdown")).stdout);
  expect(html).toContain("<strong>4 open vulnerabilities</strong>: <code>pentestctl triage</code>");
  expect(html).not.toMatch(/<img|<a |<table|SECRET/);
});

test("the status of one scan that failed, or left findings of earlier ones out, does not look clean", async () => {
  const world = await aMonday();
  expect((await world.ok(`status --scan ${world.failed.id} --json`)).json.warnings).toEqual([
    expect.stringContaining("has not completed"),
  ]);
  expect((await world.ok(`status --scan ${world.locked.id} --format table`)).stdout).toMatch(
    /could not sign in.*left 4 vulnerabilities open/s,
  );
});
