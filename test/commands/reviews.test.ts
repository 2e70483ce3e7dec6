import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { refused } from "../support/refused.ts";
import { actThenDrop, BAD_GATEWAY } from "../support/servers.ts";
import { withToken } from "../support/world.ts";

const start = (pr, flags = "--fail-on high") =>
  `reviews start --repo acme/storefront --pr ${pr} --yes ${flags}`;
const STARTS = /^POST \/pr-reviews\/start/;

test.each([
  [42, "--fail-on high", 3],
  [42, "--fail-on critical", 0],
  [42, "--wait", 0],
  [7, "--fail-on low", 0],
  [13, "--fail-on critical", 1],
  [13, "--wait", 1],
])("the review of #%i with %s exits %i", async (pr, flags, exit) => {
  const { code, stderr } = await (await withToken()).run(start(pr, flags));
  expect(code, stderr).toBe(exit);
});

const finding = (fields) => ({ id: "f", title: "t", severity: "high", status: "open", ...fields });

test.each([
  [
    "a fixed finding",
    { findings: [finding({ status: "fixed" })], findings_count: 1, open_findings_count: 0 },
    0,
  ],
  [
    "a snooze that has ended",
    { findings: [finding({ status: "snoozed", snoozed_until: "2020-01-01T00:00:00Z" })] },
    3,
  ],
  ["an unknown severity", { findings: [finding({ severity: "grave" })] }, 3],
  ["an unknown status", { findings: [finding({ status: "reopened" })] }, 3],
  ["no findings field", {}, 7],
  ["counts in place of findings", { findings: { total: 1, high: 1 } }, 7],
  ["more counted than listed", { findings: [], findings_count: 2 }, 7],
  ["more open than listed", { findings: [finding({ status: "fixed" })], open_findings_count: 1 }, 7],
  ["a no without a finding", { findings: [], verdict: "request_changes" }, 7],
  ["the status completed", { findings: [], status: "completed" }, 0],
  ["the status posting", { findings: [finding()], status: "posting" }, 3],
  ["an unknown status of its own", { findings: [], status: "queued" }, 7],
  ["the status cancelled", { findings: [], status: "cancelled" }, 1],
])("a review with %s gets its exit code", async (_, fields, exit) => {
  const world = await withToken();
  world.tap.on(/pr-reviews\/v1/, { json: { id: "v1", status: "posted", ...fields } });
  const report = world.file("gate.json", '{"passed": true}');
  const { code, stderr } = await world.run(
    `reviews wait v1 --fail-on high --max-wait 1m --report json=${report}`,
  );
  expect([code, JSON.parse(readFileSync(report)).passed], stderr).toEqual([exit, exit === 0]);
});

test("a start whose answer is lost is found in the list, and never sent twice", async () => {
  const world = await withToken();
  world.tap.on(STARTS, actThenDrop, 1);
  const { code, json } = await world.run(`${start(41)} --json`);
  expect([code, json.review.id]).toEqual([3, "review_3"]);
  world.tap.on(STARTS, BAD_GATEWAY);
  const unsure = await world.run(start(41));
  expect([unsure.code, world.tap.seen(STARTS).length]).toEqual([8, 2]);
  expect((await world.follow(unsure)).stdout).toContain("review_1");
});

test("once a review is bought, no failure invites a second run", async () => {
  const world = await withToken();
  world.tap.on(/^GET \/pr-reviews\/review_3/, BAD_GATEWAY);
  expect(await world.run(start(42))).toMatchObject({
    code: 1,
    fix: "pentestctl reviews wait review_3 --fail-on high",
  });
});

test("nothing is bought without a yes, the scope to read it, or a known repository", async () => {
  const world = await withToken({ scopes: ["pr_reviews:write", "assets:read"] });
  expect(await world.run(start(42).replace("--yes", ""))).toMatchObject(refused("add --yes"));
  expect(await world.run(start(42))).toMatchObject({
    code: 5,
    stderr: expect.stringContaining("pr_reviews:read"),
  });
  expect(await world.run(start(42).replace("front", "frnt"))).toMatchObject({
    code: 6,
    stderr: expect.stringContaining("acme/storefront?"),
  });
  expect(world.tap.seen(STARTS)).toEqual([]);
});

test("a filter by a repository that does not exist is an error", async () => {
  expect((await (await withToken()).run("reviews list --repo acme/nothing")).code).toBe(6);
});
