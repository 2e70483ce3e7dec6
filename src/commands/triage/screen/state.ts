import { PROVIDER_NAMES, type Provider } from "../../../api/tickets.ts";
import { CliError } from "../../../errors.ts";
import type { Input } from "../../../terminal/full-screen.ts";
import type { Detail, Screen } from "../../../terminal/view.ts";
import { dateOf, plural } from "../../../terminal/words.ts";

// All that the screen shows. `update.ts` turns a state and an event into the next state, and `view.ts` a state into
// lines. Neither touches the platform or the terminal. No text here is inert yet.

/** One row of the queue. */
export interface Item {
  /** That of its newest open finding. */
  id: string;
  name: string;
  severity: string;
  title: string;
  target: string;
  where: string;
  /** Such as `new` or `overdue`. */
  tags: string[];
  /** How it stood when it was read, in a few words. */
  standing: string;
}

export interface Decision {
  status: "fixed" | "ignored" | "not_affected" | "snoozed";
  note?: string;
  until?: number;
}

/** Takes one row from one decision to another. Without a decision it is open. */
export interface Change {
  item: Item;
  from?: Decision;
  to?: Decision;
  isUndo?: boolean;
}

export type Action = "decision" | "ticket" | "retest";

/** What this run has done to a row. */
export interface Mark {
  item: Item;
  /** As the platform has it. */
  saved?: Decision;
  /** The changes that are on their way, oldest first. */
  unsaved: Change[];
  /** A ticket's key, and a retest's scan. */
  ticket?: string;
  retest?: string;
  /** The requests for those that are on their way. */
  awaited: Action[];
  /** The last try of each action, if that failed. */
  failures: Partial<Record<Action, CliError>>;
}

/** What `vulns get` shows. The ticket takes longer to read than the rest. */
export type Reading = Detail & { ticket?: string };

export interface TicketPlan {
  provider: Provider;
  cards: Detail[];
  /** How many tickets a push would create or update. */
  creates: number;
  updates: number;
}

/** What has the keys in place of the queue. */
export type Dialog =
  | { kind: "help" | "filter" }
  | { kind: "dismiss" | "provider" | "previewing" | "retest"; items: Item[] }
  | { kind: "reason"; items: Item[]; status: Decision["status"]; text: string }
  | { kind: "until"; items: Item[]; text: string }
  | { kind: "ticket"; items: Item[]; plan: TicketPlan };

export interface Notice {
  text: string;
  tone?: "good" | "warn" | "bad";
  fix?: string;
}

export interface State {
  screen: Screen & { height: number; now: number };
  /** What the queue covers. */
  heading: string;
  /** Why nothing may be changed. */
  readOnly?: string;
  /** While this is set, `items` are only the platform's worst rows, which may be repeats, or be covered by a decision. */
  isLoading: boolean;
  items: Item[];
  filter: string;
  /** The items that pass the filter. `cursor` and `top`, the first row on the screen, count among these. */
  shown: Item[];
  cursor: number;
  top: number;
  selected: ReadonlySet<Item>;
  isReading: boolean;
  /** The first line of the pane. */
  scroll: number;
  dialog?: Dialog;
  notice?: Notice;
  details: ReadonlyMap<Item, Reading | CliError>;
  marks: ReadonlyMap<Item, Mark>;
  /** What `u` takes back, the latest last. */
  undo: Change[][];
  lastReason: string;
  /** The trackers that a person may choose from, and the choice. */
  providers: Provider[];
  provider?: Provider;
}

export type Event =
  | Input
  | { type: "loaded"; items: Item[]; notice?: Notice; successorOf(item: Item): Item | undefined }
  | { type: "detail"; item: Item; detail: Reading | CliError }
  | { type: "changed"; change: Change; error?: CliError }
  | { type: "previewed"; items: Item[]; answer: TicketPlan | Provider[] | CliError }
  | { type: "done"; action: "ticket" | "retest"; item: Item; name?: string; text?: string; error?: CliError }
  | { type: "notice"; notice: Notice };

export type Effect =
  | { type: "change"; change: Change }
  | { type: "preview"; items: Item[]; provider?: Provider }
  | { type: "push"; items: Item[]; plan: TicketPlan }
  | { type: "retest"; items: Item[] }
  | { type: "browse" | "edit"; item: Item }
  | { type: "quit"; isInterrupted: boolean };

export type Step = [State, ...Effect[]];

export function initialState(given: Pick<State, "screen" | "heading" | "readOnly" | "items">): State {
  return {
    ...given,
    isLoading: true,
    filter: "",
    shown: given.items,
    cursor: 0,
    top: 0,
    selected: new Set(),
    isReading: false,
    scroll: 0,
    details: new Map(),
    marks: new Map(),
    undo: [],
    lastReason: "",
    providers: [],
  };
}

export const currentOf = ({ shown, cursor }: State): Item | undefined => shown[cursor];

/** A change shows at once, before the platform has it. */
export function decisionOf({ marks }: State, item: Item): Decision | undefined {
  const mark = marks.get(item);
  const last = mark?.unsaved.at(-1);
  return last ? last.to : mark?.saved;
}

/** The ticket that this run has filed, or else one that it has come across. */
export function ticketOf({ marks, details }: State, item: Item): string | undefined {
  const detail = details.get(item);
  return marks.get(item)?.ticket ?? (detail instanceof CliError ? undefined : detail?.ticket);
}

/** The rows whose details are worth reading now: the chosen one, and the next two. */
export const lackingDetails = ({ shown, cursor, details }: State): Item[] =>
  shown.slice(cursor, cursor + 3).filter((item) => !details.has(item));

export const namesOf = (items: Item[]): string =>
  items.length === 1 ? (items[0] as Item).name : plural(items.length, "vulnerability", "vulnerabilities");

export function describeDecision({ status, until }: Decision): string {
  const words = {
    fixed: "fixed",
    ignored: "accepted as a risk",
    not_affected: "not affected",
    snoozed: "snoozed",
  };
  return until ? `${words[status]} until ${dateOf(until)}` : words[status];
}

export const keyOf = (provider: Provider): string => PROVIDER_NAMES[provider].charAt(0).toLowerCase();
