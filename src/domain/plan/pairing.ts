import type { PlainRecord } from "../../api/records.ts";
import { groupBy } from "../../input/grouping.ts";
import { textOf } from "../../terminal/view.ts";
import { type Entry, type Key, nameKeyOf, type Section } from "./file.ts";

/** How an entry finds its record. */
export interface Pairable extends Section {
  plural: string;
  fields: Record<string, Key & { field: string }>;
  /** Equal for two spellings of one name. */
  spelling(name: string): string;
  /** The key that tells records of one name apart. */
  variant?: string;
  /** Equal for the same record, where that is not simply by `spelling` and `variant`. */
  identity?(name: string, variant: unknown): string;
}

/** A record without a name goes by its id. */
export const nameOfRecord = (kind: Pairable, record: PlainRecord): string =>
  textOf(record[kind.fields[nameKeyOf(kind) ?? ""]?.field ?? ""]) || record.id;

export const nameOfEntry = (kind: Pairable, { values }: Entry): string =>
  textOf(values[nameKeyOf(kind) ?? ""]);

const identityOf = (kind: Pairable, name: string, variant: unknown): string =>
  kind.identity?.(name, variant) ?? `${kind.spelling(name)} ${textOf(variant).toLowerCase()}`;

const variantOf = (kind: Pairable, record: PlainRecord): unknown =>
  kind.variant && record[kind.fields[kind.variant]?.field ?? ""];

export const identityOfRecord = (kind: Pairable, record: PlainRecord): string =>
  identityOf(kind, nameOfRecord(kind, record), variantOf(kind, record));

export const identityOfEntry = (kind: Pairable, entry: Entry): string =>
  identityOf(kind, nameOfEntry(kind, entry), kind.variant && entry.values[kind.variant]);

export const wordsFor = (key = ""): string => key.replace("url", "URL").replaceAll("_", " ");

/** "URL and business unit" */
export const whatIdentifies = (kind: Pairable): string =>
  [nameKeyOf(kind), kind.variant].filter(Boolean).map(wordsFor).join(" and ");

/** Finds each entry's record. One that could mean either of two is refused, with `fixForDuplicates` as its fix. */
export function pair(
  kind: Pairable,
  entries: Entry[],
  records: PlainRecord[],
  fixForDuplicates: (duplicates: PlainRecord[]) => string,
): Map<Entry, PlainRecord | undefined> {
  const byName = groupBy(records, (record) => kind.spelling(nameOfRecord(kind, record)));
  const pairs = [...groupBy(entries, (entry) => kind.spelling(nameOfEntry(kind, entry)))].flatMap(
    ([name, some]) => {
      const named = byName.get(name) ?? [];
      if (some.length > 1 || named.length > 1) return pairByVariant(kind, some, named, fixForDuplicates);
      return some.map((entry): Pair => [entry, named[0]]);
    },
  );
  return new Map(pairs);
}

type Pair = [Entry, PlainRecord | undefined];

function pairByVariant(
  kind: Pairable,
  entries: Entry[],
  records: PlainRecord[],
  fixForDuplicates: (duplicates: PlainRecord[]) => string,
): Pair[] {
  const { plural, variant = "" } = kind;
  const wanted = groupBy(entries, (entry) => identityOfEntry(kind, entry));
  const existing = groupBy(records, (record) => identityOfRecord(kind, record));
  const idsOf = (some: PlainRecord[]): string => some.map(({ id }) => id).join(", ");
  return entries.map((entry) => {
    const identity = identityOfEntry(kind, entry);
    const [first] = wanted.get(identity) ?? [];
    if (first !== entry)
      throw entry.error(`the entry at line ${first?.line} has the same ${whatIdentifies(kind)}`);
    const found = existing.get(identity) ?? [];
    if (found.length > 1) {
      const fix = fixForDuplicates(found);
      throw entry.error(`several ${plural} have this ${whatIdentifies(kind)}: ${idsOf(found)}`, { fix });
    }
    if (found[0] || entry.values[variant] !== undefined) return [entry, found[0]];

    const { nullMeans } = kind.fields[variant] ?? {};
    const spare = records.filter((one) => !wanted.has(identityOfRecord(kind, one)));
    // Where null is a variant of its own, a new record gets that.
    if (!variant || (nullMeans && spare.length === 0)) return [entry, undefined];
    const problem = `several ${plural} have this ${wordsFor(nameKeyOf(kind))}, and this entry does not say which it is`;
    if (spare.length === 0) throw entry.error(problem, { fix: `add its ${variant}` });
    const choices = spare.map((one) => variantOf(kind, one)).join(" or ");
    throw entry.error(`${problem}: ${idsOf(spare)}`, {
      fix: `add ${variant}: ${choices}${nullMeans ? `, or null for a new one for ${nullMeans}` : ""}`,
    });
  });
}
