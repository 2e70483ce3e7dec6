import { usageError } from "../../../errors.ts";
import { groupBy } from "../../../input/grouping.ts";
import { nameOfRecord } from "../pairing.ts";
import { isGoing, type Kind, labelOf, type Step } from "../resources/kind.ts";
import { idsIn } from "../resources/references.ts";
import type { Planner } from "./planner.ts";

/**
 * Nothing that stays may depend on what goes, since that would change a record which the file does not name. Gives
 * each such step an obstacle.
 */
export async function guardDependents(
  planner: Planner,
  kinds: readonly Kind[],
  steps: Step[],
): Promise<void> {
  const going = groupBy(steps.filter(isGoing), ({ kind }) => kind);
  for (const kind of kinds) {
    const links = Object.entries(kind.fields).flatMap(([key, { field, refers }]) => {
      const targets = refers && going.get(refers);
      return targets ? { key, field, targets: new Map(targets.map((step) => [step.record?.id, step])) } : [];
    });
    const parents = kind.parent && (going.get(kind.parent) ?? []);
    if (links.length === 0 && !parents?.length) continue;
    const planned = new Map(
      steps.filter((step) => step.kind === kind).map((step) => [step.record?.id, step]),
    );

    const guard = async (parent?: Step): Promise<void> => {
      const rows = await planner.rows(kind, parent);
      for (const record of await Promise.all(rows.map((row) => planner.snapshot.whole(kind, row)))) {
        const step = planned.get(record.id);
        if (step?.action === "delete") continue;
        const name = `the ${kind.noun} ${nameOfRecord(kind, record)}`;
        const orPrune = step?.entry ? "" : `, or add ${kind.key} to --prune`;
        const uses = links.flatMap(({ key, field, targets }) =>
          idsIn(record, field).flatMap((id) => (targets.has(id) ? { key, target: targets.get(id) } : [])),
        );
        for (const { key, target } of uses.filter(({ key }) => step?.wanted[key] === undefined))
          obstruct(target, `${name} uses it`, `give ${name} its ${key} in the file${orPrune}`);
        const isOwn = parent && (record[kind.parentField ?? ""] ?? parent.record?.id) === parent.record?.id;
        if (isOwn && step?.action !== "replace") {
          const fix = parent.entry ? `list it under ${kind.key}${orPrune}` : `add ${kind.key} to --prune`;
          obstruct(parent, `${name} would go with it`, fix);
        }
      }
    };
    await Promise.all((parents ?? [undefined]).map(guard));
  }
}

function obstruct(step: Step | undefined, why: string, fix: string): void {
  if (!step) return;
  const problem = `the ${labelOf(step)} cannot be ${step.action}d, since ${why}`;
  step.obstacle ??= step.entry?.error(problem, { fix }) ?? usageError(problem, fix);
}
