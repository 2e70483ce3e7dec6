import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { code, releases } from "../../support/releases.ts";
import { withToken } from "../../support/world.ts";

// What the model costs. Its time and memory are in the benchmark.

const PER_FINDING = /^GET \/vulnerabilities\/\w+/;

/** Six scans of a repository, in which findings of each severity are reworded, come and go. */
async function repository() {
  const world = await releases();
  const asset = world.acme.repositories[1];
  for (let scan = 0; scan < 6; scan++) {
    const drafts = ["critical", "low", "low", "low"].map((severity, at) =>
      code(`src/secret-${at}-${at === 3 ? scan : 0}.ts`, {
        severity,
        title: `Flaw ${at} in words ${scan >> at}`,
      }),
    );
    world.scanWith([...drafts, code("src/same.ts", { severity: "critical" })], { asset });
  }
  return world;
}

test.each([
  ["live findings", () => withToken({ releases: 12, findings: 40 })],
  ["findings in code", repository],
])("a gate on %s reads details only of those that could block or cover", async (_, make) => {
  const world = await make();
  for (const gate of ["vulns check", `scans wait ${world.acme.scans.at(-1).id}`]) {
    world.tap.requests.length = 0;
    expect((await world.run(`${gate} --fail-on critical`)).code).toBe(3);
    const read = world.tap.seen(PER_FINDING).map(({ line }) => world.acme.findings.get(line.split("/")[2]));
    expect(read.length).toBeGreaterThan(0);
    expect(read.filter(({ severity, status }) => severity !== "critical" && status === "open")).toEqual([]);
  }
});

test("a gate on 100 scans of the same findings reads each page once, and no detail", async () => {
  const world = await releases();
  const drafts = Array.from({ length: 40 }, (_, at) => ({ endpoint: `/${at}` }));
  for (let scan = 0; scan < 100; scan++) world.scanWith(drafts);
  await world.set(world.finding(1), "--status ignored");
  world.tap.requests.length = 0;
  expect((await world.run("vulns check --fail-on high --json")).json.findings.length).toBe(39);
  expect([world.tap.seen(/page=/).length, world.detailsRead()]).toEqual([41, []]);
});

test("one pass notices a finding that slips across a page border while the count stays the same", async () => {
  const world = await releases();
  const { findings } = world.scanWith(
    Array.from({ length: 150 }, (_, at) => ({ severity: at === 100 ? "high" : "low" })),
  );
  const swap = async ({ pass }) => {
    const page = await pass();
    world.acme.findings.delete(findings[0].id);
    world.acme.findings.set("late", { ...findings[0], id: "late" });
    return page;
  };
  world.tap.on(/\?sort_by.*page=1&/, swap, 1);
  expect((await world.run("vulns check --fail-on high")).code).toBe(3);
});

test.each([
  ["live findings", () => withToken({ releases: 12, findings: 40 })],
  ["findings in code", repository],
])("a second `vulns stats` of %s reads no detail or history, and says the same", async (_, make) => {
  const world = await make();
  const stats = async () => {
    world.tap.requests.length = 0;
    return [(await world.ok("vulns stats --sla low=1s --json")).json, world.tap.seen(PER_FINDING).length];
  };
  const [figures, requests] = await stats();
  expect([requests > 0, await stats()]).toEqual([true, [figures, 0]]);

  const folder = join(world.config, "cache");
  const path = join(folder, readdirSync(folder)[0]);
  expect(readFileSync(path, "utf8")).not.toMatch(/secret|CWE|acme|vuln_|@/);
  expect(statSync(path).mode & 0o077).toBe(0);
  writeFileSync(path, '{"version": 1, "findings": {"a": 1');
  expect([await stats(), await stats()]).toEqual([
    [figures, requests],
    [figures, 0],
  ]);
  rmSync(folder, { recursive: true });
  writeFileSync(folder, "no folder");
  expect(await stats()).toEqual([figures, requests]);
});

test("the cache forgets a finding whose row has changed, and a gate never uses it", async () => {
  const world = await releases();
  const [, { findings }] = ["ignored", "open"].map((status) => world.scanWith([code("a.ts", { status })]));
  const total = async () => (await world.ok("vulns stats --json")).json.total;
  expect(await total()).toBe(0);
  findings[0].meta.detail.code_file = "b.ts";
  expect((await world.run("vulns check --fail-on high")).code).toBe(3);
  findings[0].cvss = 8;
  expect(await total()).toBe(1);
});
