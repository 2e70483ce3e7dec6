import { Exit, failedWith } from "../../../errors.ts";
import { compareText, groupBy } from "../../../input/grouping.ts";
import { decodeText } from "../../../input/text.ts";
import { textOf } from "../../../terminal/view.ts";
import { firstOf } from "../../../terminal/words.ts";
import { entriesOf, FILE_LIMIT, type Values, type WorkspaceFile } from "../file.ts";
import { identityOfRecord } from "../pairing.ts";
import { readWorkspaceFile } from "../read-file.ts";
import { isChange, type Kind, type Step, safeNameOf } from "../resources/kind.ts";
import { hasComments } from "../views/file.ts";
import { kindsOf, Planner } from "./planner.ts";
import type { Snapshot } from "./snapshot.ts";

// The platform's records as the content of a file.

const plannerOf = (snapshot: Snapshot, file: WorkspaceFile): Planner =>
  new Planner(snapshot, { file, prune: [], isCheck: true, resolveUnit: (typed) => typed });

/** Every record of these kinds, described. */
export async function readAll(snapshot: Snapshot, kinds: readonly Kind[]): Promise<Step[]> {
  const planner = plannerOf(snapshot, { name: "", sections: new Map() });
  const steps = await planner.stepsOf(kinds, () => true);
  await Promise.all(steps.map((step) => planner.describe(step)));
  return steps;
}

/** The groups of records that only their ids tell apart. */
export function duplicatesIn(steps: Step[]): Step[][] {
  const identityOf = ({ kind, parent, record }: Step): string | undefined =>
    record && `${kind.key} ${parent?.id} ${identityOfRecord(kind, record)}`;
  return [...groupBy(steps, identityOf).values()].filter((some) => some.length > 1);
}

/** Every key is written, so that `apply --check` sees any change. The same records give the same bytes. */
export function sectionsOf(kinds: readonly Kind[], steps: Step[]): Record<string, unknown> {
  const taken = new Set<string>();
  const doubled = new Set(duplicatesIn(steps).flat());
  const byPlace = groupBy(steps, ({ kind, parent }) => parent ?? kind);
  const orderOf = ({ kind, name, old }: Step): string => `${name} ${textOf(old[kind.variant ?? ""])}`;

  const entryOf = (step: Step): Values => {
    const { kind, name, old } = step;
    // One that is written only for what stands within it has nothing but its name.
    const values = kinds.includes(kind) ? { ...old, ...kind.exported?.(step, taken) } : { name };
    const within = kinds.filter(({ parent }) => parent === kind);
    const id = kind.takesId && doubled.has(step) ? step.id : undefined;
    return Object.assign(values, { id }, ...within.map((inner) => sectionOf(inner, byPlace.get(step))));
  };
  const sectionOf = ({ key, shape }: Kind, some: Step[] = []): object => {
    const entries = some.toSorted((a, b) => compareText(orderOf(a), orderOf(b))).map(entryOf);
    if (shape !== "map") return { [key]: shape ? entries[0] : entries };
    const pairs = entries.map((entry) => {
      const [[, name] = [], ...rest] = Object.entries(entry);
      return [name, Object.fromEntries(rest)];
    });
    return { [key]: Object.fromEntries(pairs) };
  };

  const outer = [...new Set(kinds.map((kind) => kind.parent ?? kind))];
  const parents = [...byPlace.keys()].filter((place) => "action" in place);
  return Object.assign(
    {},
    ...outer.map((kind) => sectionOf(kind, byPlace.get(kind) ?? parents.filter((one) => one.kind === kind))),
  );
}

/** Why `apply` would not read a text, such as its size. */
export function whyRefused(text: string, known: readonly Kind[]): string | undefined {
  const bytes = Buffer.from(text);
  try {
    if (bytes.length > FILE_LIMIT.maxBytes) return "it is over the limit of 1 MiB";
    return void readWorkspaceFile("the file", bytes, known, "export");
  } catch (error) {
    if (!failedWith(error, Exit.usage)) throw error;
    return error.message;
  }
}

interface Replacement {
  text: string;
  workspace?: string;
  kinds: readonly Kind[];
  known: readonly Kind[];
  applier: string;
}

/** What would be lost if a new text replaced the `old` file, as words that follow its name: "has comments". */
export async function lossInReplacing(
  old: Buffer,
  next: Replacement,
  snapshot: Snapshot,
): Promise<string | undefined> {
  const held = decodeText(old);
  if (held.trim() === "" || held === next.text) return undefined;
  try {
    const file = readWorkspaceFile("", old, next.known, "");
    if (file.workspace && file.workspace !== next.workspace) return `names the workspace ${file.workspace}`;
    const kinds = kindsOf(next.known, { file, prune: [] });
    const hasValues = (kind: Kind): boolean =>
      !!entriesOf(file, kind)?.some(({ values }) => Object.keys(values).length > 1);
    const other = kinds.find(
      (kind) =>
        !next.kinds.includes(kind) && (hasValues(kind) || !next.kinds.some(({ parent }) => parent === kind)),
    );
    if (other) return `has ${other.plural}`;
    const steps = await plannerOf(snapshot, file).stepsOf(kinds, ({ entry }) => !!entry);
    const differing = steps.filter(isChange).map(safeNameOf).filter(Boolean);
    if (steps.some(isChange))
      return `has entries that differ from the platform${differing[0] ? ` (${firstOf(differing, 3)})` : ""}`;
    const words = new Set(next.text.split(/\W+/));
    const [own] = steps.flatMap((step) => ownKeysOf(step, words));
    if (own) return `has a value of its own for ${own}`;
  } catch (error) {
    if (!failedWith(error, Exit.usage)) throw error;
    return `has content that \`${next.applier}\` does not take`;
  }
  return hasComments(held) ? "has comments" : undefined;
}

/** The keys whose values no record tells, such as the name of a variable. `words` are those of the new text. */
function ownKeysOf({ kind, wanted, old }: Step, words: Set<string>): string[] {
  return Object.keys(wanted).filter((key) =>
    kind.fields[key]?.secret ? !words.has(String(wanted[key])) : old[key] === undefined,
  );
}
