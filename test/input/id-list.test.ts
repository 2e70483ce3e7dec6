import { expect, test } from "vitest";
import { withToken } from "../support/world.ts";

const PREVIEW = "tickets preview - --provider jira --jq .[].vulnerability_id";

test.each([
  ["CRLF, a byte-order mark and blank lines", (a, b) => `\uFEFF${a}\r\n\r\n  ${b}  \r\n\r\n`],
  ["CR alone", (a, b) => `${a}\r${b}`],
  ["UTF-16", (a, b) => Buffer.from(`\uFEFF${a}\r\n${b}\r\n`, "utf16le")],
  ["a column with its header", (a, b) => `Finding ID\n${a}\n${b}\n`],
  ["quotes", (a, b) => `"id"\n"${a}"\n"${b}"\n`],
  [
    "a sheet with a title and semicolons",
    (a, b) => `sep=;\nTop 10 findings;;\n\nTitle;ID;Note\nA, b;${a};"two\nlines"\n;;\nC;${b};\n`,
  ],
  ["a ticket's id beside the finding's", (a, b) => `id,vulnerability_id\n1,${a}\n2,${b}\n`],
  ["one line", (a, b) => `${a}, ${b}`],
  ["spaces", (a, b) => `${a} ${b}\n`],
  ["comments and a repeat", (a, b) => `# from Monday\n${a}\n${b}\n${a}\n`],
  ["a code fence and a total", (a, b) => `\`\`\`csv\nid,cvss\n${a},1\n${b},2\nTotal,3\n\`\`\`\n`],
  ["a JSON array", (a, b) => JSON.stringify([a, b], null, 2)],
])("a list with %s gives the same result as a clean one", async (_, save) => {
  const world = await withToken();
  const [a, b] = [world.id(3), world.id(1)];
  expect((await world.ok(PREVIEW, { stdin: save(a, b) })).stdout).toBe(`${a}\n${b}\n`);
});

test.each([
  "",
  "--limit 1",
  "--format csv",
  "--format ndjson",
  "--json",
  "--format markdown",
  "--format table",
])("our own `vulns list %s` reads back", async (flags) => {
  const world = await withToken();
  world.finding(11).title = '"ID"; a, b | c';
  const { stdout: stdin } = await world.ok(`vulns list ${flags}`);
  const { stdout: ids } = await world.ok(
    `vulns list ${flags.startsWith("--limit") ? flags : ""} --jq .[].id`,
  );
  expect((await world.ok(PREVIEW, { stdin })).stdout).toBe(ids);
});

test.each([
  ["Top 10 findings\nvuln_1\n", "line 1"],
  ["vuln_1\nid\nvuln_2\n", "above the header"],
  ["a,1\nb,2\n", "no header"],
  ["id,title\n,Untitled\n", "line 2"],
  ["null\nnull\n", "not an id"],
  ['[{"title": "x"}]', "item 1"],
  ['id\n"vuln_1\n', "not readable"],
  ["PK\x03\x04...", "save it as CSV"],
])("the list %j is exit 2, with the cause", async (stdin, words) => {
  const world = await withToken();
  expect(await world.run(PREVIEW, { stdin })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(words),
  });
  expect(world.tap.requests).toEqual([]);
});

test("an empty list selects nothing", async () => {
  const world = await withToken();
  expect([(await world.ok("tickets push - --provider jira --yes --json")).json, world.tap.requests]).toEqual([
    [],
    [],
  ]);
});
