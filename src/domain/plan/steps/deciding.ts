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

export const isHiddenIn = (record: Row, { mayBeHidden, field }: Field): boolean =>
  !!mayBeHidden && !(field in record);

/** What a new record has anyway. */
export const isEmpty = (value: Value | undefined): boolean => textOf(value) === "";

export const isSameValue = (one: Value | undefined, other: Value | undefined): boolean =>
  toJsonText(one ?? null) === toJsonText(other ?? null);

/** Those of some values that are set, and whose keys pass the test. */
function pick(
  { kind }: Step,
  values: Values,
  test: (field: Field, key: string) => unknown = () => true,
): Values {
  const fields = Object.entries(kind.fields).filter(
    ([key, field]) => values[key] !== undefined && test(field, key),
  );
  return Object.fromEntries(fields.map(([key]) => [key, values[key]]));
}

/** Sets a step's action and changes. Its record has been described. */
export async function decide(step: Step, planner: Planner): Promise<void> {
  const { kind, entry, record } = step;
  if (!entry) {
    step.changes = shownOf(step, step.old).map(([key, old]) => ({ key, old, new: undefined }));
    return;
  }
  if (entry.id && !record) {
    const fix = "correct it, or take it out to go by the name";
    throw mistakeIn(step, `the platform has no ${kind.noun} with this id`, { key: "id", fix });
  }
  // An earlier run deleted the old record. If it made the new one too, only the update after that may be missing.
  step.former = planner.options.formerOf?.(step);
  const unfinished = record ? pick(step, step.former?.values ?? {}, ({ isLater }) => isLater) : {};
  if (!record) step.old = { ...step.former?.values };
  await planner.want(step, { ...unfinished, ...pick(step, entry.values) });
  await kind.complete?.(step, planner);
  step.name = textOf(step.wanted[nameKeyOf(kind) ?? ""]);
  if (!record) return decideCreate(step, planner);

  const changes = changesOf(step, planner, record);
  if (step.parent?.action === "replace" || changes.some((one) => one.forcesReplacement)) {
    const values = { ...pick(step, step.old, ({ secret }) => !secret), ...unfinished };
    step.former = { id: record.id, values, options: asRecord(record.options) };
    return decideReplace(step, planner, record);
  }
  step.unchecked = planner.options.isCheck ? changes.filter(({ isUnseen }) => isUnseen) : [];
  step.changes = changes.filter((change) => !step.unchecked?.includes(change));
  if (step.changes.length > 0) step.action = "update";
}

const shownOf = (step: Step, values: Values): [string, Value | undefined][] =>
  Object.entries(pick(step, values, (_, key) => key !== nameKeyOf(step.kind) && !isEmpty(values[key])));

function changesOf(step: Step, planner: Planner, record: Row): Change[] {
  return Object.entries(step.kind.fields).flatMap(([key, field]) => {
    const { differs, isFixed } = field;
    const [old, wanted] = [step.old[key], step.wanted[key]];
    if (wanted === undefined) return [];
    // A record that is replaced keeps its name, and not its id.
    const namesNew = [...(step.refers[key]?.values() ?? [])].some(isNew);
    const usual = isHiddenIn(record, field) ? "cannot tell" : namesNew || !isSameValue(old, wanted);
    const verdict = differs ? differs(step, planner) : usual;
    const forcesReplacement = typeof isFixed === "function" ? isFixed(step) : isFixed;
    return verdict ? { key, old, new: wanted, forcesReplacement, isUnseen: verdict === "cannot tell" } : [];
  });
}

/** A new record takes over from the old one what the entry leaves out. */
const inherit = (step: Step, planner: Planner): Promise<void> =>
  planner.want(
    step,
    pick(step, step.former?.values ?? {}, (_, key) => !(key in step.wanted)),
  );

async function decideCreate(step: Step, planner: Planner): Promise<void> {
  const { kind, wanted } = step;
  step.action = "create";
  await inherit(step, planner);
  if (step.former)
    step.notes.push("An earlier run deleted the old one. This takes over what the file leaves out.");
  for (const [key, field] of Object.entries(kind.fields)) {
    if (field.default !== undefined) wanted[key] ??= field.default;
    if (field.isRequired && wanted[key] === undefined)
      throw mistakeIn(step, `this entry has no ${key}, which a new ${kind.noun} needs`);
  }
  step.changes = shownOf(step, wanted).map(([key, value]) => ({ key, old: undefined, new: value }));
}

async function decideReplace(step: Step, planner: Planner, record: Row): Promise<void> {
  const { kind, old, wanted, parent } = step;
  step.action = "replace";
  step.changes = changesOf(step, planner, record);
  if (parent?.action === "replace") step.notes.push(`Its ${parent.kind.noun} is replaced.`);
  await inherit(step, planner);
  if (step.entry?.id) {
    const fix = "first give it a name of its own, and then take the id out";
    step.obstacle = mistakeIn(step, `this takes a new ${kind.noun}, which cannot have this id`, {
      key: "id",
      fix,
    });
  }
  for (const [key, field] of Object.entries(kind.fields).filter(([key]) => wanted[key] === undefined)) {
    if (isHiddenIn(record, field))
      step.notes.push(`The platform does not show its ${key}, so that is not taken over.`);
    // A secret cannot be read, and so must be given again.
    if (field.secret && old[key])
      step.obstacle = mistakeIn(step, `replacing this ${kind.noun} would lose ${field.secret}`, {
        fix: `add ${key}`,
      });
  }
}
