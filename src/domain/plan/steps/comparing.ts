import type { Row } from "../../../http/rows.ts";
import { asRecord, toJsonText } from "../../../input/json.ts";
import { textOf } from "../../../terminal/view.ts";
import { asSet, isList, nameKeyOf, type Value, type Values } from "../file.ts";
import { type Change, type Field, isNew, mistakeIn, type Step } from "../resources/kind.ts";
import type { Planner } from "./planner.ts";

// One entry against its record: what differs, and what it takes to mend that.

/** Unset if the record does not tell, or the file could not say it. */
export function valueIn(record: Row, key: Field): Value | undefined {
  const value = record[key.field];
  if (isList(key)) return asSet([value ?? []].flat().map(textOf).filter(Boolean));
  if (key.type === "boolean" || key.type === "number")
    return typeof value === key.type ? (value as Value) : undefined;
  if (textOf(value).trim()) return textOf(value);
  return key.nullMeans ? null : undefined;
}

/** What a new record has anyway. */
export const isEmpty = (value: Value | undefined): boolean => textOf(value) === "";

const without = (values: Values, drops: (key: string) => unknown): Values =>
  Object.fromEntries(Object.entries(values).filter(([key, value]) => value !== undefined && !drops(key)));

/** Sets a step's action and changes. Its record has been described. */
export async function decide(step: Step, planner: Planner): Promise<void> {
  const { kind, entry, record } = step;
  if (!entry) {
    step.changes = shownOf(step, step.old).map(([key, old]) => ({ key, old, new: undefined }));
    return;
  }
  const former = planner.options.formerOf?.(step);
  if (former?.id !== record?.id) step.former = former;
  await planner.want(step, { ...step.former?.values, ...without(entry.values, () => false) });
  await kind.complete?.(step, planner);
  step.name = textOf(step.wanted[nameKeyOf(kind) ?? ""]);
  if (!record) return decideCreate(step);

  step.changes = changesOf(step, planner);
  if (step.parent?.action === "replace" || step.changes.some((one) => one.forcesReplacement))
    return decideReplace(step, planner, record.id);
  if (step.changes.length > 0) step.action = "update";
}

function shownOf({ kind }: Step, values: Values): [string, Value | undefined][] {
  const keys = Object.keys(kind.fields).filter((key) => key !== nameKeyOf(kind) && !isEmpty(values[key]));
  return keys.map((key) => [key, values[key]]);
}

function changesOf(step: Step, planner: Planner): Change[] {
  return Object.entries(step.kind.fields).flatMap(([key, { differs, isFixed }]) => {
    const [old, wanted] = [step.old[key], step.wanted[key]];
    if (wanted === undefined) return [];
    // A record that is replaced keeps its name, and not its id.
    const namesNew = [...(step.refers[key]?.values() ?? [])].some(isNew);
    if (!(differs ? differs(step, planner) : namesNew || toJsonText(old ?? null) !== toJsonText(wanted)))
      return [];
    return {
      key,
      old,
      new: wanted,
      forcesReplacement: typeof isFixed === "function" ? isFixed(step) : isFixed,
    };
  });
}

function decideCreate(step: Step): void {
  const { kind, wanted } = step;
  step.action = "create";
  for (const [key, field] of Object.entries(kind.fields)) {
    if (field.default !== undefined) wanted[key] ??= field.default;
    if (field.isRequired && wanted[key] === undefined)
      throw mistakeIn(step, `this entry has no ${key}, which a new ${kind.noun} needs`);
  }
  step.changes = shownOf(step, wanted).map(([key, value]) => ({ key, old: undefined, new: value }));
}

/** The new record takes over what the entry leaves out. A secret cannot be read, and so must be given again. */
async function decideReplace(step: Step, planner: Planner, id: string): Promise<void> {
  const { kind, old, wanted, parent } = step;
  step.action = "replace";
  step.changes = changesOf(step, planner);
  if (parent?.action === "replace") step.notes.push(`Its ${parent.kind.noun} is replaced.`);
  const secretOf = (key: string): string | undefined => kind.fields[key]?.secret;
  await planner.want(
    step,
    without(old, (key) => key in wanted || secretOf(key)),
  );
  const lost = Object.keys(old).find((key) => secretOf(key) && old[key] && !wanted[key]);
  if (lost)
    step.obstacle = mistakeIn(step, `replacing this ${kind.noun} would lose ${secretOf(lost)}`, {
      fix: `add ${lost}`,
    });
  step.former = { id, values: without(wanted, secretOf), options: asRecord(step.record?.options) };
}
