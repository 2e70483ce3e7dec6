import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { flawsOf } from "../../../src/sandbox/simulation/flaws.ts";
import { proseHtml } from "../../../src/terminal/prose.ts";
import { DAY, PLATFORMS, releases } from "../../support/releases.ts";
import { BAD_GATEWAY } from "../../support/servers.ts";
import { withToken } from "../../support/world.ts";

async function reportOf(world, flags = "", name = "r.md") {
  const { stderr } = await world.ok(`vulns report --output ${world.file(name)} ${flags}`);
  const text = readFileSync(world.file(name), "utf8").replaceAll("\\", "");
  const rowsOf = (title) => text.split(`### ${title}\n\n`)[1].split("\n\n")[0].split("\n").slice(2);
  return { text, stderr, rowsOf };
}

test.each(PLATFORMS)(
  "the trend counts a flaw each time that it opens and closes, on a platform that %s",
  async (_, quirks) => {
    const world = await releases({ quirks });
    const nextWeek = () => world.clock.advance(7 * DAY);
    const newest = async () => (await world.ok("vulns list --current --json")).json;
    const [shop] = world.acme.domains;
    world.clock.advance(2 * DAY);
    await world.scanShop();
    const flaws = [...flawsOf(world.acme, shop)];
    for (let round = 0; round < 2; round++) {
      nextWeek();
      await world.set((await newest())[0], "--status fixed");
      nextWeek();
      world.acme.flaws.set(shop.id, [...flaws]);
      await world.scanShop();
    }
    await world.set((await newest())[2], "--status ignored");
    nextWeek();
    await world.scanShop();
    const { json } = await world.ok("vulns stats --json");
    expect(json.trend.map(Object.values)).toEqual([
      ["2026-03-02", 3, 0, 0, 3],
      ["2026-03-09", 0, 1, 0, 2],
      ["2026-03-16", 1, 0, 0, 3],
      ["2026-03-23", 0, 1, 0, 2],
      ["2026-03-30", 1, 0, 1, 2],
      ["2026-04-06", 0, 0, 0, 2],
    ]);
    expect((await reportOf(world)).text).toContain(
      "Since 2026-03-16, the number open stayed at 2: 2 opened, 1 fixed, 1 dismissed or snoozed.",
    );
  },
);

test.each(["ignored", "fixed"])(
  "the repeat of a dismissed flaw that is set to %s is no improvement",
  async (status) => {
    const world = await releases();
    await world.set(world.scanWith([{}]).findings[0], "--status ignored --note 'Behind the VPN'");
    world.clock.advance(14 * DAY);
    await world.set(world.scanWith([{}]).findings[0], `--status ${status}`);
    expect((await world.ok("vulns stats --json")).json.trend.map(({ open }) => open)).toEqual([0, 0, 0]);
    expect((await reportOf(world)).text.includes("Behind the VPN")).toBe(status === "ignored");
  },
);

test("the newest retest of any of its findings tells whether a fix is confirmed", async () => {
  const world = await releases();
  const steady = { endpoint: "/steady" };
  const [first] = world.scanWith([{ status: "in_progress" }, steady]).findings;
  const [second] = world.scanWith([{ title: "Other words" }, steady]).findings;
  for (const { id } of [first, second]) await world.run(`vulns retest ${id} --wait --yes`);
  await world.set(second, "--status fixed");
  const { text, rowsOf } = await reportOf(world);
  expect([rowsOf("Fixed"), text]).toEqual([
    [expect.stringContaining("not confirmed")],
    expect.stringContaining("Retests confirm none."),
  ]);
});

test("a workspace that was never tested does not look clean, even if its assets may not be read", async () => {
  const { text } = await reportOf(await releases({ scopes: ["vulnerabilities:read", "scans:read"] }));
  expect(text).toMatch(
    /No test has been completed.*Unread: which assets were never tested \(needs the scope assets:read/s,
  );
});

test("a report of what is fixed does not say that nothing is overdue", async () => {
  expect((await reportOf(await withToken(), "--status fixed --sla critical=1d")).text).not.toContain("limit");
});

test.each([
  "UNION/**/SELECT/**/pw",
  "a /**/ b /**/ c",
  "{{7*7}} or #{7*7}",
  "Accept: */*",
  "2**8 or 3**2",
  "a ~~b~~",
  "| a | b |\n|-|-|\n| x || pw || y | 2 |",
])("the payload %j is shown as it is", (payload) =>
  expect(proseHtml(payload).replaceAll("<br>", "")).toBe(`<p>${payload}</p>\n`),
);

test("the trend has a year at most, and its last week is the total, whatever the dates", async () => {
  const world = await releases();
  world.scanWith([
    { created_at: "1971-01-01T00:00:00Z" },
    { created_at: null },
    { created_at: "2031-01-01T00:00:00Z" },
  ]);
  world.scanWith([{}]);
  for (const flags of ["", "--no-skip-repeats"]) {
    const { json } = await world.ok(`vulns stats --json ${flags}`);
    expect([json.trend.length, json.trend[0].open, json.trend.at(-1).open]).toEqual([52, 2, json.total]);
  }
});

test("a fix is confirmed only by a retest that left it fixed", async () => {
  const world = await releases();
  const { findings } = world.scanWith(
    ["/closed", "/kept", "/stood", "/never"].map((endpoint) => ({ endpoint })),
  );
  const [closed, kept, stood, never] = findings;
  await world.set(closed, "--status in_progress");
  await world.set(kept, "--status fixed");
  await world.run(`vulns retest ${closed.id} ${kept.id} ${stood.id} --wait --yes`);
  for (const finding of [stood, never]) await world.set(finding, "--status fixed");
  const retests = (await reportOf(world))
    .rowsOf("Fixed")
    .map((row) => row.match(/GET (\/\w+)\) \|.*\| (\D+?)(?: on .*)? \|$/).slice(1));
  expect(retests).toEqual([
    ["/closed", "confirmed"],
    ["/kept", "confirmed"],
    ["/stood", "not confirmed"],
    ["/never", "not retested"],
  ]);
});

