import { expect, test } from "vitest";
import { withToken } from "../../support/world.ts";

test.each([
  [{ findings_count: { total: 2 } }, 7],
  [{ open_findings_count: "several" }, 7],
  [{ findings_count: 2, open_findings_count: "n/a" }, 7],
  [{ findings_count: "0", open_findings_count: null }, 0],
])("a review that lists no finding, and counts %j, exits %i", async (counts, exit) => {
  const world = await withToken();
  world.tap.on(/pr-reviews\/v1/, { json: { id: "v1", status: "posted", findings: [], ...counts } });
  const { code, stderr } = await world.run("reviews wait v1 --fail-on high --max-wait 1m");
  expect(code, stderr).toBe(exit);
});

const reviewing = async (review) => {
  const world = await withToken();
  world.tap.on(/pr-reviews\/v1/, { json: { id: "v1", status: "posted", ...review } });
  return world.run("reviews wait v1 --fail-on high --json");
};

test("a snoozed finding whose row omits the end blocks", async () => {
  expect((await reviewing({ findings: [{ id: "a", severity: "high", status: "snoozed" }] })).code).toBe(3);
});

test("a pass has no caveat, though the platform asks for changes by its own rules", async () => {
  const findings = [{ id: "a", severity: "low", status: "open" }];
  expect(await reviewing({ verdict: "request_changes", findings })).toMatchObject({
    code: 0,
    json: { caveats: [] },
  });
});
