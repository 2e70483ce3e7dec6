import { type CliError, usageError } from "../errors.ts";
import { areAlike, isPlainWord, isSurelyId, looksLikeId, requireId, shapeOf } from "./id-shape.ts";
import { isLink } from "./reference.ts";
import { MOST_ROWS, type Row, readRows, tooLong } from "./rows.ts";
import { unwrapPasted } from "./text.ts";

const FINDING_ID = /^(vulnerability|vuln|finding)[ _-]?ids?$/i;
const ID = /^ids?$/i;
const FINDING_NUMBER = /^(vulnerability|vuln|finding|display)[ _-]?(#|no\.?|number)$/i;
const FINDING = /^(vulnerabilit(y|ies)|vulns?|findings?)$/i;
const NUMBER = /^(number|#)$/i;

/** Column titles that mean "the finding", best first. */
const TITLES = [FINDING_ID, ID, FINDING_NUMBER, FINDING, NUMBER];

const unsure = ({ line }: Row, why: string): CliError => usageError(`line ${line} of the id list ${why}`);

const filled = ({ cells }: Row): string[] => cells.filter(Boolean);

const wordsIn = (cells: string[]): string[] =>
  cells.flatMap((cell) =>
    cell
      .split(/ +/, MOST_ROWS + 1)
      .filter(Boolean)
      .map(unwrapPasted),
  );

/** The ids in lines of text, or in a table with or without a header. */
export function idsInTable(text: string): string[] {
  const { rows, delimiter } = readRows(text, (cell) => TITLES.slice(0, 3).some((title) => title.test(cell)));
  const [label = "", ...sums] = rows.at(-1)?.cells ?? [];
  if (rows.length > 1 && /^(grand )?totals?:?$/i.test(label) && !sums.some(isSurelyId)) rows.pop();
  const at = rows.slice(0, 20).findIndex(isHeader);
  const header = rows[at];
  if (header) return belowHeader(header, rows.slice(0, at), rows.slice(at + 1));

  // Only here can `# ` start a comment: in a sheet it may start a cell. `# 12` could be a number.
  const isComment = ({ cells }: Row): boolean => /^#\s(?!\s*\d+$)/.test(cells[0] ?? "");
  return withoutHeader(
    rows.filter((row) => !isComment(row)),
    delimiter,
  );
}

function isHeader({ cells }: Row): boolean {
  return !looksLikeId(cells[0] ?? "") && cells.some((cell) => TITLES.some((title) => title.test(cell)));
}

function belowHeader(header: Row, above: Row[], below: Row[]): string[] {
  const rows = below.filter(({ cells }) => !cells.every((cell, at) => isRuleOrTitle(cell, header.cells[at])));
  if (header.cells.some((cell) => isSurelyId(cell) || (rows.length === 0 && looksLikeId(cell)))) {
    throw unsure(header, "has both a column title and an id");
  }
  const column = idColumn(header, rows);
  refuseWords(rows, column);
  const ids = rows.map((row) => {
    // A delimiter in a cell without quotes moves every later cell, and in a single column it hides an id.
    const isWider = row.cells.findLastIndex(Boolean) >= header.cells.length;
    if (isWider && (column > 0 || filled(header).length === 1))
      throw unsure(row, "has more columns than its header");
    return idIn(row, column, header.cells[column]);
  });
  // Rows above a header are a sheet's title, unless they hold what its id column does.
  const shapes = new Set(ids.filter(isSurelyId).map(shapeOf));
  const stray = above.find(
    ({ cells }) => looksLikeId(cells[0] ?? "") || wordsIn(cells).some((word) => shapes.has(shapeOf(word))),
  );
  if (stray) throw unsure(stray, `may be an id, but stands above the header in line ${header.line}`);
  return ids;
}

/** A Markdown table's rule, or the header once more where two files were joined. */
const isRuleOrTitle = (cell: string, title: string | undefined): boolean =>
  cell === (title ?? "") || /^:?-+:?$/.test(cell);

function idColumn(header: Row, rows: Row[]): number {
  const cellsOf = (column: number): string[] => rows.map(({ cells }) => cells[column] ?? "");
  const [best, ...others] = TITLES.flatMap((title) =>
    header.cells.flatMap((cell, column) => (title.test(cell) ? [{ title, column }] : [])),
  ).filter(
    ({ title, column }, _, all) =>
      all.length === 1 || title !== FINDING || cellsOf(column).every(looksLikeId),
  );
  if (!best) throw unsure(header, "has no column of ids");
  const values = cellsOf(best.column);
  // Numbers under "ID" or "#" may only count the rows. Then another column names the findings, or none does.
  const mayCountRows = [ID, NUMBER].includes(best.title) && values.every((cell) => /^\d+$/.test(cell));
  const isRival = (column: number): boolean => {
    const title = others.find((other) => other.column === column)?.title;
    const namesFindings = title ? title !== NUMBER : cellsOf(column).some(mayNameFinding);
    return (
      (title === best.title || (mayCountRows && namesFindings)) && cellsOf(column).join() !== values.join()
    );
  };
  const rival = header.cells.find((_, column) => isRival(column));
  const name = header.cells[best.column];
  if (rival !== undefined) {
    throw unsure(
      header,
      `has the columns "${name}" and "${rival}", which could both name the findings; call the right one "finding id"`,
    );
  }
  const isCounter = values.length > 0 && values.every((cell, index) => cell === String(index + 1));
  if (best.title === NUMBER && isCounter && filled(header).length > 1) {
    throw unsure(
      header,
      `has a column "${name}" that may only count the rows; if those are findings, call it "Finding #"`,
    );
  }
  return best.column;
}

/** The id of a scan or an asset, or a link to a target, is no reason for doubt. */
const mayNameFinding = (cell: string): boolean =>
  isLink(cell)
    ? /\/(vuln|finding|issue)/i.test(cell)
    : /^vuln-\d+$/i.test(cell) || (isSurelyId(cell) && !/^(scan|dom|repo|org)_/.test(cell));

function withoutHeader(rows: Row[], delimiter: string): string[] {
  const [first, second] = rows;
  const words = first && !second ? wordsIn(first.cells) : [];
  if (words.length > MOST_ROWS) throw tooLong("250,000 items");
  const isSentence = first?.cells.some((cell) => cell.includes(" ")) && words.some(isPlainWord);
  if (first && !second && areAlike(words) && !isSentence) {
    return words.map((word) => idIn({ ...first, cells: [word] }, 0));
  }
  refuseWords(rows, 0);
  return rows.map((row) => {
    if (filled(row).length > 1 && !startsWithOnlyId(row, delimiter)) {
      throw unsure(
        row,
        'has several values, and no header names one of them "id"; add one, or give one id a line',
      );
    }
    if (row.cells.some((cell) => cell.includes("\n")))
      throw unsure(row, "ends a quote that an earlier line began");
    return idIn(row, 0);
  });
}

/** Among ids, a word is a remark, or a second header that may put the columns in another order. */
function refuseWords(rows: Row[], column: number): void {
  const cellOf = ({ cells }: Row): string => cells[column] ?? "";
  const word = rows.find((row) => isPlainWord(cellOf(row)));
  if (word && rows.map(cellOf).some((cell) => isSurelyId(cell) || shapeOf(cell) === "number")) {
    throw unsure(word, `has a word in place of an id: "${cellOf(word)}"`);
  }
}

/** Whether a row's first cell is a finding, and no other could be meant as one more. */
function startsWithOnlyId(row: Row, delimiter: string): boolean {
  const [id = "", ...rest] = row.cells;
  const shape = shapeOf(id);
  if (shape.endsWith("_") && rest.some((cell) => cell.startsWith(shape))) return false;
  if (delimiter !== "\t") return isSurelyId(id) && !wordsIn(rest).some(looksLikeId);
  // Tabs mean rows like our own, which have the finding's number, and may have the link to its ticket.
  const isAnother = (cell: string): boolean =>
    shape === "number" ? mayNameFinding(cell) : isSurelyId(cell) && !isLink(cell) && areAlike([id, cell]);
  return !rest.some(isAnother) && !areAlike(filled(row));
}

function idIn(row: Row, column: number, title?: string): string {
  // A spreadsheet's guards against formulas and number formats: 'id and ="id".
  const id = (row.cells[column] ?? "").replace(/^'|^="(.*)"$/, "$1");
  if (id === "") throw unsure(row, `has no id in its ${title ? `"${title}"` : "first"} column`);
  // A stray quote makes one cell of the rows up to the next.
  const swallowed = row.cells.flatMap((cell) => [...cell.matchAll(/\n([^\s,;|]+)[\t,;|]/g)]);
  if (swallowed.some(([, word = ""]) => looksLikeId(word) && areAlike([id, word]))) {
    throw unsure(row, "ends a quote that an earlier line began");
  }
  return requireId(id, `line ${row.line}`);
}
