import { stripVTControlCharacters } from "node:util";
import { PROVIDER_NAMES } from "../../../api/tickets.ts";
import { inertLine } from "../../../terminal/inert.ts";
import { type Tone, toneOf } from "../../../terminal/style.ts";
import { pad, truncate, widthOf, wrap } from "../../../terminal/width.ts";
import { plural, present, tally } from "../../../terminal/words.ts";
import { USUAL_SNOOZE } from "./dialogs.ts";
import { DIVIDER, layoutOf } from "./layout.ts";
import { fitted, paneOf } from "./pane.ts";
import {
  type Dialog,
  decisionOf,
  describeDecision,
  doneTo,
  type Item,
  keyOf,
  namesOf,
  type State,
} from "./state.ts";

const SMALLEST = { width: 40, height: 10 };
const MAX_MESSAGE_LINES = 10;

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
  const rule = (label: string | false): string =>
    paint("muted", `${label ? `─ ${label} ` : ""}`.padEnd(width, "─").slice(0, width));
  const hasMore =
    more > 0 &&
    `${plural(more, "more line")}: ${shape === "pane" || state.dialog?.kind === "ticket" ? "j scrolls" : "Enter"}`;
  const place =
    state.shown.length > 0 &&
    `${state.cursor + 1} of ${state.shown.length}${state.filter && ` with "${truncate(inertLine(state.filter).replace(/[^ -~]/gu, "?"), 20)}"`}`;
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
  const failed = all.filter(({ failures }) => Object.values(failures).some(Boolean)).length;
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
  const { failures = {}, verdict } = state.marks.get(item) ?? {};
  if (done.length === 0) return [item.tags.join(" "), "warn"];
  return [
    done.join(" "),
    Object.values(failures).some(Boolean)
      ? "severe"
      : verdict && verdict.word !== "confirmed"
        ? "warn"
        : "good",
  ];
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

/** A dialog's question, and the keys that answer it. */
function questionOf(state: State, dialog: Dialog): [question: string, keys: string[]] {
  const names = "items" in dialog ? namesOf(dialog.items) : "";
  switch (dialog.kind) {
    case "help":
      return ["", ["Any key goes back"]];
    case "filter":
      return ["Filter:", ["Enter keep", "Esc clear"]];
    case "dismiss":
      return [
        `Dismiss ${names} as what?`,
        ["a accepted risk", "n not affected, or a false positive", "Esc cancel"],
      ];
    case "reason": {
      const { decision, text } = dialog;
      const enter = decision.until && !text ? "Enter no reason" : "Enter save";
      return [
        `${names}, ${describeDecision(decision)}. Reason:`,
        present([enter, state.lastReason && "↑ the last reason", "Esc cancel"]),
      ];
    }
    case "until":
      return [
        `Snooze ${names} until (a date, or a duration such as 2w):`,
        [dialog.text ? "Enter next" : `Enter ${USUAL_SNOOZE}`, "Esc cancel"],
      ];
    case "provider":
      return [
        "Which tracker?",
        [...state.providers.map((one) => `${keyOf(one)} ${PROVIDER_NAMES[one]}`), "Esc cancel"],
      ];
    case "previewing":
      return [`Previewing the ticket of ${names}…`, ["Esc cancel"]];
    case "ticket": {
      const { creates, updates, provider } = dialog.plan;
      const work = present([
        creates > 0 && `create ${plural(creates, "ticket")}`,
        updates > 0 && `update ${plural(updates, "ticket")}`,
      ]);
      const question =
        work.length > 0
          ? `In ${PROVIDER_NAMES[provider]}, ${work.join(" and ")}? That cannot be undone.`
          : "There is nothing to file.";
      return [
        question,
        present([work.length > 0 && "y yes", "Esc no", state.providers.length > 1 && "p other tracker"]),
      ];
    }
    case "retest":
      return [`Retest ${names}? This may spend credits.`, ["y yes", "Esc no"]];
  }
}

/** The notice, and below it the question with what has been typed. */
function messageOf(state: State): string[] {
  const {
    notice,
    dialog,
    isLoading,
    items,
    screen: { width, height, paint },
  } = state;
  const lines = (text: string, tone?: Tone): string[] =>
    fitted(wrap(inertLine(text), width).join("\n"), width).map((line) => paint(tone, line));
  const waiting =
    isLoading &&
    items.length > 0 &&
    !dialog &&
    "Meanwhile, these are the platform's worst rows. Some may be decided already.";
  const told = notice
    ? [
        ...lines(notice.text.slice(0, 400), notice.tone),
        ...(notice.fix ? lines(`fix: ${notice.fix}`, "strong") : []),
      ]
    : waiting
      ? lines(waiting, "muted")
      : [];
  const text =
    dialog?.kind === "filter" ? state.filter : dialog && "text" in dialog ? dialog.text : undefined;
  const [question = ""] = dialog ? questionOf(state, dialog) : [];
  const asked = question
    ? lines(text === undefined ? question : `${question} ${text.slice(-2 * width)}█`, "strong").slice(-3)
    : [];
  return [...told.slice(0, Math.min(MAX_MESSAGE_LINES, height - 7)), ...asked];
}

const QUEUE_KEYS = [
  "j/k move",
  "Enter read",
  "d dismiss",
  "s snooze",
  "f fixed",
  "t ticket",
  "u undo",
  "/ filter",
  "Space select",
  "r retest",
  "o browser",
  "e editor",
];
const READING_KEYS = [
  "Esc back",
  "j/k scroll",
  "→ next",
  "d dismiss",
  "s snooze",
  "f fixed",
  "t ticket",
  "u undo",
  "r retest",
  "o browser",
  "e editor",
];

/** As many as fit the last line, and then as many of the rest as fit the line for messages. */
function keysOf(state: State): string[] {
  const {
    dialog,
    isReading,
    screen: { width, paint },
  } = state;
  const [some, always] = dialog
    ? [questionOf(state, dialog)[1], []]
    : [isReading ? READING_KEYS : QUEUE_KEYS, ["? keys", "q quit"]];
  const fitting = (hints: string[], last: string[]): string[] =>
    hints.filter((_, at) => [...hints.slice(0, at + 1), ...last].join("  ").length <= width);
  const first = fitting(some, always);
  const painted = (hint: string): string =>
    hint.replace(/^(\S+)(.*)/, (_, key, what) => paint("accent", key) + paint("muted", what));
  return [[...first, ...always], fitting(some.slice(first.length), [])].map((hints) =>
    hints.map(painted).join("  "),
  );
}
