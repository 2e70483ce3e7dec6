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
