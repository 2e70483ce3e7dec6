import { CliError } from "../../../errors.ts";
import { conclude, decide, noticeOf, refreshed, settle, undo, withVerdict } from "./changes.ts";
import { answer, preview, typed, warning } from "./dialogs.ts";
import { layoutOf } from "./layout.ts";
import { filterBy, moveTo, scrolled, scrollTo, strideOf } from "./queue.ts";
import {
  currentOf,
  type Dialog,
  decisionOf,
  type Event,
  type Item,
  namesOf,
  type State,
  type Step,
} from "./state.ts";

/** The next state, and what the platform is to be asked. */
export function update(state: State, event: Event): Step {
  switch (event.type) {
    case "key":
      if (event.key === "ctrl-c") return [state, { type: "quit", isInterrupted: true }];
      return state.dialog
        ? answer({ ...state, notice: undefined }, state.dialog, event.key)
        : press({ ...state, notice: undefined }, event.key);

    case "paste":
      return [typed(state, (text) => text + event.text.replace(/\p{Cc}+/gu, " "))];

    case "resize": {
      const { width, height } = event;
      return [
        scrollTo(
          moveTo({ ...state, screen: { ...state.screen, width, height } }, state.cursor),
          state.scroll,
        ),
      ];
    }

    case "loaded": {
      const { items, notice, successorOf } = event;
      // Somebody who has begun to read stays where they are.
      const current = state.cursor > 0 || state.isReading ? currentOf(state) : undefined;
      const kept = current && successorOf(current);
      const loaded = {
        ...state,
        items,
        shown: [],
        notice,
        isLoading: false,
        isReading: state.isReading && !!kept,
        details: new Map(),
      };
      return [filterBy(loaded, state.filter, kept)];
    }

    case "detail":
      return [{ ...state, details: new Map(state.details).set(event.item, event.detail) }];

    case "changed":
      return [settle(state, event.change, event.error)];

    case "previewed": {
      const { items, answer: got } = event;
      if (state.dialog?.kind !== "previewing" || state.dialog.items !== items) return [state];
      if (got instanceof CliError)
        return [{ ...state, dialog: undefined, notice: noticeOf(got, "No preview: ") }];
      if (Array.isArray(got)) return [{ ...state, providers: got, dialog: { kind: "provider", items } }];
      return [{ ...state, scroll: 0, dialog: { kind: "ticket", items, plan: got } }];
    }

    case "done":
      return [conclude(state, event)];

    case "retested":
      return [withVerdict(state, event)];

    case "refreshed":
      return [refreshed(state, event.item, event.decision)];

    case "ticket":
      return [{ ...state, tickets: new Map(state.tickets).set(event.item, event.ticket) }];

    case "notice":
      return [{ ...state, notice: event.notice }];
  }
}

function press(state: State, key: string): Step {
  const { isReading, selected, filter } = state;
  const item = currentOf(state);
  const afterScroll = isReading && scrolled(state, key);
  if (afterScroll) return [afterScroll];
  const stride = key === "right" ? 1 : key === "left" ? -1 : strideOf(key, layoutOf(state).list.rows);
  if (stride !== undefined) return [moveTo(state, state.cursor + stride)];

  switch (key) {
    case "q":
      return [state, { type: "quit", isInterrupted: false }];
    case "?":
      return [{ ...state, scroll: 0, dialog: { kind: "help" } }];
    case "/":
      return [{ ...state, isReading: false, scroll: 0, dialog: { kind: "filter" } }];
    case "enter":
      return [{ ...state, isReading: !isReading && !!item, scroll: 0 }];
    case "escape":
      if (isReading) return [{ ...state, isReading: false, scroll: 0 }];
      return [selected.size > 0 || !filter ? { ...state, selected: new Set() } : filterBy(state, "")];
    case "o":
    case "e":
      return item ? [state, key === "o" ? { type: "browse", item } : { type: "edit", item }] : [state];
  }
  if (!/^[ dsftru]$/.test(key)) return [state];
  if (state.isLoading) return warning(state, "That has to wait until all the findings are read.");
  if (state.readOnly && key !== " " && key !== "t") return warning(state, state.readOnly);
  if (key === "u") return undo(state);
  if (key === " ") return [item ? toggle(state, item) : state];
  // While one fills the screen, a key is about that one.
  const items =
    selected.size > 0 && !isReading ? state.items.filter((one) => selected.has(one)) : item ? [item] : [];
  return items.length > 0 ? act(state, key, items) : [state];
}

function toggle(state: State, item: Item): State {
  const selected = new Set(state.selected);
  if (!selected.delete(item)) selected.add(item);
  return moveTo({ ...state, selected }, state.cursor + 1);
}

function act(state: State, key: string, items: Item[]): Step {
  const ask = (dialog: Dialog): Step => [{ ...state, dialog }];
  if (key === "f") return decide(state, items, { status: "fixed" });
  if (key === "d") return ask({ kind: "dismiss", items });
  if (key === "s") return ask({ kind: "until", items, text: "" });
  if (key === "r") return ask({ kind: "retest", items });
  const open = items.filter((item) => !decisionOf(state, item));
  if (open.length > 0) return preview(state, open);
  return warning(state, `${namesOf(items)}: only what is open gets a ticket.`);
}
