import { PROVIDER_NAMES } from "../../../api/tickets.ts";
import { inertLine } from "../../../terminal/inert.ts";
import type { Tone } from "../../../terminal/style.ts";
import { wrap } from "../../../terminal/width.ts";
import { plural, present } from "../../../terminal/words.ts";
import { USUAL_SNOOZE } from "./dialogs.ts";
import { fitted } from "./pane.ts";
import { type Dialog, describeDecision, keyOf, namesOf, type State } from "./state.ts";

// The screen's last lines: messages, a question, and the keys.

const MAX_MESSAGE_LINES = 10;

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
export function messageOf(state: State): string[] {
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
export function keysOf(state: State): string[] {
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
