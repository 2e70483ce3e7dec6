/** `Map.groupBy`, which Node 20 lacks. An item without a key is left out. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K | undefined): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (key !== undefined && !groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** The first item with each id. */
export function distinct<T extends { id: unknown }>(items: readonly T[]): T[] {
  const seen = new Set<unknown>();
  return items.filter(({ id }) => seen.size < seen.add(id).size);
}

/** An order that is the same in every locale. */
export const compareText = (a: string, b: string): number => Number(a > b) - Number(a < b);
