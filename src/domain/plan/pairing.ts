import type { PlainRecord } from "../../api/records.ts";
import type { Row } from "../../http/rows.ts";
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

export const nameIn = (kind: Pairable, record: Row): string =>
  textOf(record[kind.fields[nameKeyOf(kind) ?? ""]?.field ?? ""]);

/** A record without a name goes by its id. */
export const nameOfRecord = (kind: Pairable, record: PlainRecord): string =>
  nameIn(kind, record) || record.id;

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
  const byId = new Map(records.map((record) => [record.id, record]));
  const pairs = new Map<Entry, PlainRecord | undefined>();
  for (const [id, [entry, again]] of groupBy(entries, (one) => one.id)) {
    if (again) throw again.error(`the entry at line ${entry?.line} has the same id`, { key: "id" });
    if (entry) pairs.set(entry, byId.get(id));
    byId.delete(id);
  }
  const byName = groupBy(byId.values(), (record) => kind.spelling(nameOfRecord(kind, record)));
  const nameOf = (entry: Entry): string | undefined =>
    pairs.has(entry) ? undefined : kind.spelling(nameOfEntry(kind, entry));
  for (const [name, some] of groupBy(entries, nameOf)) {
    const named = byName.get(name) ?? [];
    const isPlain = some.length === 1 && named.length <= 1;
    const found = isPlain
      ? some.map((entry): Pair => [entry, named[0]])
      : pairByVariant(kind, some, named, fixForDuplicates);
    for (const [entry, record] of found) pairs.set(entry, record);
  }
  return pairs;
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
  for (const [first, again] of wanted.values())
    if (again) throw again.error(`the entry at line ${first?.line} has the same ${whatIdentifies(kind)}`);
  return entries.map((entry) => {
    const identity = identityOfEntry(kind, entry);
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
