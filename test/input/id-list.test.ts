import fc from "fast-check";
import { expect, test } from "vitest";
import { refused } from "../support/refused.ts";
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
  ["a total", (a, b) => `id,cvss\n${a},1\n${b},2\nTotal,3\n`],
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

test.each([
  ["a CSV row", "vuln_b2c0b4d9,9,low,open,OAuth 2 state is not checked\n"],
  ["a row between blanks", "vuln_b2c0b4d9 9 low\n"],
  ["a code fence", "```\nvuln_b2c0b4d9\n```\n"],
  ["a table in a code fence", "```csv\nid,cvss\nvuln_b2c0b4d9,1\n```\n"],
  ["a sentence", "Fix 2 of these\n"],
  ["a count before an id", "      3 vuln_b2c0b4d9\n"],
  ["numbered lines", "1\tvuln_b2c0b4d9\n2\tvuln_c104e751\n"],
  ["a score before an id", "9\tvuln_b2c0b4d9\n"],
  ["two columns of ids", "vuln_b2c0b4d9\tvuln_c104e751\nvuln_5f3c6102\tvuln_fd73dab3\n"],
  ["two ids under one title", "id\nvuln_b2c0b4d9,vuln_c104e751\n"],
  ["ids beside their title", "id,vuln_b2c0b4d9,vuln_c104e751\n"],
  ["a comma without quotes before the id", "title,id\nOAuth, 2,vuln_b2c0b4d9\n"],
  ["a row counter called ID", "ID,Finding\n1,vuln_b2c0b4d9\n2,vuln_c104e751\n"],
  ["a quote that swallows a row", 'vuln_b2c0b4d9\t"a\nvuln_c104e751\tb"\n'],
  ["an id without a digit above the header", "vuln_abcdefab\nid\nvuln_c104e751\n"],
  ["a number behind a hash and a blank", "# 3\n4\n"],
  ["a row counter beside ids under any title", "ID,Ref,Title\n1,vuln_fd73dab3,Stored XSS\n"],
  ["a row counter beside links", "#,Link\n4,https://app.example.com/issues/vuln_fd73dab3\n"],
  ["a row counter alone", "#,Title\n1,Stored XSS\n2,SQL injection\n"],
  ["an id in a sentence above the header", "Please also fix vuln_c104e751\nID,Title\nvuln_fd73dab3,y\n"],
  ["a word among ids", "thanks\nvuln_c104e751\n"],
  ["a sentence without a number", "No findings match.\n"],
  ["numbered lines of display numbers", "1\tVULN-7\tXSS\n"],
  ["two files with their columns in another order", "id,n\nvuln_fd73dab3,5\nn,id\n6,vuln_c104e751\n"],
  ["a quote that swallows numbers", 'id,title\n1,"XSS\n2,SQLi\n3,disk"\n4,x\n'],
  [
    "a page that is shorter than its list",
    '{"items": [{"id": "vuln_b2c0b4d9"}], "meta": {"total_items": 9}}',
  ],
  ["a scan that counts more than it holds", '{"id": "3", "findings": {"total": 2}, "vulnerabilities": []}'],
  ...["N/A", "#REF!", "3E+00", "３"].map((cell) => [`the cell ${cell}`, `Finding #\n${cell}\n7\n`]),
  ["a second id that has no digit", "vuln_fd73dab3,vuln_typo\n"],
  ["one page of several", '{"items": [{"id": "vuln_b2c0b4d9"}], "meta": {"has_next": true}}'],
  ["a scan without its findings", '{"id": "3", "findings": {"total": 2}}'],
])("%s changes nothing", async (_, stdin) => {
  const world = await withToken();
  expect(await world.run("vulns update - --status fixed", { stdin })).toMatchObject(refused("the id list"));
  expect(world.tap.requests).toEqual([]);
});

