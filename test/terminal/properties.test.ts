import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { marked } from "marked";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { delimited } from "../../src/terminal/delimited.ts";
import { renderDetail } from "../../src/terminal/detail.ts";
import { inertJson, inertStream } from "../../src/terminal/inert.ts";
import { markdownDetail, markdownList } from "../../src/terminal/markdown.ts";
import { plain } from "../../src/terminal/style.ts";
import { renderTable } from "../../src/terminal/table.ts";

const PIECES = [
  "\x1b[2J",
  "\u009b",
  "\u202E",
  "\r",
  "\n",
  "\t",
  " ",
  "::",
  ":",
  "##[",
  "##vso[",
  "#",
  "=",
  "+",
  "-",
  "@",
  '"',
  ",",
  ";",
  "|",
  "\\",
  "`",
  "```",
  "<img>",
  "&lt;",
  "[a](b)",
  "*",
  "_",
  "~",
  "https://a.example",
  "www.a.example",
  "a@b.example",
  "認証",
  "👩‍💻",
  "🫠",
  "é",
  "word",
];
const remote = fc
  .array(
    fc.oneof(
      { weight: 6, arbitrary: fc.constantFrom(...PIECES) },
      fc.string({ unit: "grapheme", maxLength: 2 }),
    ),
    { maxLength: 12 },
  )
  .map((parts) => parts.join(""));
const rows = fc.array(fc.tuple(remote, remote), { minLength: 1, maxLength: 4 });
const columns = [0, 1].map((index) => ({ header: `C${index}`, value: (row) => row[index] }));

const ACTIVE = /[^\P{Cc}\n\t]|[\u2028\u2029\u202A-\u202E]|^\s*::|##\w{0,12}\[/mu;
const property = (...parts) => fc.assert(fc.property(...parts));

test.each(["tsv", "csv"])("%s keeps its rows and columns, with nothing active and no formula", (format) =>
  fc.assert(
    fc.asyncProperty(rows, async (given) => {
      const text = await delimited(format, given);
      const read =
        format === "csv"
          ? parse(text)
          : text
              .slice(0, -1)
              .split("\n")
              .map((line) => line.split("\t"));
      expect(text).not.toMatch(ACTIVE);
      expect(read.map((row) => row.length)).toEqual(given.map(() => 2));
      expect(read.flat().filter((cell) => /^\s*[=+\-@]/.test(cell) && Number.isNaN(Number(cell)))).toEqual(
        [],
      );
    }),
  ),
);

test("JSON has nothing active and parses back to the exact text, however a download is cut into chunks", () => {
  property(rows, fc.integer({ min: 1, max: 9 }), (given, size) => {
    const bytes = Buffer.from(JSON.stringify(given));
    const stream = inertStream("json");
    let streamed = "";
    for (let at = 0; at < bytes.length; at += size) streamed += stream.next(bytes.subarray(at, at + size));
    for (const text of [inertJson(JSON.stringify(given, null, 2)), streamed + stream.end()]) {
      expect(text).not.toMatch(ACTIVE);
      expect(JSON.parse(text)).toEqual(given);
    }
  });
});

test("Markdown renders as our own table, list and code block, and as nothing else", () => {
  const tagsOf = (markdown) => marked.parse(markdown).match(/<\w+/g).join(" ");
  property(rows, remote, (given, more) => {
    const text = `x${more}`;
    const list = markdownList(given, { columns });
    const detail = markdownDetail({ title: text, fields: [["Label", text]], sections: [["Text", text]] });
    expect(list + detail).not.toMatch(ACTIVE);
    expect(tagsOf(list)).toBe(`<table <thead <tr <th <th <tbody${" <tr <td <td".repeat(given.length)}`);
    expect(tagsOf(detail)).toBe("<h3 <ul <li <strong <h4 <pre <code");
  });
});

test("a table fits its terminal, lines up, and has nothing active", () => {
  const marks = [
    { header: "A", value: ([text]) => `x${text}` },
    { header: "¦", value: () => "¦", kind: "id" },
    columns[1],
  ];
  property(rows, fc.integer({ min: 30, max: 100 }), (given, width) => {
    const text = renderTable(given, marks, { paint: plain, width });
    const lines = text.slice(0, -1).split("\n");
    expect(text).not.toMatch(ACTIVE);
    const firstLines = lines.filter((line) => line.includes("¦"));
    expect([firstLines.length, text.isWellFormed()]).toEqual([given.length + 1, true]);
    expect(lines.length).toBeLessThanOrEqual(2 * given.length + 1);
    expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(width);
    expect(new Set(firstLines.map((line) => stringWidth(line.split("¦")[0]))).size).toBe(1);
  });
});

test("a detail view has nothing active, wherever its lines are wrapped", () => {
  property(remote, fc.integer({ min: 5, max: 40 }), (text, width) => {
    const detail = { title: text, fields: [[text, text]], sections: [["Text", text]] };
    expect(renderDetail(detail, { paint: plain, width })).not.toMatch(ACTIVE);
  });
});

test("a table of many batches keeps each row's own text, in order", () => {
  const given = Array.from({ length: 300 }, (_, index) => ["x$&".repeat(index % 70), `${index}`]);
  const lines = renderTable(given, columns, { paint: plain, width: Infinity }).split("\n");
  expect(lines.slice(1, -1)).toEqual(given.map(([text, index]) => `${text.padEnd(3 * 69)}  ${index}`));
});
