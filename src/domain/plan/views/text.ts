import { stopsBatch } from "../../../http/batch.ts";
import { groupBy } from "../../../input/grouping.ts";
import { toJsonText } from "../../../input/json.ts";
import { splitLines } from "../../../input/text.ts";
import { inertLine } from "../../../terminal/inert.ts";
import type { Tone } from "../../../terminal/style.ts";
import type { Screen } from "../../../terminal/view.ts";
import { firstOf, plural, present, tally } from "../../../terminal/words.ts";
import type { Value } from "../file.ts";
import { type Change, discreet, HIDDEN, hasBegun, isChange, labelOf, type Step } from "../resources/kind.ts";

// The plan as a person reads it.

export interface Stage {
  isDone: boolean;
  /** The fields were shown before. */
  isBrief?: boolean;
}

const ACTIONS: Record<Step["action"], { mark: string; done: string; tone?: Tone }> = {
  create: { mark: "+", done: "created", tone: "good" },
  update: { mark: "~", done: "updated", tone: "warn" },
  replace: { mark: "-/+", done: "replaced", tone: "bad" },
  delete: { mark: "-", done: "deleted", tone: "bad" },
  keep: { mark: "=", done: "kept" },
};

const PROBLEMS: Record<NonNullable<Step["problem"]>, string> = {
  failed: "failed",
  skipped: "skipped",
  unknown: "in doubt",
  waiting: "waiting",
  secret_lost: "with a lost secret",
};

/** A longer change is shown as the lines or items that go and come. */
const LONGEST_CHANGE = 70;
const INDENT = "    ";

export const outcomeOf = ({ action, problem }: Step, isDone: boolean): string | undefined =>
  problem ?? (isDone ? ACTIONS[action].done : undefined);

/** Text is quoted unless it is one plain word, so that no value passes for another. */
function valueText(value: Value | undefined): string {
  if (value === undefined || value === null) return "(none)";
  if (Array.isArray(value)) return `[${value.map(valueText).join(", ")}]`;
  return typeof value !== "string" || /^[\p{L}\d*][\p{L}\w./:@?=&%+~*-]*$/u.test(value)
    ? String(value)
    : toJsonText(value);
}

export function changeText(step: Step, { key, old, new: wanted, isUnseen }: Change): string {
  const { action, kind } = step;
  const field = kind.fields[key];
  const before = field?.secret && old ? HIDDEN : valueText(discreet(step, key, old));
  const after = valueText(discreet(step, key, wanted));
  if (action === "create") return after;
  if (action === "delete") return before;
  if (field?.secret && !isUnseen) return `${before} -> the value of ${after}`;
  if (isUnseen) return `${after} (sent to be sure, as the platform does not show it)`;
  return before === after ? `${after} (of the replacement)` : `${before} -> ${after}`;
}

type Line = [text: string, tone?: Tone];

async function changeLines(step: Step, change: Change, width: number): Promise<Line[]> {
  const label = INDENT + `${change.key}:`.padEnd(width + 1);
  const forces = change.forcesReplacement ? "  # forces replacement" : "";
  const text = changeText(step, change);
  const field = step.kind.fields[change.key];
  const partsOf = (value: Value | undefined): string[] =>
    Array.isArray(value) ? value.map(valueText) : value ? splitLines(String(value)) : [];
  const [old, wanted] = [
    partsOf(discreet(step, change.key, change.old)),
    partsOf(discreet(step, change.key, change.new)),
  ];
  const isOneValue =
    field?.secret || change.isUnseen || old.length + wanted.length <= 1 || String(old) === String(wanted);
  if (isOneValue || (text.length <= LONGEST_CHANGE && !text.includes("\\n")))
    return [[`${label} ${text}${forces}`]];

  const { diffArrays } = await import("diff");
  const parts = diffArrays(old, wanted, { maxEditLength: 200 }) ?? [
    { value: old, removed: true, added: false },
    { value: wanted, removed: false, added: true },
  ];
  const lines = parts.flatMap(({ value, added, removed }): Line[] => {
    if (added || removed)
      return value.map((one) => [`${INDENT}  ${added ? "+" : "-"} ${one}`, added ? "good" : "bad"]);
    if (value.length > 2) return [[`${INDENT}    (${value.length} unchanged)`, "muted"]];
    return value.map((one) => [`${INDENT}    ${one}`]);
  });
  return [[`${label.trimEnd()}${forces}`], ...lines];
}

