import { parse } from "csv-parse/sync";
import { isRecord, parseJson } from "../api/response.ts";
import { reasonOf, usageError } from "../errors.ts";
import { decodeText, jsonProblem, splitLines, unwrapPasted } from "./text.ts";

/** Column titles that mean "the finding", best first. */
const TITLES = [
  /^(vulnerability|vuln|finding)[ _-]?ids?$/i,
  /^ids?$/i,
  /^(vulnerabilit(y|ies)|vulns?|findings?|(display[ _-]?)?number|#)$/i,
];

interface Row {
  cells: string[];
  line: number;
}

/** A list of ids as people save it: a line each, a spreadsheet, JSON, or our own piped rows. */
export function parseIdList(bytes: Buffer): string[] {
  if (bytes.subarray(0, 4).toString("latin1") === "PK\x03\x04") {
    throw usageError("the id list is a spreadsheet file or an archive; save it as CSV");
  }
  const text = decodeText(bytes);
  if (/^\s*[[{]/.test(text)) return fromJson(text);

  const { rows, delimiter } = toRows(text);
  if (rows.length > 1 && /^(grand )?totals?:?$/i.test(rows.at(-1)?.cells[0] ?? "")) rows.pop();
  const header = findHeader(rows);
  if (header) return rows.slice(header.index + 1).flatMap((row) => idIn(row, header.column, header.title));

  // Only here can `# ` start a comment: in a sheet it may start a cell.
  return withoutHeader(
    rows.filter(({ cells }) => !/^#\s/.test(cells[0] ?? "")),
    delimiter,
  );
}

function withoutHeader(rows: Row[], delimiter: string): string[] {
  const [first, second] = rows;
  // `a,b,c` or `a b c` alone on a line. Tabs mean one of our own rows, whose first field is the id.
  if (first && !second && delimiter !== "\t" && !/\s{2}/.test(first.cells.join())) {
    const words = first.cells.flatMap((cell) => cell.split(" ")).filter(Boolean);
    return words.flatMap((word) => idIn({ cells: [word], line: first.line }, 0));
  }
  const wide = delimiter !== "\t" && rows.find(({ cells }) => cells.filter(Boolean).length > 1);
  if (wide) {
    throw usageError(
      `line ${wide.line} of the id list has several columns, and no header names one of them "id"`,
    );
  }
  return rows.flatMap((row) => idIn(row, 0));
}

function toRows(text: string): { rows: Row[]; delimiter: string } {
  const isAligned = /^ID {2,}\S/.test(text);
  const lines = splitLines(text).map((line, index) => {
    if (isAligned) return line.split(/ {2,}/)[0] ?? "";
    return index === 0 && /^sep=.$/i.test(line) ? "" : line;
  });
  const delimiter = delimiterOf(lines);
  let rows: Row[];
  try {
    // Our own TSV never quotes, and never starts a field with a quote, so one parser reads both.
    const options = { delimiter, relax_quotes: true, relax_column_count: true, info: true };
    const records = parse(lines.join("\n"), options) as unknown as {
      record: string[];
      info: { lines: number };
    }[];
    rows = records.map(({ record, info }) => ({ cells: record.map(unwrapPasted), line: info.lines }));
  } catch (error) {
    throw usageError(
      `the id list is not readable as a table: ${reasonOf(error).split("\n")[0]?.slice(0, 120)}`,
    );
  }
  return { delimiter, rows: rows.filter(({ cells }) => cells.some(Boolean)) };
}

/** The first that sets a known column title apart, or else the first that occurs at all. */
function delimiterOf(lines: string[]): string {
  const top = lines.slice(0, 50);
  const uses = top.flatMap((line) =>
    ["\t", ";", ",", "|"].filter((mark) => line.includes(mark)).map((mark) => ({ line, mark })),
  );
  const isOwnRows = /^[^\s,;|"]+\t/.test(top[0] ?? "");
  const header = uses.find(({ line, mark }) =>
    line.split(mark).some((cell) => isTitle(unwrapPasted(cell), 2)),
  );
  return isOwnRows ? "\t" : (header?.mark ?? uses.find(({ mark }) => mark !== "|")?.mark ?? ",");
}

const isTitle = (cell: string, best = TITLES.length): boolean =>
  TITLES.slice(0, best).some((title) => title.test(cell));

const startsWithId = ({ cells }: Row): boolean => /^\S*\d\S*$/.test(cells[0] ?? "");

/** Rows above a header are a sheet's title, and are left out. */
function findHeader(rows: Row[]): { index: number; column: number; title: string } | undefined {
  for (const [index, row] of rows.slice(0, 20).entries()) {
    const { cells, line } = row;
    const column = TITLES.map((title) => cells.findIndex((cell) => title.test(cell))).find(
      (found) => found >= 0,
    );
    if (column === undefined || startsWithId(row)) continue;
    const above = rows.slice(0, index).find(startsWithId);
    if (above) {
      throw usageError(
        `line ${above.line} of the id list may be an id, but stands above the header in line ${line}`,
      );
    }
    return { index, column, title: cells[column] ?? "" };
  }
  return undefined;
}

function idIn({ cells, line }: Row, column: number, title?: string): string[] {
  // A spreadsheet's guards against formulas and number formats: 'id and ="id".
  const id = (cells[column] ?? "").replace(/^'|^="(.*)"$/, "$1");
  if (id === title || /^:?-{3,}:?$/.test(id)) return [];
  if (id === "") {
    throw usageError(`line ${line} of the id list has no id in its ${title ? `"${title}"` : "first"} column`);
  }
  if (/[\s\p{Cc}\uFFFD]/u.test(id) || /^(null|undefined)$/.test(id)) {
    throw usageError(`line ${line} of the id list is not an id: "${id.slice(0, 60)}"`);
  }
  return [id];
}

function fromJson(text: string): string[] {
  const whole = parseJson(text);
  if (whole === undefined && /^\s*\[/.test(text)) throw usageError(`the id list is ${jsonProblem(text)}`);
  const items =
    whole === undefined
      ? splitLines(text)
          .filter((line) => line.trim())
          .map(parseJson)
      : [whole].flat();
  return items.map((item, index) => {
    const id = isRecord(item) ? (item.vulnerability_id ?? item.id) : item;
    if ((typeof id === "string" && id.trim()) || typeof id === "number") return String(id).trim();
    throw usageError(`item ${index + 1} of the id list is not JSON with an "id" or "vulnerability_id"`);
  });
}
