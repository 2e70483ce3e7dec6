import type { PlainRecord } from "../../../api/records.ts";
import type { Entry } from "../file.ts";
import { nameOfRecord } from "../pairing.ts";
import { type Kind, mistakeIn, type Step } from "../resources/kind.ts";

export type StepFor = (record: PlainRecord | undefined, entry: Entry | undefined) => Promise<Step>;

/**
 * A new entry that would double one of the `others` is most likely that record, renamed. Only --prune lets a record
 * that the file does not name change, and then the entry takes it out of `others`.
 */
export async function settleTwins(
  listed: Step[],
  others: Set<PlainRecord>,
  { kind, stepFor, isPruned, now }: { kind: Kind; stepFor: StepFor; isPruned: boolean; now: number },
): Promise<void> {
  const { twins, noun, key } = kind;
  const twinsOf = twins?.among([...others], now);
  for (const [at, step] of listed.entries()) {
    const found = step.action === "create" ? (twinsOf?.(step) ?? []).filter((one) => others.has(one)) : [];
    const renamings = await Promise.all(found.map((twin) => stepFor(twin, step.entry)));
    const double = renamings.findIndex(({ changes }) =>
      changes.every((one) => one.isUnseen || twins?.mayDiffer.includes(one.key)),
    );
    const [twin, renaming] = [found[Math.max(0, double)], renamings[Math.max(0, double)]];
    if (!twin || !renaming) continue;
    const other = `${noun} ${nameOfRecord(kind, twin)}`;
    if (isPruned) {
      others.delete(twin);
      listed[at] = renaming;
    } else if (double < 0) step.notes.push(`The ${other} tests the same at the same times, and stays.`);
    else {
      const fix = `use that name, or to rename that one add "id: ${twin.id}" to this entry, or --prune ${key}`;
      step.obstacle = mistakeIn(
        step,
        `this would double the ${other}, from which it differs only in its name`,
        { fix },
      );
    }
  }
}
