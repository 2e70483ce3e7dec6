import { chmodSync, readFileSync, statSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { pdfOf, zipOf } from "../../src/sandbox/views/documents.ts";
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

const modeOf = (path) => statSync(path).mode & 0o777;
const onUnix = test.skipIf(process.platform === "win32");

onUnix.each([REPORT, "vulns report"])(
  "`%s` saves a private file, also over one that was not",
  async (line) => {
    const world = await withToken();
    const file = world.file(line === REPORT ? "r.pdf" : "r.md", "earlier");
    chmodSync(file, 0o644);
    await world.ok(`${line} --output ${file}`);
    expect(modeOf(file)).toBe(0o600);
  },
);

onUnix.each([
  `${SBOM} --output FILE`,
  "scans sarif scan_c104e751 --output FILE",
  "scans baseline scan_c104e751 --output FILE",
  "vulns check --fail-on critical --report json=FILE",
  "config set provider jira --project",
])("`%s` never widens a mode", async (line) => {
  const world = await withToken();
  const file = world.file(line.includes("FILE") ? "out.json" : ".pentestctl.json", "{}");
  chmodSync(file, 0o600);
  await world.run(line.replace("FILE", file));
  expect([readFileSync(file, "utf8").length > 2, modeOf(file)]).toEqual([true, 0o600]);
});

/** Without a length or chunks, the end of the connection is the end of the answer. */
const untilClosed =
  (body, type) =>
  ({ response }) => {
    const head = `HTTP/1.1 200 OK\r\nContent-Type: ${type}\r\nConnection: close\r\n\r\n`;
    response.socket.end(Buffer.concat([Buffer.from(head), Buffer.from(body)]));
    return "handled";
  };

const ANY = "application/octet-stream";
const PDF = pdfOf(Array(200).fill("A line"));
const ZIP = await zipOf([["a.txt", crypto.getRandomValues(Buffer.alloc(60_000))]]);
const CSV = `id,note,who\r\n${'1,"a, ""b""\nc",me\r\n'.repeat(500)}`;
const NDJSON = '{"id":1,"note":"a \\"}\\\\","in":{"b":[1]}}\n'.repeat(500);

test.each([
  [REPORT, PDF, 30, ANY],
  [`${REPORT} --as docx`, ZIP, 1, ANY],
  [`${REPORT} --as docx`, ZIP, 30_000, ANY],
  ["audit export", CSV, 7, ANY],
  ["audit export", `${CSV}2,a 5" disk,me`, 3, ANY],
  ["audit export --as ndjson", NDJSON, 2, ANY],
  ["audit export --as ndjson", NDJSON.trim(), 18, ANY],
  ["scans traffic scan_c104e751", '<?xml version="1.0"?>\n<!-- <a> -->\n<items><item/></items>\n', 9, ANY],
  ["api things", PDF, 30, ANY],
  ["api things", ZIP, 30, ANY],
  ["api things", '{"items": [{"id": 1}]}', 2, "application/json"],
  ["api things", NDJSON, 5, "application/x-ndjson"],
  ["api things", CSV, 7, "text/csv; charset=utf-8"],
])("`%s` tells a file that is cut short, without a Content-Length (%#)", async (line, whole, lost, type) => {
  const world = await withToken();
  const file = world.file("out", "earlier");
  world.tap.on(/report|audit|traffic|things/, untilClosed(whole.slice(0, -lost), type));
  const { code, stderr } = await world.run(`${line} --output ${file}`);
  expect([code, readFileSync(file, "utf8"), stderr]).toEqual([
    7,
    "earlier",
    expect.stringContaining("cut short"),
  ]);

  world.tap.on(/report|audit|traffic|things/, untilClosed(whole, type));
  await world.ok(`${line} --output ${file}`);
  expect(readFileSync(file).equals(Buffer.from(whole))).toBe(true);
});

test("the answer to a write that is cut short is not called safe to send again", async () => {
  const world = await withToken();
  world.tap.on(/things/, untilClosed('{"id": ', "application/json"));
  expect((await world.run(`api things -f a=b --output ${world.file("out")}`)).code).toBe(8);
});

test("a range of a file has no end to check", async () => {
  const world = await withToken();
  world.tap.on(/things/, { status: 206, headers: { "content-range": "bytes 0-7/900" }, body: "%PDF-1.4" });
  expect((await world.ok("api things -H 'Range: bytes=0-7'")).code).toBe(0);
  await world.ok(`api things -H 'Range: bytes=0-7' --output ${world.file("out")}`);
});

test.each([
  ["vulns fix-pr 1 --yes", /^POST .*fix-pr/, 40, 0],
  [REPORT, /report/, 40, 0],
  ["api things --output -", /things/, 119, 0],
  [REPORT, /report/, 121, 7, "120 s"],
  ["vulns list", /vulnerabilities/, 40, 7, "30 s"],
  ["api things", /things/, 40, 7, "30 s"],
  [`${REPORT} --timeout 30`, /report/, 40, 7, "30 s"],
  ["api things -f a=b --timeout 30", /things/, 40, 8, "30 s"],
  ["vulns list --timeout 50", /vulnerabilities/, 40, 0],
])("`%s`, where %s takes %i s, exits %i", async (line, route, seconds, exit, said = "") => {
  const world = await withToken();
  world.tap.on(/things/, { json: {} });
  Object.assign(world.finding(1), { fix_pr_eligible: true });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  world.tap.on(route, async ({ line: sent, pass }) => {
    const answer = sent.includes("things") ? { json: {} } : await pass();
    vi.advanceTimersByTime(seconds * 1000);
    return answer;
  });
  expect(await world.run(line)).toMatchObject({ code: exit, stderr: expect.stringContaining(said) });
});

onUnix.each(["scans sarif scan_c104e751 --output FILE", "vulns check --fail-on high --report junit=FILE"])(
  "`%s` names findings, so its file is private",
  async (line) => {
    const world = await withToken();
    await world.run(line.replace("FILE", world.file("out")));
    expect(modeOf(world.file("out"))).toBe(0o600);
  },
);
