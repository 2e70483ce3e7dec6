import { type CliError, usageError } from "../errors.ts";
import { areAlike, isSurelyId, looksLikeId, requireId, shapeOf } from "./id-shape.ts";
import { type Row, readRows } from "./rows.ts";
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
    ({ cells }) => looksLikeId(cells[0] ?? "") || cells.some((cell) => shapes.has(shapeOf(cell))),
  );
  if (stray) throw unsure(stray, `may be an id, but stands above the header in line ${header.line}`);
  return ids;
}

/** A Markdown table's rule, or the header once more where two files were joined. */
const isRuleOrTitle = (cell: string, title: string | undefined): boolean =>
  cell === (title ?? "") || /^:?-{3,}:?$/.test(cell);

function idColumn(header: Row, rows: Row[]): number {
  const cellsOf = (column: number): string[] => rows.map(({ cells }) => cells[column] ?? "");
  const [best, ...others] = TITLES.flatMap((title) =>
    header.cells.flatMap((cell, column) => (title.test(cell) ? [{ title, column }] : [])),
  ).filter(
    ({ title, column }, _, all) =>
      all.length === 1 || title !== FINDING || cellsOf(column).every(looksLikeId),
  );
  if (!best) throw unsure(header, "has no column of ids");
  // Numbers under "ID" or "#" may only count the rows, if another column names the findings.
  const mayCountRows = best.title === ID && cellsOf(best.column).every((cell) => shapeOf(cell) === "number");
  const rival = others.find(
    ({ title, column }) =>
      (title === best.title || (mayCountRows && title !== NUMBER)) &&
      cellsOf(column).join() !== cellsOf(best.column).join(),
  );
  if (!rival) return best.column;
  const titles = [best, rival].map(({ column }) => `"${header.cells[column]}"`).join(" and ");
  throw unsure(header, `has the columns ${titles}, which could both name the findings; keep one`);
}

function withoutHeader(rows: Row[], delimiter: string): string[] {
  const [first, second] = rows;
  if (first && !second) {
    const words = filled(first).flatMap((cell) => cell.split(/ +/).map(unwrapPasted));
    if (areAlike(words)) return words.map((word) => idIn({ ...first, cells: [word] }, 0));
    if (delimiter !== "\t") {
      throw unsure(first, 'could be a list or a row, and no header names a column "id"; give one id a line');
    }
  }
  return rows.map((row) => {
    const [id = "", ...rest] = row.cells;
    // Tabs mean rows like our own, whose first field is the id, and whose others are not.
    const isAnother = (cell: string): boolean =>
      isSurelyId(cell) && shapeOf(cell) !== "link" && (shapeOf(id) === "number" || areAlike([id, cell]));
    const isOwnRow = delimiter === "\t" && !rest.some(isAnother) && !areAlike(filled(row));
    if (filled(row).length > 1 && !isOwnRow) {
      throw unsure(row, 'has several columns, and no header names one of them "id"');
    }
    if (row.cells.some((cell) => cell.includes("\n")))
      throw unsure(row, "ends a quote that an earlier line began");
    return idIn(row, 0);
  });
}

function idIn(row: Row, column: number, title?: string): string {
  // A spreadsheet's guards against formulas and number formats: 'id and ="id".
  const id = (row.cells[column] ?? "").replace(/^'|^="(.*)"$/, "$1");
  if (id === "") throw unsure(row, `has no id in its ${title ? `"${title}"` : "first"} column`);
  // A stray quote makes one cell of the rows up to the next.
  const swallowed = row.cells.flatMap((cell) => [...cell.matchAll(/\n([^\s,;|]+)[\t,;|]/g)]);
  if (swallowed.some(([, word = ""]) => isSurelyId(word) && areAlike([id, word]))) {
    throw unsure(row, "ends a quote that an earlier line began");
  }
  return requireId(id, `line ${row.line}`);
}
