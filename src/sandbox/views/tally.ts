import { SEVERITIES, type Severity } from "../model.ts";

/** How many rows there are for each key. The keys in `always` come first, even with none. */
export function tally<T>(
  rows: T[],
  keyOf: (row: T) => string,
  always: readonly string[] = [],
): Record<string, number> {
  const counts = Object.fromEntries(always.map((key) => [key, 0]));
  for (const key of rows.map(keyOf)) counts[key] = (counts[key] ?? 0) + 1;
  return counts;
}

export const bySeverity = (rows: { severity: string }[]): Record<Severity, number> =>
  tally(rows, ({ severity }) => severity, SEVERITIES.toReversed());

export const sum = <T>(rows: T[], amountOf: (row: T) => number): number =>
  rows.reduce((total, row) => total + amountOf(row), 0);

export function countBySeverity(rows: { severity: Severity }[]): Record<Severity | "total", number> {
  return { total: rows.length, ...bySeverity(rows) };
}
