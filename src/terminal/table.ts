import Table from "cli-table3";
import { groupBy } from "../input/grouping.ts";
import { renderFields } from "./detail.ts";
import { inertLine } from "./inert.ts";
import type { Tone } from "./style.ts";
import { type Column, displayText, displayTone, type Field, type Kind, type Screen } from "./view.ts";
import { clamp, isLatin, truncate, widthOf } from "./width.ts";

const GAP = 2;
/** How far text is squeezed: before optional columns go, before the last of those go, and at most. */
const TEXT_WIDTH = { comfortable: 32, tight: 14, least: 10 };
/** A word of up to this width is cut only if nothing else fits. An id that is longer may give way. */
const LONG_WORD = 22;
const MOST_LINES = 2;
/** The time that cli-table3 takes grows with the square of its rows. */
const BATCH_ROWS = 10;
/** The first private-use character. Each column has its own, which cli-table3 takes for one cell wide. */
const PLACEHOLDER = 0xe000;

const EDGES = ["top", "bottom"].flatMap((edge) => [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`]);
const BORDERS = [...EDGES, "left", "left-mid", "mid", "mid-mid", "right", "right-mid"];
const BORDERLESS = {
  chars: { ...Object.fromEntries(BORDERS.map((name) => [name, ""])), middle: " ".repeat(GAP) },
  style: { head: [], border: [], compact: true, "padding-left": 0, "padding-right": 0 },
};

interface Track<T> extends Column<T> {
  cells: string[];
  width: number;
  /** Of its longest word, up to `LONG_WORD`. */
  wordWidth: number;
}

/** One line of one cell. */
type Cell = [tone: Tone | undefined, text: string];

const isText = ({ kind = "text" }: { kind?: Kind }): boolean => kind === "text";

const widthOfAll = (tracks: { width: number }[]): number =>
  tracks.reduce((sum, { width }) => sum + width + GAP, -GAP);

/** A table that fits the screen. Where even the ids do not fit, each row becomes a block of fields. */
export function renderTable<T>(
  rows: readonly T[],
  columns: Column<T>[],
  screen: Screen,
  isWhole = false,
): string {
  const measured = columns.map((column) => {
    const cells = rows.map((row) => inertLine(displayText(column.value(row), column.kind, screen)));
    const width = cells.reduce((widest, cell) => Math.max(widest, widthOf(cell)), column.header.length);
    const words = isText(column) ? cells.flatMap((cell) => cell.split(" ")) : [];
    const wordWidth = words.reduce((widest, { length }) => Math.max(widest, Math.min(length, LONG_WORD)), 0);
    return { ...column, cells, width, wordWidth };
  });
  const filled = measured.filter(({ cells, isWanted }) => isWanted || cells.some(Boolean));
  const tracks = isWhole && widthOfAll(filled) > screen.width ? undefined : fit(filled, screen.width);
  if (!tracks) {
    const fields = (row: T): Field[] => columns.map(({ header, value, kind }) => [header, value(row), kind]);
    return rows.map((row) => `${renderFields(fields(row), screen).join("\n")}\n`).join("\n");
  }

  const head = tracks.map(({ header, width }): Cell => ["muted", truncate(header.toUpperCase(), width)]);
  const lines = [head, ...rows.flatMap((_, index) => linesOf(tracks, index))];
  const colWidths = tracks.map(({ width }) => width);
  return draw(lines, colWidths, screen);
}

/** The lines that one row takes. */
function linesOf<T>(tracks: Track<T>[], row: number): Cell[][] {
  const cells = tracks.map(({ cells: { [row]: text = "" }, width, kind }) => ({
    tone: displayTone(text, kind),
    lines: widthOf(text) > width ? clamp(text, width, MOST_LINES) : [text],
  }));
  return Array.from({ length: Math.max(...cells.map(({ lines }) => lines.length)) }, (_, line) =>
    cells.map(({ tone, lines: { [line]: text = "" } }) => [tone, text]),
  );
}

/**
 * cli-table3 takes 20 µs a cell, so lines whose cells have the same widths share one drawing. Where their texts
 * differ, it draws a placeholder, as it does for text that is not Latin, since it measures newer emoji wrongly.
 */
function draw(lines: Cell[][], colWidths: number[], { paint }: Screen): string {
  const groups = [
    ...groupBy(lines, (cells) => cells.map(([tone, text]) => `${tone}${widthOf(text)}`).join()).values(),
  ];
  const isShared = (group: Cell[][], column: number, text: string): boolean =>
    isLatin(text) && group.every((cells) => cells[column]?.[1] === text);
  const drawings = new Map<Cell[], string>();
  for (let start = 0; start < groups.length; start += BATCH_ROWS) {
    const batch = groups.slice(start, start + BATCH_ROWS);
    const table = new Table({ ...BORDERLESS, colWidths });
    for (const group of batch) {
      const cells = group[0]?.map(([tone, text], column) =>
        paint(
          tone,
          isShared(group, column, text)
            ? text
            : String.fromCharCode(PLACEHOLDER + column).repeat(widthOf(text)),
        ),
      );
      table.push(cells ?? []);
    }
    for (const [index, drawn] of table.toString().split("\n").entries())
      for (const cells of batch[index] ?? []) drawings.set(cells, drawn);
  }
  const filled = (cells: Cell[]): string | undefined =>
    drawings
      .get(cells)
      ?.replace(/([\uE000-\uF8FF])\1*/g, (run) => cells[run.charCodeAt(0) - PLACEHOLDER]?.[1] ?? "");
  return lines.map((cells) => `${filled(cells)?.trimEnd()}\n`).join("");
}

function fit<T>(all: Track<T>[], screenWidth: number): Track<T>[] | undefined {
  const { comfortable, tight, least } = TEXT_WIDTH;
  const tracks = [...all];
  const squeezed = (cap: number, wholeWords = false): Track<T>[] =>
    tracks.map((track) => {
      const most = isText(track) ? Math.max(cap, wholeWords ? track.wordWidth : 0) : Infinity;
      return { ...track, width: Math.min(track.width, most) };
    });
  const fits = (layout: Track<T>[]): boolean => widthOfAll(layout) <= screenWidth;
  const dropUntil = (cap: number, mayGo: (track: Track<T>) => boolean): void => {
    while (!fits(squeezed(cap)) && tracks.some(mayGo)) tracks.splice(tracks.findLastIndex(mayGo), 1);
  };
  const widest = (floor: number, wholeWords: boolean): Track<T>[] | undefined =>
    Array.from({ length: screenWidth - floor + 1 }, (_, less) =>
      squeezed(screenWidth - less, wholeWords),
    ).find(fits);

  if (fits(tracks)) return tracks;
  dropUntil(comfortable, ({ optional }) => optional === true);
  const longId = tracks.find(({ width, standIn }) => standIn && width > LONG_WORD);
  const standIn = tracks.find(({ header, cells }) => header === longId?.standIn && cells.every(Boolean));
  if (standIn) dropUntil(comfortable, (track) => track === longId);
  dropUntil(tight, (track) => track.optional === "last" && track !== standIn);
  return widest(tight, true) ?? widest(least, false);
}
