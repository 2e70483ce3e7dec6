import { stripVTControlCharacters } from "node:util";
import { inertLine } from "../../../terminal/inert.ts";
import { type Tone, toneOf } from "../../../terminal/style.ts";
import { pad, truncate, widthOf } from "../../../terminal/width.ts";
import { plural, present, tally } from "../../../terminal/words.ts";
import { keysOf, messageOf } from "./footer.ts";
import { DIVIDER, layoutOf } from "./layout.ts";
import { paneOf } from "./pane.ts";
import { decisionOf, doneTo, failureIn, type Item, type State } from "./state.ts";

const SMALLEST = { width: 40, height: 10 };

/** Exactly the screen's lines, each inert and no wider than the screen. */
export function view(state: State): string[] {
  const { width, height, paint } = state.screen;
  const filled = (lines: string[], rows: number): string[] =>
    Array.from({ length: rows }, (_, row) => lines[row] ?? "");
  if (width < SMALLEST.width || height < SMALLEST.height)
    return filled([truncate("Too small; q quits", width)], height);

  const { shape, list, pane } = layoutOf(state);
  const all = paneOf(state, pane.width);
  const paneLines = filled(all.slice(state.scroll), pane.rows);
  const more = all.length - state.scroll - pane.rows;
  const rule = (label: string | false): string => {
    const start = label ? truncate(`─ ${label} `, width) : "";
    return paint("muted", start + "─".repeat(width - widthOf(start)));
  };
  const hasMore =
    more > 0 &&
    `${plural(more, "more line")}: ${shape === "pane" || state.dialog?.kind === "ticket" ? "j scrolls" : "Enter"}`;
  const place =
    state.shown.length > 0 &&
    `${state.cursor + 1} of ${state.shown.length}${state.filter && ` with "${truncate(inertLine(state.filter), 20)}"`}`;
  const rows = shape === "pane" ? [] : filled(rowsOf(state, list.width, list.rows), list.rows);
  const body = {
    pane: () => paneLines,
    below: () => [...rows, rule(hasMore), ...paneLines],
    beside: () =>
      rows.map((row, at) => (row || " ".repeat(list.width)) + paint("muted", DIVIDER) + paneLines[at]),
  }[shape]();

  const [keys = "", moreKeys = ""] = keysOf(state);
  const message = messageOf(state);
  const above = [
    headingOf(state),
    rule(present([place, shape !== "below" && hasMore]).join(" ─ ")),
    ...body,
    moreKeys,
  ];
  return [...above.slice(0, height - 1 - message.length), ...message, keys];
}

function headingOf(state: State): string {
  const { screen, items, marks, selected, isLoading } = state;
  const open = marks.size > 0 ? items.filter((item) => !decisionOf(state, item)) : items;
  const all = [...marks.values()];
  const failed = all.filter(failureIn).length;
  const flags: [string | false, Tone][] = [
    [!!state.readOnly && "read-only", "warn"],
    [selected.size > 0 && `${selected.size} selected`, "accent"],
    [failed > 0 && `${failed} not saved`, "severe"],
    [all.some(({ unsaved, awaited }) => unsaved.length + awaited.length > 0) && "saving…", "muted"],
  ];
  const severities = tally(open.map(({ severity }) => severity)).join(", ");
  const count = isLoading
    ? "Reading all the findings…"
    : present([`${open.length} open`, severities]).join(": ");
  const right = flags.flatMap(([text, tone]) => (text ? `  ${screen.paint(tone, text)}` : [])).join("");
  const room = screen.width - widthOf(stripVTControlCharacters(right));
  if (room < 10) return truncate(stripVTControlCharacters(right).trim(), screen.width);
  const left = truncate(inertLine(count), room);
  const rest = room - widthOf(left);
  return (
    screen.paint("strong", left) +
    screen.paint("muted", pad(rest > 12 ? truncate(`  ${inertLine(state.heading)}`, rest) : "", rest)) +
    right
  );
}

/** What this run has done to a row, or else why it needs a look. */
function tagOf(state: State, item: Item): [text: string, tone?: Tone] {
  const done = doneTo(state, item);
  if (done.length === 0) return [item.tags.join(" "), "warn"];
  const mark = state.marks.get(item);
  if (failureIn(mark)) return [done.join(" "), "severe"];
  return [done.join(" "), mark?.verdict && mark.verdict.word !== "confirmed" ? "warn" : "good"];
}

function rowsOf(state: State, width: number, count: number): string[] {
  const { screen, shown, top, cursor, selected, filter, isLoading } = state;
  const items = shown.slice(top, top + count);
  if (items.length === 0)
    return [
      pad(isLoading ? "" : filter ? "  Nothing matches. Esc clears the filter." : "", width).slice(0, width),
    ];
  const cell = (text: string, size: number): string =>
    size > 0 ? pad(truncate(inertLine(text), size), size) : "";
  const widest = (texts: string[], most: number): number =>
    Math.min(most, Math.max(...texts.map((text) => widthOf(inertLine(text)))));
  const tags = items.map((item) => tagOf(state, item));
  const nameWidth = widest(
    items.map(({ name }) => name),
    13,
  );
  const tagWidth = Math.max(
    9,
    widest(
      tags.map(([text]) => text),
      width >> 2,
    ),
  );
  const room = width - nameWidth - tagWidth - 15;
  const whereWidth = room > 40 ? Math.floor(room * 0.33) : 0;

  return items.map((item, row) => {
    const [tag = "", tone] = tags[row] ?? [];
    const isChosen = top + row === cursor;
    const isDone = !!decisionOf(state, item);
    const parts: [string, Tone | undefined][] = [
      [`${isChosen ? ">" : " "}${selected.has(item) ? "*" : " "}`, "accent"],
      [`${cell(item.name, nameWidth)} `, "muted"],
      [`${cell(item.severity, 8)}  `, isDone ? "muted" : toneOf(item.severity)],
      [`${cell(item.title, room - whereWidth)}  `, isDone ? "muted" : undefined],
      [whereWidth > 0 ? `${cell(item.where || item.target, whereWidth - 2)}  ` : "", "muted"],
      [cell(tag, tagWidth), tone],
    ];
    return isChosen
      ? screen.paint("chosen", parts.map(([text]) => text).join(""))
      : parts.map(([text, colour]) => screen.paint(colour, text)).join("");
  });
}