function headingOf(step: Step, { isDone }: Stage): Line {
  const { action, problem, id, name } = step;
  const { mark, done, tone } = ACTIONS[action];
  const record = labelOf(step) + (id && id !== name ? ` (${id})` : "");
  if (!problem) return [`${mark} ${isDone ? done : action} ${record}`, tone];
  if (problem === "secret_lost") return [`! ${record} has a secret that was lost`, "bad"];
  return [`! ${PROBLEMS[problem]}: ${action} ${record}`, problem === "failed" ? "bad" : "warn"];
}

function remarksOn(step: Step, { isDone, isBrief }: Stage): Line[] {
  const { notes, spends, waitsFor = [], obstacle, problem, error } = step;
  const names = firstOf(
    waitsFor.map(({ name }) => name),
    5,
  );
  const remarks: [string | false | undefined, Tone][] = [
    ...notes.map((note): [string | false, Tone] => [!isBrief && !problem && `# ${note}`, "muted"]),
    [!isBrief && !problem && spends && `$ ${spends}`, "warn"],
    [
      (!isDone || problem === "waiting") && names && `# It waits until the platform has verified ${names}.`,
      "muted",
    ],
    [obstacle && `! ${obstacle.message}`, "bad"],
    // What stopped the whole run is told once, at its end.
    [error && (!stopsBatch(error) || hasBegun(step)) && `! ${error.message}`, "bad"],
  ];
  return remarks.flatMap(([text, tone]): Line[] => (text ? [[INDENT + text, tone]] : []));
}

export function summaryOf(steps: Step[], { isDone }: Stage): string[] {
  const order = Object.keys(ACTIONS);
  const sorted = steps.toSorted((a, b) => order.indexOf(a.action) - order.indexOf(b.action));
  const wordOf = ({ action, problem }: Step): string =>
    isDone ? (problem ? PROBLEMS[problem] : ACTIONS[action].done) : `to ${action}`;
  const counts = tally(sorted.map(wordOf)).join(", ");
  if (!steps.some((step) => isChange(step) || step.problem))
    return [`Nothing to change${counts && `: ${counts}`}.`];
  const spending = [
    ...groupBy(
      steps.filter(({ spends, problem }) => spends && !problem),
      ({ kind }) => kind,
    ),
  ].map(([{ noun, plural: many }, [first, ...more]]) =>
    first && more.length === 0 ? `the ${labelOf(first)}` : plural(more.length + 1, noun, many),
  );
  return present([
    `${isDone ? "Result" : "Plan"}: ${counts}.`,
    steps.some(({ action, problem }) => action === "delete" && problem === "skipped") &&
      "Records are deleted only once all else has worked.",
    spending.length > 0 && `Will spend credits: ${spending.join(", ")}.`,
  ]);
}

/** Only what differs, and the counts. */
export async function planText(steps: Step[], stage: Stage, { paint, width }: Screen): Promise<string> {
  const { fill } = await import("../../../terminal/width.ts");
  const prose = ([text, tone]: Line, indent: number): string =>
    `${paint(tone, fill(inertLine(text), width, indent))}\n`;
  const whole = ([text, tone]: Line): string => `${paint(tone, inertLine(text))}\n`;
  const blocks: string[] = [];
  for (const step of steps.filter((one) => isChange(one) || one.problem)) {
    const changes = stage.isBrief || step.problem === "skipped" ? [] : step.changes;
    const longest = Math.max(0, ...changes.map(({ key }) => key.length));
    const fields = (await Promise.all(changes.map((change) => changeLines(step, change, longest)))).flat();
    const remarks = remarksOn(step, stage).map((line) => prose(line, INDENT.length + 2));
    blocks.push([whole(headingOf(step, stage)), ...fields.map(whole), ...remarks].join(""));
  }
  const summary = summaryOf(steps, stage).map((line) =>
    prose([line, blocks.length > 0 ? "strong" : undefined], 2),
  );
  return present([blocks.join(stage.isBrief ? "" : "\n"), summary.join("")]).join("\n");
}
