import { expect, test } from "vitest";
import { renderTable } from "../../src/terminal/table.ts";
import { isLatin, widthOf } from "../../src/terminal/width.ts";

const columns = [
  { header: "A", value: (text) => text },
  { header: "B", value: () => "end" },
];
const linesOf = (texts) =>
  renderTable(texts, columns, { paint: (_, text) => text, width: Infinity })
    .split("\n")
    .slice(1, -1);

test("every character that cli-table3 measures itself lines up", () => {
  const latin = Array.from({ length: 0x2800 }, (_, code) => String.fromCharCode(code)).filter(isLatin);
  for (const char of latin)
    expect(linesOf([`a${char}b`, "wider"])).toEqual([`a${char}b    end`, "wider  end"]);
});

test("very long cells, and cells that look like placeholders, are printed whole", () => {
  const texts = ["漢".repeat(20_000), "字".repeat(20_000), "\uE000\uE001", "$&", "\u{1FAE0}"];
  expect(linesOf(texts)).toEqual(texts.map((text) => `${text}${" ".repeat(40_002 - widthOf(text))}end`));
});
