import { toCliError } from "../../../errors.ts";
import { parseFutureTime } from "../../../input/time.ts";
import { awaiting, decide } from "./changes.ts";
import { filterBy, moveOn, moveTo, scrolled } from "./queue.ts";
import { type Dialog, type Item, keyOf, namesOf, type State, type Step } from "./state.ts";

// The keys while a question or the help is on the screen.

export const USUAL_SNOOZE = "30d";

const isCharacter = (key: string): boolean => [...key].length === 1;

function edited(text: string, key: string): string {
  if (key === "backspace") return [...text].slice(0, -1).join("");
  if (key === "ctrl-w") return text.slice(0, text.trimEnd().lastIndexOf(" ") + 1);
  return key === "ctrl-u" ? "" : isCharacter(key) ? text + key : text;
}

/** Changes the text that is being typed, if any is. */
export function typed(state: State, change: (text: string) => string): State {
  const { dialog } = state;
  if (dialog?.kind === "filter") return filterBy(state, change(state.filter));
  return dialog && "text" in dialog ? { ...state, dialog: { ...dialog, text: change(dialog.text) } } : state;
}

export const preview = (state: State, items: Item[]): Step => [
  { ...state, dialog: { kind: "previewing", items } },
  { type: "preview", items, provider: state.provider },
];

export const warning = (state: State, text: string): Step => [{ ...state, notice: { text, tone: "warn" } }];

function askWhySnoozed(state: State, items: Item[], end: string): Step {
  if (/^\d+ ?m$/i.test(end)) return warning(state, `${end} would be minutes; write a month as 30d.`);
  try {
    const until = parseFutureTime(end, "A snooze", state.screen.now);
    return [
      { ...state, dialog: { kind: "reason", items, decision: { status: "snoozed", until }, text: "" } },
    ];
  } catch (error) {
    return warning(state, toCliError(error).message);
  }
}

export function answer(state: State, dialog: Dialog, key: string): Step {
  const closed: State = { ...state, dialog: undefined, scroll: 0 };
  if (dialog.kind === "help") return [closed];
  if (key === "escape") return [dialog.kind === "filter" ? filterBy(closed, "") : closed];
  const typing = (): Step => [typed(state, (text) => edited(text, key))];

  switch (dialog.kind) {
    case "filter":
      if (key === "up" || key === "down") return [moveTo(state, state.cursor + (key === "up" ? -1 : 1))];
      return key === "enter" ? [closed] : typing();

    case "dismiss": {
      const status = key === "a" ? "ignored" : key === "n" && "not_affected";
      return [
        status
          ? { ...state, dialog: { kind: "reason", items: dialog.items, decision: { status }, text: "" } }
          : state,
      ];
    }

    case "reason": {
      if (key === "up") return [typed(state, (text) => state.lastReason || text)];
      if (key !== "enter") return typing();
      const { items, decision } = dialog;
      const note = dialog.text.trim() || undefined;
      if (!note && !decision.until)
        return warning(state, "A dismissal needs a reason, which the report shows to an auditor.");
      return decide({ ...state, lastReason: note ?? state.lastReason }, items, { ...decision, note });
    }

    case "until":
      return key === "enter"
        ? askWhySnoozed(state, dialog.items, dialog.text.trim() || USUAL_SNOOZE)
        : typing();

    case "provider": {
      const provider = state.providers.find((one) => keyOf(one) === key);
      return provider ? preview({ ...state, provider }, dialog.items) : [state];
    }

    case "previewing":
      return [state];

    case "ticket": {
      const { items, plan } = dialog;
      if (key === "n" || key === "q") return [closed];
      if (key === "p" && state.providers.length > 1)
        return [{ ...closed, dialog: { kind: "provider", items } }];
      if (key !== "y" || plan.creates + plan.updates === 0) return [scrolled(state, key) ?? state];
      if (state.readOnly) return warning(state, state.readOnly);
      return [moveOn(awaiting(state, items, "ticket"), items), { type: "push", items, plan }];
    }

    case "retest": {
      const { items } = dialog;
      if (key !== "y")
        return [{ ...closed, notice: { text: `No retest of ${namesOf(items)} was started.` } }];
      return [
        { ...awaiting(state, items, "retest"), dialog: undefined, selected: new Set() },
        { type: "retest", items },
      ];
    }
  }
}