test.each([
  ["the title Finding #", "Finding #,Title\n3,XSS\n1,SQL 2\n"],
  ["a row counter beside the ids", "#,Finding\n1,vuln_fd73dab3\n2,vuln_c104e751\n"],
  ["a row counter beside the numbers", "#,Finding #\n1,3\n2,1\n"],
  ["titles under Finding", "#,Finding\n3,Stored XSS\n1,SQL injection\n"],
  ["rows from jq's @csv", '"vuln_fd73dab3","Stored XSS"\n"vuln_c104e751","SQL injection"\n'],
  ["words from jq's @sh", "'vuln_fd73dab3' 'vuln_c104e751'\n"],
  ["records from jq", '{\n  "id": "vuln_fd73dab3"\n}\n{\n  "id": 7,\n  "finding": "vuln_c104e751"\n}\n'],
  ["a Markdown table with a short rule", "|id|x|\n|:-:|-|\n|vuln_fd73dab3|a|\n|vuln_c104e751|b|\n"],
  ["a row that was copied from a sheet", "vuln_fd73dab3\tvuln_c104e751\n"],
  ["a page of the API", '{"items": [{"id": "vuln_fd73dab3"}, {"id": "vuln_c104e751"}], "meta": {}}'],
  [
    "events",
    ["vuln_fd73dab3", "vuln_c104e751"]
      .map((vulnerability_id) => JSON.stringify({ id: "2", event: "e", data: { vulnerability_id } }))
      .join("\n"),
  ],
])("a list with %s gives its two findings", async (_, stdin) => {
  const world = await withToken();
  expect((await world.ok(PREVIEW, { stdin })).stdout).toBe(`${world.id(3)}\n${world.id(1)}\n`);
});

test.each([
  ["--fail-on high --json", [1, 2, 3]],
  ["--fail-on high --format markdown", [1, 2, 3]],
  ["--fail-on high", [1, 2, 3]],
  ["--json", [1, 2, 3, 4, 5]],
])("the output of `scans wait %s` gives its findings", async (flags, numbers) => {
  const world = await withToken();
  const { stdout: stdin } = await world.run(`scans wait scan_c104e751 ${flags}`);
  expect((await world.ok(PREVIEW, { stdin })).stdout.trim().split("\n")).toEqual(numbers.map(world.id));
});

test("what is selected is exactly the ids given, or nothing and exit 2", async () => {
  const world = await withToken();
  world.tap.on(/^PATCH/, { status: 204 });
  const word = fc.constantFrom(
    "OAuth",
    "2",
    "7",
    "#5",
    "low",
    "open",
    "ID",
    "9.8",
    "Total",
    ",",
    ";",
    '"',
    "|",
    "\t",
    "#",
  );
  const title = fc.array(word, { maxLength: 5 }).map((parts) => ["Bad", ...parts].join(" "));
  const finding = fc.record({ number: fc.integer({ min: 1, max: 11 }), title, score: fc.nat(10) });
  const table = fc.record({
    findings: fc.uniqueArray(finding, { minLength: 1, maxLength: 4, selector: ({ number }) => number }),
    others: fc.shuffledSubarray(["number", "title", "score"]),
    idAt: fc.nat(3),
    hasHeader: fc.boolean(),
    isQuoted: fc.boolean(),
    delimiter: fc.constantFrom(",", ";", "\t", " ", "|", ", "),
    end: fc.constantFrom("\n", "\r\n"),
  });
  const outcomes = new Set();
  await fc.assert(
    fc.asyncProperty(table, async ({ findings, others, idAt, hasHeader, isQuoted, delimiter, end }) => {
      const columns = others.toSpliced(idAt, 0, "id");
      const rows = findings.map((one) =>
        columns.map((name) => String({ ...one, id: world.id(one.number) }[name])),
      );
      const cell = (text) => (isQuoted ? `"${text.replaceAll('"', '""')}"` : text);
      const stdin = [...(hasHeader ? [columns] : []), ...rows]
        .map((row) => row.map(cell).join(delimiter) + end)
        .join("");
      world.tap.requests.length = 0;
      const { code, stderr } = await world.run("vulns update - --status fixed", { stdin });
      if (code === 2) expect(stderr, stdin).toContain("the id list");
      const changed = world.tap.seen(/^PATCH/).map(({ line }) => line.split("/").at(-1));
      outcomes.add(code);
      const given = findings.map(({ number }) => world.id(number));
      expect([code, changed.sort()], stdin).toEqual(code === 2 ? [2, []] : [0, given.sort()]);
    }),
  );
  expect(outcomes).toEqual(new Set([0, 2]));
});
