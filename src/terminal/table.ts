import Table from "cli-table3";
import { renderFields } from "./detail.ts";
import { inertLine } from "./inert.ts";
import { type Column, displayText, displayTone, type Field, type Screen } from "./view.ts";
import { pad, truncate, widthOf } from "./width.ts";

const GAP = 2;
/** How far text is shortened before optional columns go, and how far at most. */
const COMFORTABLE_WIDTH = 28;
const MIN_WIDTH = 10;

const EDGES = ["top", "bottom"].flatMap((edge) => [edge, `${edge}-mid`, `${edge}-left`, `${edge}-right`]);
const BORDERS = [...EDGES, "left", "left-mid", "mid", "mid-mid", "right", "right-mid"];
const BORDERLESS = {
  chars: { ...Object.fromEntries(BORDERS.map((name) => [name, ""])), middle: " ".repeat(GAP) },
  style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
};

interface Track<T> extends Column<T> {
  cells: string[];
  width: number;
}

/** A table that fits the screen. Where even the ids do not fit, each row becomes a block of fields. */
export function renderTable<T>(rows: readonly T[], columns: Column<T>[], screen: Screen): string {
  const measured = columns.map((column) => {
    const cells = rows.map((row) => inertLine(displayText(column.value(row), column.kind, screen)));
    const width = cells.reduce((widest, cell) => Math.max(widest, widthOf(cell)), column.header.length);
    return { ...column, cells, width };
  });
  const tracks = fit(
    measured.filter(({ cells }) => cells.some(Boolean)),
    screen.width,
  );
  if (!tracks) {
    const fields = (row: T): Field[] => columns.map(({ header, value, kind }) => [header, value(row), kind]);
    return rows.map((row) => `${renderFields(fields(row), screen).join("\n")}\n`).join("\n");
  }

  const cell = (text: string, { width }: Track<T>): string => pad(truncate(text, width), width);
  const head = tracks.map((track) => screen.paint("muted", cell(track.header.toUpperCase(), track)));
  const body = rows.map((_, index) =>
    tracks.map((track) => {
      const text = track.cells[index] ?? "";
      const padded = cell(text, track);
      const visible = padded.trimEnd();
      return screen.paint(displayTone(text, track.kind), visible) + padded.slice(visible.length);
    }),
  );
  return [head, ...body].map(renderRow).join("");
}

/** A row at a time: across rows cli-table3 takes quadratic time, and measures newer emoji wrongly. */
function renderRow(cells: string[]): string {
  const table = new Table(BORDERLESS);
  table.push(cells);
  return `${table.toString().trimEnd()}\n`;
}

function fit<T>(all: Track<T>[], screenWidth: number): Track<T>[] | undefined {
  const tracks = [...all];
  const capped = (track: Track<T>, cap: number): number =>
    (track.kind ?? "text") === "text" ? Math.min(track.width, cap) : track.width;
  const fits = (cap: number): boolean =>
    tracks.reduce((sum, track) => sum + capped(track, cap) + GAP, -GAP) <= screenWidth;

  if (fits(Infinity)) return tracks;
  while (!fits(COMFORTABLE_WIDTH) && tracks.some(({ optional }) => optional)) {
    tracks.splice(
      tracks.findLastIndex(({ optional }) => optional),
      1,
    );
  }
  for (let cap = screenWidth; cap >= MIN_WIDTH; cap--) {
    if (fits(cap)) return tracks.map((track) => ({ ...track, width: capped(track, cap) }));
  }
  return undefined;
}
