import { expect, test } from "vitest";
import { refused } from "../support/refused.ts";
import { withToken } from "../support/world.ts";

const running = async (world) =>
  (await world.ok("scans start --domain shop.acme.example --json")).json.scan_id;

test("a trace shows arguments and results only with --full, in every format", async () => {
  const world = await withToken();
  const step = {
    event_id: "e1",
    kind: "tool_result",
    tool_name: "login",
    args: { p: "MARKER" },
    result: "MARKER",
    content: "MARKER",
    novel: "MARKER",
    finding: { title: "XSS", poc: "MARKER" },
  };
  world.tap.on(/trace\?/, { json: { steps: [step], has_more: false } });
  world.tap.on(/trace\/e1/, { json: step });
  for (const flags of ["", "--json", "--format csv", "--follow", "--step e1", "--step e1 --json"]) {
    const line = `scans trace scan_c104e751 ${flags}`;
    expect((await world.ok(line)).stdout).toMatch(/^(?![\s\S]*MARKER)[\s\S]*XSS/);
    expect((await world.ok(`${line} --full`)).stdout).toContain("MARKER");
  }
});

test("--follow prints each step once, a message among them, until the scan has ended", async () => {
  const world = await withToken();
  const id = await running(world);
  await world.ok(`scans message ${id} 'Leave the checkout alone' --agent Reconnaissance`);
  const trace = `scans trace ${id} --agent agent_recon --format ndjson`;
  const { stdout } = await world.ok(`${trace} --follow`);
  expect(stdout).toContain("Leave the checkout alone");
  expect(stdout).toBe((await world.ok(`${trace} --all`)).stdout);
  expect((await world.run(`scans message ${id} 'Too late'`)).code).toBe(1);
});

test("agents are a tree for a person, and --follow tells each change", async () => {
  const world = await withToken();
  const { rows } = await world.ok(`scans agents ${await running(world)} --follow`);
  expect(rows.filter(([id]) => id === "agent_root").at(-1)[1]).toBe("completed");
  expect(new Set(rows.map(String)).size).toBe(rows.length);
  expect((await world.ok("scans agents scan_c104e751", { terminal: 100 })).stdout).toMatch(
    / Coordinator[\s\S]*└.Reconnaissance/,
  );
});

test("steering needs a message or --interrupt, a known agent, and its own scope", async () => {
  const world = await withToken({ scopes: ["scans:read", "scans:write", "assets:read"] });
  const id = await running(world);
  expect(await world.run(`scans message ${id}`)).toMatchObject(refused("missing <message>"));
  expect((await world.run(`scans message ${id} hi --agent Reconaissance`)).stderr).toContain(
    "did you mean Reconnaissance?",
  );
  expect(await world.run(`scans message ${id} --interrupt`)).toMatchObject({
    code: 5,
    fix: expect.stringContaining("--scopes scans:message"),
  });
});

test("a rerun whose answer names the old scan does not gate on that", async () => {
  const world = await withToken();
  world.tap.on(/rerun/, { json: { id: "scan_c104e751", status: "completed" } });
  expect((await world.run("scans rerun scan_c104e751 --yes --wait")).code).toBe(8);
});
