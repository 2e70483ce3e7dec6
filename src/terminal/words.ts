import { groupBy } from "../input/grouping.ts";
import { DAY_MS } from "../input/time.ts";

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count} ${count === 1 ? one : many}`;
}

const SPANS: [unit: string, ms: number][] = [
  ["year", 365 * DAY_MS],
  ["day", DAY_MS],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
];

/** A length of time in its largest unit: "3 days". */
export function span(ms: number): string {
  const [unit, size] = SPANS.find(([, size]) => Math.abs(ms) >= size) ?? ["second", 1000];
  return plural(Math.round(Math.abs(ms) / size), unit);
}

export function relativeTime(time: number, now: number): string {
  if (Math.abs(now - time) < 1000) return "just now";
  return time < now ? `${span(now - time)} ago` : `in ${span(time - now)}`;
}

/** The day in UTC: "2026-03-01". */
export const dateOf = (time: number): string => new Date(time).toISOString().slice(0, 10);

/** The first few, and how many more there are: "#1, #2 and 5 more". */
export function firstOf(names: readonly string[], most: number): string {
  return `${names.slice(0, most).join(", ")}${names.length > most ? ` and ${names.length - most} more` : ""}`;
}

export const firstIds = (records: readonly { id: string }[], most = 5): string =>
  firstOf(
    records.map(({ id }) => id),
    most,
  );

/** How often each word occurs, as in "2 created", in the order of their first appearance. */
export function tally(words: readonly string[]): string[] {
  return [...groupBy(words, (word) => word)].map(([word, some]) => `${some.length} ${word}`);
}

/** The texts of a list whose other items are conditions that did not hold. */
export const present = (items: readonly unknown[]): string[] =>
  items.filter((item): item is string => typeof item === "string" && item !== "");

export const unreadNote = (what: string, why: string): string => `Unread: ${what} (${why}).`;

/** "3.2 MiB" */
export function sizeOf(bytes: number): string {
  if (bytes < 1024) return plural(bytes, "byte");
  return bytes < 2 ** 20 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}
