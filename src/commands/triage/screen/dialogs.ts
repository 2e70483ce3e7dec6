import { toCliError } from "../../../errors.ts";
import { parseFutureTime } from "../../../input/time.ts";
import { awaiting, decide } from "./changes.ts";
import { filterBy, moveOn, moveTo, scrollTo } from "./queue.ts";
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

export const refusedByMode = (state: State): Step => [
  { ...state, notice: { text: state.readOnly ?? "", tone: "warn" } },
];

/** Where the pane has moved to after a key, if that is one that scrolls. */
export function scrolled({ scroll, screen }: State, key: string): number | undefined {
  const page = screen.height - 6;
  const moves: Record<string, number> = {
    j: 1,
    down: 1,
    k: -1,
    up: -1,
    " ": page,
    pagedown: page,
    pageup: -page,
    G: 1e9,
    end: 1e9,
    g: -1e9,
    home: -1e9,
  };
  return Object.hasOwn(moves, key) ? scroll + Number(moves[key]) : undefined;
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
        status ? { ...state, dialog: { kind: "reason", items: dialog.items, status, text: "" } } : state,
      ];
    }

    case "reason": {
      if (key === "up") return [typed(state, (text) => state.lastReason || text)];
      if (key !== "enter") return typing();
      const note = dialog.text.trim();
      if (!note)
        return [
          {
            ...state,
            notice: {
              text: "A dismissal needs a reason, which the report shows to an auditor.",
              tone: "warn",
            },
          },
        ];
      return decide({ ...state, lastReason: note }, dialog.items, { status: dialog.status, note });
    }

    case "until":
      if (key !== "enter") return typing();
      try {
        const until = parseFutureTime(dialog.text.trim() || USUAL_SNOOZE, "The end", state.screen.now);
        return decide(state, dialog.items, { status: "snoozed", until });
      } catch (error) {
        return [{ ...state, notice: { text: toCliError(error).message, tone: "warn" } }];
      }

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
      if (key !== "y" || plan.creates + plan.updates === 0)
        return [scrollTo(state, scrolled(state, key) ?? state.scroll)];
      if (state.readOnly) return refusedByMode(state);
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
