import { describe, expect, test } from "vitest";
import { refused } from "../../support/refused.ts";
import { rewrite } from "../../support/servers.ts";
import { withToken } from "../../support/world.ts";

/** A completed scan with 240 findings, on three pages, none of which blocks. */
async function passing(options = {}) {
  const world = await withToken({ findings: 400, ...options });
  for (const finding of world.acme.findings.values()) finding.severity = "low";
  world.scan = world.acme.scans[0];
  world.gate = (flags = "", more = {}) =>
    world.run(`scans wait ${world.scan.id} --fail-on high --max-wait 10m ${flags}`, more);
  return world;
}

test("the gate passes a completed scan whose findings are below the threshold or resolved", async () => {
  const world = await passing();
  ["fixed", "ignored", "not_affected", "snoozed"].forEach((status, index) => {
    Object.assign(world.finding(index + 1), {
      status,
      severity: "critical",
      snoozed_until: "2027-01-01T00:00:00Z",
    });
  });
  world.finding(9).severity = "medium";
  const { code, json } = await world.gate("--json");
  expect([code, json]).toEqual([
    0,
    {
      scan: expect.objectContaining({ id: world.scan.id }),
      passed: true,
      findings: [],
      excused: [],
      caveats: [],
    },
  ]);
});

describe("the gate does not pass on", () => {
  test.each([
    ["failed", 1],
    ["cancelled", 1],
    ["running", 7],
    ["paused", 7],
    ["Completed", 7],
    [null, 7],
  ])("the scan status %s", async (status, code) => {
    const world = await passing();
    world.scan.status = status;
    expect((await world.gate()).code).toBe(code);
  });

  test.each([
    { severity: "high" },
    { severity: "critical", status: "in_progress" },
    { severity: "high", status: "risk_accepted" },
    { severity: "high", status: null },
    { severity: "catastrophic" },
    { severity: null },
  ])("a finding %j on the last page", async (fields) => {
    const world = await passing();
    Object.assign(world.finding(240), fields);
    expect(await world.gate("--json")).toMatchObject({
      code: 3,
      json: { passed: false, findings: [{ id: world.id(240), ...fields }] },
    });
  });

  test("a finding that slips across a page border while the count stays the same", async () => {
    const world = await passing();
    const [first, hidden] = [world.finding(1), world.finding(101)];
    hidden.severity = "critical";
    const swap = async ({ pass }) => {
      const page = await pass();
      world.acme.findings.delete(first.id);
      world.acme.findings.set("late", { ...first, id: "late" });
      return page;
    };
    world.tap.on(/page=1&/, swap, 1);
    expect(await world.gate("--json")).toMatchObject({ code: 3, json: { findings: [{ id: hidden.id }] } });
  });

  test("pages that never stop shifting", async () => {
    const world = await passing();
    world.tap.on(/page=2&/, () => void world.acme.findings.delete(world.id(1)));
    expect(await world.gate("--json")).toMatchObject({
      code: 7,
      stdout: "",
      error: { code: "list_unstable" },
    });
    expect(world.tap.seen(/page=1&/)).toHaveLength(3);
  });

  test.each([
    ["fails", { status: 500, json: {} }, 7],
    ["is a sign-in page", { body: "<html>" }, 1],
    ["has no envelope", { json: {} }, 1],
    ["comes back empty", rewrite((page) => ({ ...page, items: [] })), 7],
  ])("a page that %s", async (_, answer, code) => {
    const world = await passing();
    world.tap.on(/page=3&/, answer);
    expect((await world.gate()).code).toBe(code);
  });

  test("a missing scope", async () => {
    for (const scopes of [["scans:read"], ["scans:read", "vulnerabilities:read"]])
      expect((await (await passing({ scopes })).gate()).code).toBe(5);
  });

  test("a closed stdout", async () => {
    const world = await passing();
    expect((await world.gate("--json", { stdoutFails: "EPIPE" })).code).toBe(1);
    world.finding(5).severity = "high";
    expect((await world.gate("", { stdoutFails: "EPIPE" })).code).toBe(3);
  });

  test("a dependency finding, unless those are left out", async () => {
    const world = await passing();
    Object.assign(world.finding(5), { severity: "high", finding_type: "dependency" });
    expect((await world.gate()).code).toBe(3);
    expect(await world.gate("--no-include-dependencies")).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("Dependency findings were not counted"),
    });
  });

  test("a list that is shorter than the scan's own count", async () => {
    const world = await passing();
    world.tap.on(/vulnerabilities/, { json: { items: [], meta: { total_items: 0, total_pages: 0 } } });
    world.tap.on(
      /scans\//,
      rewrite((scan) => ({ ...scan, vulnerabilities: undefined })),
    );
    expect((await world.gate()).code).toBe(7);
    expect((await world.gate("--no-include-dependencies")).code).toBe(7);
  });

  test("an empty threshold", async () => {
    const world = await passing();
    expect(await world.run(["scans", "wait", world.scan.id, "--fail-on", ""])).toMatchObject(
      refused("--fail-on is empty"),
    );
  });
});

test("the Markdown of a gate is a summary, also for a failed scan", async () => {
  const world = await withToken();
  const line = `scans wait ${world.acme.scans[0].id} --fail-on high --format markdown`;
  expect((await world.run(line)).stdout).toMatchInlineSnapshot(`
    "### Gate failed

    - 3 open vulnerabilities are at or above high (5 findings checked)
    - Scan: Pentest of shop.acme.example, acme/payments-api (scan_c104e751)

    | ID | \\# | Severity | Status | Title | Where | Target | Found |
    | --- | --- | --- | --- | --- | --- | --- | --- |
    | vuln_c104e751 | 1 | critical | open | SQL injection in the invoice search | GET /v2/invoices/search | acme/payments-api | 2026-02-20T13:10:00.000Z |
    | vuln_5f3c6102 | 2 | high | in_progress | Orders of other customers can be read by id | GET /api/orders/{id} | shop.acme.example | 2026-02-20T13:10:00.000Z |
    | vuln_fd73dab3 | 3 | high | open | Stored XSS in reviews: &lt;img src=x onerror=alert(1)&gt; | POST /api/reviews | shop.acme.example | 2026-02-20T13:10:00.000Z |

    "
  `);
  world.acme.scans[0].status = "failed";
  expect((await world.run(line)).stdout).toMatch(/^### Gate failed\n\n- .*ended as failed/);
});
