import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { withToken } from "../support/world.ts";

const HOSTILE = [
  "\x1b[2Jcleared",
  "\x1b]52;c;aGk=\x07",
  "\u009b31m\u202Eevil",
  "over\rwrite\tand\nbreak",
  "=SUM(A1)",
  "| x | <img src=x> [a](https://evil.example)",
  "::error::boom ##[group]x\n::set-output name=a::b",
];
const ACTIVE = /[^\P{Cc}\n\t]|\u202E|^\s*::|##\[/mu;

async function hostileWorld() {
  const world = await withToken({ findings: HOSTILE.length });
  HOSTILE.forEach((text, index) => {
    Object.assign(world.finding(index + 1), { title: text }).meta.detail.description = text;
  });
  return world;
}

test.each([
  "",
  "--format table",
  "--format tsv",
  "--format csv",
  "--format markdown",
  "--json",
  "--format ndjson",
  "--jq ..|strings",
])("remote text is inert with `%s`", async (format) => {
  const world = await hostileWorld();
  for (const line of [
    "vulns list",
    "vulns get 7",
    "vulns get 2",
    "tickets preview --all --details --provider jira",
    "api vulnerabilities",
  ]) {
    for (const terminal of [undefined, 50]) {
      const { stdout, stderr } = await world.ok(`${line} ${format}`, { terminal });
      expect(stdout + stderr).not.toMatch(ACTIVE);
    }
  }
});

test("rows and columns stay whole, no cell is a formula, and JSON parses back to the exact text", async () => {
  const world = await hostileWorld();
  const list = (format) => world.ok(`vulns list --sort-order asc --format ${format}`);
  for (const rows of [(await list("tsv")).rows, parse((await list("csv")).stdout).slice(1)]) {
    expect(rows.map((row) => row.length)).toEqual(HOSTILE.map(() => 7));
    expect(rows[4][4]).toBe("'=SUM(A1)");
  }
  const markdown = (await list("markdown")).stdout.trim().split("\n");
  expect(markdown.map((row) => row.split(/(?<!\\)\|/).length)).toEqual(Array(HOSTILE.length + 2).fill(10));
  expect(markdown.join()).not.toMatch(/<img|[^\\]\]\(|https:\/\//);
  expect((await list("json")).json.map(({ title }) => title)).toEqual(HOSTILE);
});

test("an error from the server is inert too", async () => {
  const world = await withToken();
  world.tap.on(/./, { status: 403, json: { detail: HOSTILE.join("\n"), hint: HOSTILE.join("\n") } });
  for (const flags of ["", "--json"]) {
    expect((await world.run(`vulns list ${flags}`)).stderr).not.toMatch(ACTIVE);
  }
});

test("wide characters line up in 40 columns, and none is split", async () => {
  const world = await withToken();
  const titles = ["認証バイパス".repeat(3), "👩‍💻".repeat(12), "abc"];
  const items = titles.map((title, index) => ({
    id: `s${index}`,
    title,
    event_type: title,
    status: "failed",
    response_status: 500,
  }));
  world.tap.on(/./, { json: { items, meta: { total_items: 3 } } });
  const lines = (await world.ok("webhooks deliveries x", { terminal: 40 })).stdout.trimEnd().split("\n");
  expect(lines.map((line) => stringWidth(line.split(/failed|STATUS/)[0]))).toEqual(Array(4).fill(28));
  expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(40);
  expect(lines[2]).toMatch(/^s1 +(👩‍💻)+… +failed/u);
});

test("an id or a URL is never shortened, however narrow the terminal", async () => {
  const world = await withToken();
  const url = `https://hooks.example.com/${"long/".repeat(20)}`;
  const { json } = await world.ok(`webhooks create --url ${url} --events '*' --json`);
  for (const line of ["webhooks list", `webhooks get ${json.id}`]) {
    expect((await world.ok(line, { terminal: 30 })).stdout.split(/\s+/)).toEqual(
      expect.arrayContaining([json.id, url]),
    );
  }
});

test("a terminal gets colour and relative times, and values that we have never seen come as they are", async () => {
  const world = await withToken({ findings: 2 });
  Object.assign(world.finding(1), { severity: "constructor", status: "triaged" });
  const coloured = { terminal: 160, env: { NO_COLOR: "" } };
  const { stdout } = await world.ok("vulns list", coloured);
  expect(stdout).toContain("\x1b[31mhigh\x1b[39m");
  expect(stdout).toMatch(/constructor +triaged .*9 days ago/);
});

test.each([
  ["--no-color", {}],
  ["", { NO_COLOR: "1" }],
  ["", { TERM: "dumb" }],
])("a terminal gets no colour with `%s` and %j", async (flags, env) => {
  const world = await withToken({ findings: 2 });
  const isColoured = async (line, more) =>
    (await world.ok(line, { terminal: 160, env: { NO_COLOR: "", ...more } })).stdout.includes("\x1b");
  expect([await isColoured("vulns list"), await isColoured(`vulns list ${flags}`, env)]).toEqual([
    true,
    false,
  ]);
});

test("--jq prints strings bare, applies to each NDJSON record, and its failure is not exit 0", async () => {
  const world = await withToken({ findings: 2 });
  expect((await world.ok("--jq '.[0] | .severity, {cvss}' vulns list")).stdout).toBe('high\n{"cvss":8.1}\n');
  expect((await world.ok("vulns list --format ndjson --jq -.display_number")).stdout).toBe("-2\n-1\n");
  expect((await world.run("vulns list --jq .title")).code).toBe(1);
});

test("--bom starts CSV with one byte-order mark, and goes with no other format", async () => {
  const world = await withToken({ findings: 150 });
  for (const line of ["vulns list --all", "tickets preview 8 --provider jira"]) {
    const { stdout } = await world.ok(`${line} --format csv`);
    expect([stdout.includes("認証"), (await world.ok(`${line} --format csv --bom`)).stdout]).toEqual([
      true,
      `\uFEFF${stdout}`,
    ]);
  }
  expect((await world.run("vulns list --json --bom")).stderr).toContain("only with --format csv");
});

test("the manual says that jq's @csv leaves a formula as it is, and that --format csv does not", async () => {
  const world = await withToken();
  expect((await world.ok("vulns get 8 --jq [.title]|@csv")).stdout).toMatch(/^"=HYPERLINK/);
  expect((await world.ok("vulns list --format csv")).stdout).toContain("'=HYPERLINK");
  const manual = readFileSync(new URL("../../docs/scripting.md", import.meta.url), "utf8");
  expect(manual).toMatch(/not for a spreadsheet.*@csv.*--format csv/s);
});