test("it says who it is for, what was tested, why risks were accepted, and which ticket each has", async () => {
  const world = await releases();
  const flaws = ["/open", "/accepted", "/snoozed", "/false"].map((endpoint) => ({ endpoint }));
  const first = world.scanWith(flaws);
  await world.ok(`tickets push ${first.findings[0].id} --provider jira --yes`);
  const [, accepted, snoozed, wrong] = world.scanWith(flaws).findings;
  await world.set(accepted, "--status ignored --note 'Behind the VPN'");
  await world.set(snoozed, "--status snoozed --until 2026-04-01 --note 'Vendor patch'");
  await world.set(wrong, "--status in_progress --note 'Looking into it'");
  await world.set(wrong, "--status not_affected");
  world.scanWith([], { asset: world.acme.domains[1] }).record.meta.loginFailed = true;

  const { text, rowsOf } = await reportOf(world, "--title 'Shop <b>' --prepared-for 'Example Audit'");
  expect(text).toMatch(/^# Shop &lt;b&gt;\n\n- \*\*Prepared for:\*\* Example Audit/);
  expect(text).toMatch(
    /No completed test covers admin.acme.example, acme\/.*2 tests were completed, the last on 2026-03-03/s,
  );
  expect(rowsOf("Tests that were run").map((row) => row.split(" | ").slice(3, 5))).toEqual([
    ["admin.acme.example", "could not sign in"],
    ["shop.acme.example", "completed"],
    ["shop.acme.example", "completed"],
  ]);
  expect(rowsOf("Open vulnerabilities at a glance")).toEqual([expect.stringMatching(/#5 .* SEC-101 \|$/)]);
  expect(rowsOf("Accepted risks").join()).toMatch(
    /#6 .*Behind the VPN \| 2026-03-03 by \S+.*#7 .*Vendor patch .* 2026-04-01/,
  );
  expect(rowsOf("Not affected")).toEqual([expect.stringContaining("None was given.")]);
  expect(
    (await reportOf(world, "--domain shop.acme.example --from 2026-03-03")).rowsOf("Tests that were run"),
  ).toHaveLength(1);
});

test("what the credential may not read is named as unread, and never as none", async () => {
  const world = await withToken({ scopes: ["vulnerabilities:read"] });
  const { text, stderr, rowsOf } = await reportOf(world);
  for (const part of ["the tests that were run", "retests", "tickets"])
    expect([text, stderr]).toEqual(
      Array(2).fill(expect.stringContaining(`Unread: ${part} (needs the scope`)),
    );
  expect([text.includes("### Tests that were run\n\nUnread."), rowsOf("Fixed")]).toEqual([
    true,
    [expect.stringMatching(/unread \|$/)],
  ]);
});

test("a tracker that is down is named, and the other's tickets are there; --no-tickets asks neither", async () => {
  const world = await withToken();
  await reportOf(world, "--no-tickets");
  expect(world.tap.seen(/preview/)).toEqual([]);
  world.tap.on(/provider=linear/, BAD_GATEWAY);
  expect((await reportOf(world)).text).toMatch(/Unread: tickets in Linear.*SEC-\d+/s);
});

test("the platform's Markdown is rendered, but no payload in it is changed, loaded or linked", async () => {
  const world = await releases();
  const description = [
    "# Cause\nThe **id** is `a<b`.\n\n1. Sign in\n2. Send\n\n```js onload=x\nif (a<b) {}\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n",
    "<img src=x> ![a](https://evil.example/a.png) [b](https://evil.example) <https://evil.example> __proto__ ..\\..\\x &#x202e;",
  ].join("\n");
  world.scanWith([{ detail: { description } }]);
  await reportOf(world, "", "r.html");
  expect(
    readFileSync(world.file("r.html"), "utf8")
      .match(/<div class="prose">(.*?)<\/div>/s)[1]
      .replaceAll("\n", ""),
  ).toMatchInlineSnapshot(
    `"<h5>Cause</h5><p>The <strong>id</strong> is <code>a&lt;b</code>.</p><ol><li>Sign in</li><li>Send</li></ol><pre><code>if (a&lt;b) {}</code></pre><table><thead><tr><th>a</th><th>b</th></tr></thead><tbody><tr><td>1</td><td>2</td></tr></tbody></table><p>&lt;img src=x&gt; ![a](https://evil.example/a.png) [b](https://evil.example) &lt;https://evil.example&gt; __proto__ ..\\..\\x &amp;#x202e;</p>"`,
  );
});
