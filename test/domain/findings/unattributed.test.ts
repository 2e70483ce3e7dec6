import { expect, test } from "vitest";
import { ids, releases } from "../../support/releases.ts";
import { withToken } from "../../support/world.ts";

const SHOP = "--domain shop.acme.example";

test.each([
  `vulns update ${SHOP} --status ignored --yes`,
  `vulns retest ${SHOP} --yes`,
  `tickets push ${SHOP} --provider jira --yes`,
])("`%s` skips an old finding that has no asset, and says so", async (line) => {
  const world = await withToken({ quirks: ["unattributed"] });
  const { stdout, stderr } = await world.ok(line);
  expect(stdout + stderr).toMatch(/belongs? to no asset/);
  const writes = world.tap.seen(/^(POST|PATCH)/).map(({ line }) => line);
  expect(writes.length).toBeGreaterThan(0);
  expect(writes.join()).not.toContain(world.id(12));
});

test("a plan marks it, a gate and the figures count it, and a write takes it by its id", async () => {
  const world = await withToken({ quirks: ["unattributed"] });
  const unattributed = world.id(12);
  const { json } = await world.ok(`tickets preview ${SHOP} --provider jira --json`);
  expect(json.filter((item) => item.unattributed)).toMatchObject([
    { vulnerability_id: unattributed, action: "skip" },
  ]);
  const check = await world.run(`vulns check ${SHOP} --fail-on high`);
  expect([check.code, check.stderr]).toEqual([
    3,
    expect.stringContaining(`belong to no asset, and are counted too: ${unattributed}`),
  ]);
  const stats = await world.ok(`vulns stats ${SHOP}`);
  expect(stats.stdout + stats.stderr).toContain(`belong to no asset, and are counted too: ${unattributed}`);
  expect((await world.ok(`tickets push ${unattributed} --provider jira --yes --json`)).json[0].outcome).toBe(
    "created",
  );
});

test("a finding is the asset's if its target or its scan says so", async () => {
  const world = await releases();
  const { findings } = world.scanWith([
    { target: null },
    { target: "https://api.acme.example" },
    { target: "https://shop.acme.example:8443/cart", scan_id: null },
    { target: "https://shop.acme.example.net", scan_id: null },
    { target: "workshop.acme.example", scan_id: null },
  ]);
  const { json } = await world.ok(`vulns update ${SHOP} --status ignored --yes --json`);
  expect(ids(json)).toEqual(ids(findings.slice(0, 3)));
});
