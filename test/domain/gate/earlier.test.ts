import { describe, expect, test } from "vitest";
import { code, ids, PLATFORMS, releases } from "../../support/releases.ts";
import { BAD_GATEWAY } from "../../support/servers.ts";

describe.each(PLATFORMS)("on a platform that %s", (_, quirks) => {
  test.each(["--domain shop.acme.example", "--repo acme/storefront", "--internal-target 10.0.0.5"])(
    "a job with %s that failed its gate fails it again",
    async (asset) => {
      const world = await releases({ quirks });
      for (const _ of [1, 2]) expect((await world.run(`scans start ${asset} --fail-on high`)).code).toBe(3);
    },
  );
});

test("a scan's gate takes in what earlier scans of its assets left open, and tells how to prove a fix", async () => {
  const world = await releases();
  world.scanWith([
    { endpoint: "/left" },
    { endpoint: "/low", severity: "low" },
    { endpoint: "/no", status: "ignored" },
  ]);
  world.scanWith([{}], { asset: world.acme.domains[1] });
  const gate = `scans wait ${world.scanWith([]).id} --fail-on high --json`;
  world.scanWith([{ endpoint: "/later" }]);
  expect(await world.run(gate)).toMatchObject({
    code: 3,
    json: {
      findings: [{ id: world.id(1), earlier: true }],
      retest: `pentestctl vulns retest ${world.id(1)}`,
    },
  });
  expect((await world.ok(`${gate} --no-include-earlier`)).json.caveats.join()).toContain("arlier scans");
});

test.each([
  ["the earlier scans", /scans\?/],
  ["their findings", /vulnerabilities\?.*domain_id/],
])("a gate does not pass if %s cannot be read", async (_, route) => {
  const world = await releases();
  world.scanWith([{}]);
  const { id } = world.scanWith([]);
  world.tap.on(route, BAD_GATEWAY);
  expect((await world.run(`scans wait ${id} --fail-on high`)).code).toBe(7);
});

test("a finding of the asset that belongs to no scan blocks too, unless it is a review's", async () => {
  const world = await releases();
  world.scanWith([{ scan_id: null }, { scan_id: null, pr_review_id: "review_1", endpoint: "/b" }]);
  world.acme.scans.length = 0;
  const { json } = await world.run(`scans wait ${world.scanWith([]).id} --fail-on high --json`);
  expect(json.findings).toMatchObject([{ id: world.id(1), earlier: true }]);
});

describe("on two branches", () => {
  async function withRepository() {
    const world = await releases();
    const asset = world.acme.repositories[1];
    world.on = (branch) => {
      const scan = world.scanWith([code("a.ts")], { asset });
      scan.record.meta.options = { repository_branches: { [asset.id]: branch } };
      return scan;
    };
    return world;
  }

  test("a fix covers the findings of its own, and never those of the other", async () => {
    const world = await withRepository();
    const [main, , topic] = ["main", "topic", "topic"].map(world.on);
    await world.set(topic.findings[0], "--status fixed");
    expect(ids((await world.run("vulns check --fail-on high --json")).json.findings)).toEqual(
      ids(main.findings),
    );
    await world.ok(`scans wait ${topic.id} --fail-on high`);
  });

  test("a baseline does not excuse a return on one, though the flaw never left the other", async () => {
    const world = await withRepository();
    const [first, , last] = ["main", "topic", "main"].map(world.on);
    await world.ok(`scans baseline ${first.id} --output ${world.file("b.json")}`);
    await world.set(last.findings[0], "--status fixed");
    const [back, topic] = ["main", "topic"].map(world.on);
    for (const baseline of [first.id, world.file("b.json")]) {
      const gate = ({ id }) => world.run(`scans wait ${id} --fail-on high --baseline ${baseline} --json`);
      expect([(await gate(back)).json.findings, (await gate(topic)).code]).toMatchObject([
        [{ likeness: "returned" }],
        0,
      ]);
    }
  });
});
