import { isReading, scopesOf } from "../../../api/operations.ts";
import type { Needs } from "../../../cli/needs.ts";
import { type CliError, Exit, failedWith, usageError } from "../../../errors.ts";
import { distinctBy, groupBy } from "../../../input/grouping.ts";
import { union } from "../../../input/sets.ts";
import { entriesOf, type WorkspaceFile } from "../file.ts";
import type { Kind, Step } from "../resources/kind.ts";
import type { Job, Order } from "./job.ts";

// What stops a run before it has changed anything.

/** With those of the records that it names, or stands within. */
export function readsOf({ operations, fields, parent }: Kind): Kind["operations"] {
  const others = [parent, ...Object.values(fields).map(({ refers }) => refers)];
  return [operations, ...others.map((other) => other?.operations ?? [])].flat().filter(isReading);
}

/** What is in the file is read. Which of it is written, and what else it names, only the plan tells. */
export function needsOfKinds(kinds: Kind[], isDry: boolean): Needs {
  const own = kinds.flatMap(({ operations }) => operations);
  const vital = scopesOf(...own.filter(isReading));
  return { vital, all: union(vital, scopesOf(...kinds.flatMap(readsOf), ...(isDry ? [] : own))) };
}

const wouldEmpty = ({ name }: WorkspaceFile, { pruneWords }: Order, kind: Kind): CliError =>
  usageError(
    `${name} has no ${kind.plural}, so ${pruneWords([kind]).join(" ")} would delete every ${kind.noun}`,
    "do not prune them, or if that is meant, delete them one by one",
  );

/** A file that was cut short, or a section that was commented out, must not empty the workspace. */
export function requireEntriesToPrune(file: WorkspaceFile, order: Order): void {
  const isBlank = [...file.sections.values()].every((entries) => entries.length === 0);
  for (const kind of order.prune.filter((one) => isBlank || !entriesOf(file, one))) {
    const { parent, key } = kind;
    if (!parent) throw wouldEmpty(file, order, kind);
    if (!order.prune.includes(parent))
      throw usageError(
        `no ${parent.noun} in ${file.name} has the key ${key}, so --prune ${key} would do nothing`,
      );
  }
}

/** The first is the error, and the next few are told with it, so that one round mends them. */
export function throwFirst({ context }: Job, errors: CliError[]): void {
  const [first, ...others] = distinctBy(errors, ({ message }) => message);
  for (const { message, details } of others.slice(0, 5)) context.say.warn(message, details.fix);
  if (first) throw first;
}

export function obstaclesIn({ file, order }: Job, steps: Step[]): CliError[] {
  const isEmptied = (kind: Kind): boolean =>
    !kind.parent && entriesOf(file, kind)?.length === 0 && steps.some((step) => step.kind === kind);
  const emptied = order.prune.filter(isEmptied).map((kind) => wouldEmpty(file, order, kind));
  return [...emptied, ...steps.flatMap(({ obstacle }) => obstacle ?? [])];
}

/** Fails for all that the run lacks, such as a variable or a place for a secret. */
export async function requireReady(job: Job, steps: Step[]): Promise<void> {
  const lacks: CliError[] = [];
  for (const [kind, some] of groupBy(steps, ({ kind }) => kind)) {
    try {
      await kind.prepare?.(job, some);
    } catch (error) {
      if (!failedWith(error, Exit.usage)) throw error;
      lacks.push(error);
    }
  }
  throwFirst(job, lacks);
}
