import { parse } from "csv-parse/sync";
import { type CliError, reasonOf, usageError } from "../errors.ts";
import { splitLines, unwrapPasted } from "./text.ts";

export interface Row {
  cells: string[];
  /** The line on which it ends. */
  line: number;
}

/** Each has room for the 100,000 findings of a selection, with repeats and other columns. */
export const MOST_ROWS = 250_000;
const MOST_CELLS = 5_000_000;
const MOST_LINE_LENGTH = 4 * 2 ** 20;

export const tooLong = (limit: string): CliError =>
  usageError(`the id list is over the limit of ${limit}`, "split it into lists of at most 100,000 findings");

/** A spreadsheet, or pandas in a column with a gap, saves 3 as `3.0`. With three zeros it could be 3,000. */
const cellOf = (typed: string): string => unwrapPasted(typed).replace(/^(\d+)[.,]00?$/, "$1");

/** The rows of a table that are not blank. `isTitle` knows the column titles that give the delimiter away. */
export function readRows(
  text: string,
  isTitle: (cell: string) => boolean,
): { rows: Row[]; delimiter: string } {
  // Our own table for people has no delimiter but the gaps between its columns.
  const isAligned = /^ID {2,}\S/.test(text);
  const lines = linesOf(text).map((line, index) => {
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
    const rows = records.map(({ record, info }) => ({ cells: record.map(cellOf), line: info.lines }));
    return { delimiter, rows: rows.filter(({ cells }) => cells.some(Boolean)) };
  } catch (error) {
    throw usageError(
      `the id list is not readable as a table: ${reasonOf(error).split("\n")[0]?.slice(0, 120)}`,
    );
  }
}

/** Refuses what would take minutes to parse. A sheet may end in a million empty rows, which do not count. */
function linesOf(text: string): string[] {
  let end = text.length;
  while (end > 0 && ",;\t\r\n ".includes(text.charAt(end - 1))) end--;
  const [restOfLine = ""] = splitLines(text.slice(end), 1);
  const lines = splitLines(text.slice(0, end) + restOfLine, MOST_ROWS + 1);
  if (lines.length > MOST_ROWS) throw tooLong("250,000 lines");
  if (lines.some((line) => line.length > MOST_LINE_LENGTH)) throw tooLong("4 MiB in a line");
  const [mark, kept] = [/[,;\t|]/g, text.slice(0, end)];
  for (let cells = 0; mark.test(kept); ) if (++cells > MOST_CELLS) throw tooLong("5,000,000 cells");
  return lines;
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
