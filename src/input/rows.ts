import { parse } from "csv-parse/sync";
import { reasonOf, usageError } from "../errors.ts";
import { splitLines, unwrapPasted } from "./text.ts";

export interface Row {
  cells: string[];
  /** The line on which it ends. */
  line: number;
}

/** The rows of a table that are not blank. `isTitle` knows the column titles that give the delimiter away. */
export function readRows(
  text: string,
  isTitle: (cell: string) => boolean,
): { rows: Row[]; delimiter: string } {
  // Our own table for people has no delimiter but the gaps between its columns.
  const isAligned = /^ID {2,}\S/.test(text);
  const lines = splitLines(text).map((line, index) => {
    if (isAligned) return line.replace(/ {2,}/g, "\t").replaceAll('"', "'");
    return index === 0 && /^sep=.$/i.test(line) ? "" : line;
  });
  const delimiter = delimiterOf(lines, isTitle);
  try {
    // Our own TSV never quotes, and never starts a field with a quote, so one parser reads both.
    const options = { delimiter, relax_quotes: true, relax_column_count: true, info: true };
    const records = parse(lines.join("\n"), options) as unknown as {
      record: string[];
      info: { lines: number };
    }[];
    const rows = records.map(({ record, info }) => ({ cells: record.map(unwrapPasted), line: info.lines }));
    return { delimiter, rows: rows.filter(({ cells }) => cells.some(Boolean)) };
  } catch (error) {
    throw usageError(
      `the id list is not readable as a table: ${reasonOf(error).split("\n")[0]?.slice(0, 120)}`,
    );
  }
}

/** The first that sets a known column title apart, or else the first that occurs at all. */
function delimiterOf(lines: string[], isTitle: (cell: string) => boolean): string {
  const top = lines.slice(0, 50);
  const uses = top.flatMap((line) =>
    ["\t", ";", ",", "|"].filter((mark) => line.includes(mark)).map((mark) => ({ line, mark })),
  );
  const isOwnRows = /^[^\s,;|"]+\t/.test(top[0] ?? "");
  const header = uses.find(({ line, mark }) => line.split(mark).some((cell) => isTitle(unwrapPasted(cell))));
  return isOwnRows ? "\t" : (header?.mark ?? uses.find(({ mark }) => mark !== "|")?.mark ?? ",");
}
