import type { PlainRecord } from "../../../api/records.ts";
import { groupBy, keptIn } from "../../../input/grouping.ts";
import { textsIn } from "../../../input/json.ts";
import { union } from "../../../input/sets.ts";
import { nameOfRecord } from "../pairing.ts";
import { isGoing, isOwnRecord, type Kind, labelOf, mistakeIn, type Step } from "../resources/kind.ts";
import { idsOf } from "../resources/references.ts";
import type { Planner } from "./planner.ts";

const MOST_REASONS = 5;
const REASONS = new WeakMap<Step, [why: string, fix: string][]>();

/** A key that names records which go, by their ids. */
interface Link {
  key: string;
  field: string;
  targets: Map<string | undefined, Step>;
}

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
  const byId = (some: Step[]): Link["targets"] => new Map(some.map((step) => [step.record?.id, step]));
  for (const kind of kinds) {
    const links = Object.entries(kind.fields).flatMap(([key, { field, refers }]) => {
      const targets = refers && going.get(refers);
      return targets ? { key, field, targets: byId(targets) } : [];
    });
    const parents = kind.parent ? (going.get(kind.parent) ?? []) : links.length > 0 ? [undefined] : [];
    const planned = byId(steps.filter((step) => step.kind === kind));
    const withLinks = (row: PlainRecord): Promise<PlainRecord> | PlainRecord =>
      links.every(({ field }) => field in row) ? row : planner.snapshot.whole(kind, row);
    const guard = async (parent?: Step): Promise<void> => {
      const rows = await planner.rows(kind, parent);
      for (const record of await Promise.all(rows.map(withLinks))) {
        const step = planned.get(record.id);
        if (parent && isOwnRecord(kind, record, parent)) guardWithin(parent, kind, record, step);
        if (step?.action !== "delete") guardLinks(links, kind, record, step);
      }
    };
    await Promise.all(parents.map(guard));
  }
}

/** A record shares its parent's fate. One that is to be pruned would not go last, if its parent is replaced. */
function guardWithin(parent: Step, kind: Kind, record: PlainRecord, step: Step | undefined): void {
  if (step?.action === parent.action) return;
  const fix = parent.entry
    ? `list its ${kind.plural} under ${kind.key}, or remove them first`
    : `add ${kind.key} to --prune`;
  obstruct(parent, `the ${kind.noun} ${nameOfRecord(kind, record)} would go with it`, fix);
}

function guardLinks(links: Link[], kind: Kind, record: PlainRecord, step: Step | undefined): void {
  const name = `the ${kind.noun} ${nameOfRecord(kind, record)}`;
  for (const { key, field, targets } of links.filter(({ key }) => step?.entry?.values[key] === undefined)) {
    const fix = `give the ${key} of ${name} in the file${step?.entry || kind.parent ? "" : `, or add ${kind.key} to --prune`}`;
    // The plan itself may take some off, as it does with the test users of a domain that a schedule drops.
    const staying = step?.wanted[key] ? idsOf(step, key, step.wanted[key]) : textsIn(record[field]);
    for (const id of staying) obstruct(targets.get(id), `${name} uses it`, fix);
  }
}

/** It names several reasons at once, so that one round mends them. */
function obstruct(step: Step | undefined, why: string, fix: string): void {
  if (!step) return;
  const reasons = keptIn(REASONS, step, () => []);
  if (reasons.push([why, fix]) > MOST_REASONS) return;
  const [whys, fixes] = [union(reasons.map(([one]) => one)), union(reasons.map(([, one]) => one))];
  const problem = `the ${labelOf(step)} cannot be ${step.action}d, since ${whys.join(", and ")}`;
  step.obstacle = mistakeIn(step, problem, { fix: fixes.join("; ") });
}
