import { usageError } from "../../../errors.ts";
import { textsIn } from "../../../input/json.ts";
import { didYouMean } from "../../../input/near-match.ts";
import { asSet, type Value } from "../file.ts";
import type { Planner } from "../steps/planner.ts";
import { type Field, type Kind, labelOf, mistakeIn, type Resolving, type Step } from "./kind.ts";

// Keys that name other records, which the same run may still have to create.

/** The one record of a kind that has this name or id, in the file or on the platform. */
export async function findStep(planner: Planner, kind: Kind, typed: string): Promise<Step> {
  const { steps, named } = await planner.directory(kind);
  const [step, ...others] = named(typed);
  if (others.length > 0) throw usageError(`several ${kind.plural} are named ${typed}`, "give the id of one");
  if (step) return step;
  const names = steps.map(({ name }) => name);
  throw usageError(
    `neither the file nor the platform has the ${kind.noun} ${typed}${didYouMean(typed, names)}`,
  );
}

/** Notes that a key names `target` as `item`, and returns that. */
export function refer({ key, step }: Resolving, target: Step, item: string): string {
  if (target.action === "delete") {
    const problem = `the file does not have the ${labelOf(target)}, so --prune would delete it`;
    step.obstacle = mistakeIn(step, problem, {
      key,
      fix: `list it under ${target.kind.key}, or take it out of ${key}`,
    });
  }
  step.refers[key] ??= new Map();
  step.refers[key].set(item, target);
  return item;
}

/** An item that names no record is an id which the platform has there already. */
export const idsOf = (step: Step, key: string, value: Value | undefined): string[] =>
  textsIn(value).map((item) => step.refers[key]?.get(item)?.id ?? item);

/** What the file calls a record. Its id stands in where no name would find it. */
export async function nameFor(planner: Planner, kind: Kind, nameOrId: string): Promise<string> {
  const { named } = await planner.directory(kind);
  const [step] = named(nameOrId);
  return step && named(step.name).length === 1 ? step.name : nameOrId;
}

/** A list of records of `kind`, whose ids are in `field`. */
export function references(kind: Kind, key: string, field: string, help: string): Field {
  return {
    help,
    field,
    type: "words",
    refers: kind,
    of: async (record, _, planner) =>
      asSet(await Promise.all(textsIn(record[field]).map((id) => nameFor(planner, kind, id)))),
    resolve: async (typed, at) =>
      refer(at, await findStep(at.planner, kind, typed), await nameFor(at.planner, kind, typed)),
    send: (value, step) => ({ [field]: idsOf(step, key, value) }),
  };
}
