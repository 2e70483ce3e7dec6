import { CliError } from "../../../errors.ts";
import { keptIn } from "../../../input/grouping.ts";
import { layoutOf } from "./layout.ts";
import { paneOf } from "./pane.ts";
import { currentOf, decisionOf, doneTo, type Item, type State } from "./state.ts";

// Moving about: the cursor, the filter and the pane's scroll.

const between = (least: number, value: number, most: number): number =>
  Math.max(least, Math.min(value, most));

/** How far a key moves the cursor or the pane, if it is one that does. */
export function strideOf(key: string, page: number): number | undefined {
  if (/^(j|down|k|up)$/.test(key)) return key === "j" || key === "down" ? 1 : -1;
  if (/^page(down|up)$/.test(key)) return key === "pagedown" ? page : -page;
  if (/^(G|end|g|home)$/.test(key)) return key === "G" || key === "end" ? Infinity : -Infinity;
}

/** The pane after a key, if that is one that scrolls. */
export function scrolled(state: State, key: string): State | undefined {
  const stride = strideOf(key === " " ? "pagedown" : key, layoutOf(state).pane.rows - 2);
  return stride === undefined ? undefined : scrollTo(state, state.scroll + stride);
}

/** The list scrolls only as far as it must. */
export function moveTo(state: State, wanted: number): State {
  const { rows } = layoutOf(state).list;
  const cursor = between(0, wanted, state.shown.length - 1);
  const top = between(0, between(cursor - rows + 1, state.top, cursor), state.shown.length - rows);
  if (cursor === state.cursor) return { ...state, top };
  // A detail that could not be read is tried again at the next move.
  const details = [...state.details].filter(([, detail]) => !(detail instanceof CliError));
  return { ...state, cursor, top, scroll: 0, details: new Map(details) };
}

export function scrollTo(state: State, wanted: number): State {
  const { pane } = layoutOf(state);
  return { ...state, scroll: between(0, wanted, paneOf(state, pane.width).length - pane.rows) };
}

/** After an action on the chosen row, on to the next that is undecided. */
export function moveOn(state: State, done: Item[]): State {
  const { shown, cursor } = state;
  const next = shown.findIndex((item, at) => at > cursor && !done.includes(item) && !decisionOf(state, item));
  const moves = next >= 0 && done.includes(shown[cursor] as Item);
  return moveTo({ ...state, selected: new Set(), dialog: undefined, scroll: 0 }, moves ? next : cursor);
}

const searchTexts = new WeakMap<Item, { text: string }>();

/** Shows the rows that have every word of `filter`. The cursor stays on `kept`, if that is among them. */
export function filterBy(state: State, filter: string, kept = currentOf(state)): State {
  const words = filter.toLowerCase().split(" ").filter(Boolean);
  const passes = (item: Item): boolean => {
    const { name, severity, title, target, where, tags } = item;
    const { text } = keptIn(searchTexts, item, () => ({
      text: [name, severity, title, target, where, ...tags].join(" ").toLowerCase(),
    }));
    const all = state.marks.has(item) ? `${text} ${doneTo(state, item).join(" ").toLowerCase()}` : text;
    return words.every((word) => all.includes(word));
  };
  const shown = words.length > 0 ? state.items.filter(passes) : state.items;
  // No key may act on a row that is hidden.
  const selected =
    state.selected.size > 0 ? new Set(shown.filter((item) => state.selected.has(item))) : state.selected;
  return moveTo({ ...state, filter, shown, selected, scroll: 0 }, shown.indexOf(kept as Item));
}
