import { type CliError, Exit } from "../../../errors.ts";
import { firstOf } from "../../../terminal/words.ts";
import { filterBy, moveOn, moveTo } from "./queue.ts";
import {
  type Action,
  type Change,
  type Decision,
  decisionOf,
  describeDecision,
  describeFailure,
  type Event,
  type Item,
  type Mark,
  type Notice,
  namesOf,
  type State,
  type Step,
} from "./state.ts";

// A change shows at once, is taken back if the platform refuses it, and can be undone.

function withMarks(state: State, items: Item[], change: (mark: Mark) => Partial<Mark>): State {
  const marks = new Map(state.marks);
  for (const item of items) {
    const mark = marks.get(item) ?? { item, unsaved: [], awaited: [], failures: {} };
    marks.set(item, { ...mark, ...change(mark) });
  }
  return { ...state, marks };
}

const withFailure = ({ failures }: Mark, action: Action, error?: CliError): Pick<Mark, "failures"> => ({
  failures: { ...failures, [action]: error },
});

/** Marks a ticket or a retest as on its way. */
export const awaiting = (state: State, items: Item[], action: Action): State =>
  withMarks(state, items, (mark) => ({ awaited: [...mark.awaited, action], ...withFailure(mark, action) }));

function send(state: State, changes: Change[]): Step {
  const byItem = new Map(changes.map((change) => [change.item, change]));
  const marked = withMarks(state, [...byItem.keys()], (mark) => ({
    unsaved: [...mark.unsaved, byItem.get(mark.item) as Change],
    ...withFailure(mark, "decision"),
  }));
  return [marked, ...changes.map((change) => ({ type: "change" as const, change }))];
}

export function decide(state: State, items: Item[], to: Decision): Step {
  const changes = items.map((item): Change => ({ item, from: decisionOf(state, item), to }));
  const notice: Notice = { text: `${namesOf(items)}: ${describeDecision(to)}. u undoes that.`, tone: "good" };
  const [next, ...effects] = send({ ...state, undo: [...state.undo, changes] }, changes);
  const isLast = next.marks.size === next.items.length && next.items.every((item) => decisionOf(next, item));
  const last = isLast ? { ...notice, text: `${notice.text} That was the last; q quits.` } : notice;
  return [moveOn({ ...next, notice: last }, items), ...effects];
}

const reverseOf = ({ item, from, to, isUndo }: Change): Change => ({
  item,
  from: to,
  to: from,
  isUndo: !isUndo,
});

export function undo(state: State): Step {
  const changes = state.undo.at(-1)?.map(reverseOf) ?? [];
  const [first] = changes;
  if (!first) return [{ ...state, notice: { text: "There is no change of status to undo." } }];
  const now =
    changes.length === 1 ? `is ${first.to ? describeDecision(first.to) : "open"} again` : "are as before";
  const notice = { text: `Undone: ${namesOf(changes.map(({ item }) => item))} ${now}.` };
  const visible = state.shown.includes(first.item) ? state : filterBy(state, "");
  return send(
    moveTo({ ...visible, undo: state.undo.slice(0, -1), notice }, visible.shown.indexOf(first.item)),
    changes,
  );
}

export const noticeOf = ({ message, details }: CliError, what = ""): Notice => ({
  text: what + message,
  tone: "bad",
  fix: details.fix,
});

/** Good news does not hide bad. */
const told = (state: State, notice: Notice): State =>
  notice.tone !== "bad" && state.notice?.tone === "bad" ? state : { ...state, notice };

export function conclude(state: State, { action, items, outcomes }: Extract<Event, { type: "done" }>): State {
  const byItem = new Map(items.map((item, at) => [item, outcomes[at]]));
  const marked = withMarks(state, items, (mark) => {
    const { name = mark[action], error } = byItem.get(mark.item) ?? {};
    const awaited = mark.awaited.toSpliced(mark.awaited.indexOf(action), 1);
    return {
      [action]: name,
      awaited,
      ...withFailure(mark, action, error),
      ...(action === "retest" && !error && { verdict: undefined }),
    };
  });
  const failed = items.filter((item) => byItem.get(item)?.error);
  const error = outcomes.find((outcome) => outcome.error)?.error;
  if (error) return told(marked, noticeOf(error, `The ${action} of ${namesOf(failed)}: `));
  return told(marked, {
    text: firstOf(
      items.map((item) => `${item.name}: ${byItem.get(item)?.text}`),
      4,
    ),
    tone: "good",
  });
}

export function withVerdict(
  state: State,
  { item, verdict: word, why }: Extract<Event, { type: "retested" }>,
): State {
  const text = {
    confirmed: "has confirmed the fix",
    stands: "says that it still stands",
    "no-verdict": "gave no verdict",
  }[word];
  const marked = withMarks(state, [item], () => ({ verdict: { word, why } }));
  return told(marked, {
    text: `The retest of ${item.name} ${text}.`,
    tone: word === "confirmed" ? "good" : "warn",
  });
}

/** The row has been read again. What it has now is not this run's to undo. */
export function refreshed(state: State, item: Item, saved?: Decision): State {
  const undo = state.undo.map((step) =>
    step.filter((change) => change.item !== item || state.marks.get(item)?.unsaved.includes(change)),
  );
  return withMarks({ ...state, undo: undo.filter((step) => step.length > 0) }, [item], () => ({ saved }));
}

/** The platform has answered. A change that failed leaves nothing to undo, and an undo that failed can be tried again. */
export function settle(state: State, change: Change, cause?: CliError): State {
  const { item, to, isUndo } = change;
  const error = isUndo ? cause?.with({ message: `the undo failed: ${cause.message}` }) : cause;
  const next = withMarks(state, [item], (mark) => ({
    unsaved: mark.unsaved.filter((other) => other !== change),
    saved: error ? mark.saved : to,
    ...withFailure(mark, "decision", error),
  }));
  if (!error) return next;
  // After a lost answer the change may have been made, and an undo makes sure that it has not.
  const others =
    error.exit === Exit.unknownOutcome
      ? state.undo
      : state.undo.map((step) => step.filter((other) => other !== change));
  const undo = isUndo ? [...others, [reverseOf(change)]] : others.filter((step) => step.length > 0);
  const what =
    error.exit === Exit.unknownOutcome
      ? `${item.name}: `
      : `${item.name} was not changed (${describeFailure(error)}): `;
  return { ...next, undo, notice: noticeOf(error, what) };
}
