import { PROVIDER_NAMES, type Provider } from "../../../api/tickets.ts";
import { type CliError, Exit } from "../../../errors.ts";
import type { Input } from "../../../terminal/full-screen.ts";
import type { Detail, Screen } from "../../../terminal/view.ts";
import { dateOf, firstOf, present } from "../../../terminal/words.ts";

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

/** The tag of a row that a filter by asset has matched only because it has no asset. */
export const NO_ASSET = "no-asset";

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

type Verdict = "confirmed" | "stands" | "no-verdict";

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
  verdict?: { word: Verdict; why?: string };
  /** The requests for those that are on their way. */
  awaited: Action[];
  /** The last try of each action, if that failed. */
  failures: Partial<Record<Action, CliError>>;
}

/** Of one ticket or retest. `name` is its key or its scan. */
export interface Outcome {
  name?: string;
  text?: string;
  error?: CliError;
}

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
  | { kind: "reason"; items: Item[]; decision: Decision; text: string }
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
  details: ReadonlyMap<Item, Detail | CliError>;
  /** Those that the rows already had. Empty if a row has none. */
  tickets: ReadonlyMap<Item, string>;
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
  | { type: "detail"; item: Item; detail: Detail | CliError }
  | { type: "ticket"; item: Item; ticket: string }
  | { type: "refreshed"; item: Item; decision?: Decision }
  | { type: "retested"; item: Item; verdict: Verdict; why?: string }
  | { type: "changed"; change: Change; error?: CliError }
  | { type: "previewed"; items: Item[]; answer: TicketPlan | Provider[] | CliError }
  | { type: "done"; action: "ticket" | "retest"; items: Item[]; outcomes: Outcome[] }
  | { type: "notice"; notice: Notice };

export type Effect =
  | { type: "change"; change: Change }
  | { type: "preview"; items: Item[]; provider?: Provider }
  | { type: "push"; items: Item[]; plan: TicketPlan }
  | { type: "retest"; items: Item[] }
  | { type: "browse"; item: Item }
  | { type: "edit"; item: Item }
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
    tickets: new Map(),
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
export const ticketOf = ({ marks, tickets }: State, item: Item): string | undefined =>
  marks.get(item)?.ticket ?? tickets.get(item);

export const namesOf = (items: Item[]): string =>
  firstOf(
    items.map(({ name }) => name),
    3,
  );

/** One of the failures that a row still has. */
export const failureIn = (mark?: Mark): CliError | undefined =>
  Object.values(mark?.failures ?? {}).find(Boolean);

/** In one word. */
export function describeFailure({ exit }: CliError): string {
  if (exit === Exit.unknownOutcome) return "unknown";
  return exit === Exit.temporary || exit === Exit.interrupted ? "failed" : "refused";
}

/** What this run has done to a row, in a word each. */
export function doneTo(state: State, item: Item): string[] {
  const mark = state.marks.get(item);
  if (!mark) return [];
  const { ticket, retest, verdict, awaited } = mark;
  const failure = failureIn(mark);
  const status = decisionOf(state, item)?.status;
  return present([
    failure && describeFailure(failure),
    status === "ignored" || status === "not_affected" ? "dismissed" : status,
    awaited.includes("ticket") ? "filing…" : ticket,
    awaited.includes("retest") ? "retest…" : (verdict?.word ?? (retest && "retesting")),
  ]);
}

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
