import { inertCell } from "./inert.ts";
import { textOf } from "./view.ts";

export async function delimited(format: "tsv" | "csv", rows: unknown[][]): Promise<string> {
  const cells = rows.map((row) => row.map((value) => inertCell(textOf(value))));
  if (format === "tsv") return cells.map((row) => `${row.join("\t")}\n`).join("");
  // Some spreadsheets split at semicolons too, where a formula could start.
  return (await import("csv-stringify/sync")).stringify(cells, { quoted_match: ";" });
}
