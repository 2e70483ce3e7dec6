import { readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { refused } from "../support/refused.ts";
import { withToken } from "../support/world.ts";

const REPORT = "scans report scan_c104e751 --yes";
const SBOM = "supply-chain sbom --repo acme/storefront";

test("an export is the whole audit log, in a private file", async () => {
  const world = await withToken();
  const { json: events } = await world.ok("audit list --all --json");
  await world.ok(`audit export --as ndjson --output ${world.file("a")}`);
  expect(readFileSync(world.file("a"), "utf8").trim().split("\n").map(JSON.parse)).toEqual(events);
  expect(events.length).toBeGreaterThan(100);
  if (process.platform !== "win32") expect(statSync(world.file("a")).mode & 0o777).toBe(0o600);
});

test("an SBOM's format is always named", async () => {
  const world = await withToken();
  expect((await world.ok(SBOM)).json.bomFormat).toBe("CycloneDX");
  expect((await world.ok(`${SBOM} --as spdx`)).json.spdxVersion).toBe("SPDX-2.3");
  expect(world.tap.seen(/sbom/).map(({ query }) => query.get("format"))).toEqual(["cyclonedx", "spdx"]);
});

const cutShort = ({ response }) => {
  response.writeHead(200, { "content-length": 9000 }).write("a,b\n".repeat(1000), () => response.destroy());
  return "handled";
};

test.each([
  [REPORT, { body: "<!DOCTYPE html><p>Sign in" }, 1],
  [REPORT, { json: { error: "No report" } }, 1],
  [REPORT, { status: 202, json: { status: "generating" } }, 7],
  [SBOM, { json: { detail: "No snapshot" } }, 1],
  [SBOM, { body: '{"bomFormat": "CycloneDX", "components": [' }, 7],
  ["audit export", { json: { data: [], pagination: { page: 1 } } }, 1],
  ["audit export", cutShort, 7],
])("`%s` keeps the earlier file when something else comes (%#)", async (line, answer, exit) => {
  const world = await withToken();
  world.tap.on(/report|sbom|audit/, answer);
  const file = world.file("out", "earlier");
  const { code, stderr } = await world.run(`${line} --output ${file}`);
  expect([code, readFileSync(file, "utf8")], stderr).toEqual([exit, "earlier"]);
});

test("the one free report is not used up without a yes, or where it could not be saved", async () => {
  const world = await withToken({ plan: "pro" });
  expect(await world.run("scans report scan_c104e751")).toMatchObject(refused("add --yes"));
  expect(await world.run(REPORT, { terminal: 80 })).toMatchObject(refused("a terminal cannot show"));
  expect(await world.run(`${REPORT} --output ${world.file("no/folder")}`)).toMatchObject(
    refused("folder does not exist"),
  );
  expect(await world.run(`${REPORT} --format csv`)).toMatchObject(refused("--as"));
  expect(world.tap.requests).toEqual([]);
  expect((await world.ok(REPORT)).stdout).toMatch(/^%PDF/);
  expect(await world.run(`${REPORT} --as docx`)).toMatchObject({
    code: 5,
    stderr: expect.stringContaining("needs the Enterprise plan"),
  });
});
