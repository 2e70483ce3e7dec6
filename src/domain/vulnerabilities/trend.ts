import { DAY_MS } from "../../input/time.ts";
import { dateOf } from "../../terminal/words.ts";
import type { Occurrence } from "./occurrence.ts";

// How many vulnerabilities were open in each week. Weeks start on Monday, in UTC.

export const WEEK_MS = 7 * DAY_MS;
/** The first Monday of 1970. */
const A_MONDAY = 4 * DAY_MS;
const MAX_WEEKS = 52;

const mondayOf = (time: number): number => Math.floor((time - A_MONDAY) / WEEK_MS) * WEEK_MS + A_MONDAY;

export const weekOf = (time: number | undefined): string | undefined =>
  time === undefined ? undefined : dateOf(mondayOf(time));

/** Scripts depend on this shape. `open` is the week before's, plus `opened`, less `fixed` and `dismissed`. */
export interface Week {
  week: string;
  /** First seen, or back after a fix. */
  opened: number;
  fixed: number;
  /** Snoozes too. */
  dismissed: number;
  /** At the week's end, or now. */
  open: number;
}

/** A time during which something was open. One that has not ended has no `end`. */
interface Span {
  from: number;
  to: number;
  end?: "fixed" | "dismissed";
}

/** From the first week in which one was open, up to this one. Each of `all` is the findings of one vulnerability. */
export function trendOf(all: Occurrence[][], now: number): Week[] {
  const spans = all.flatMap(spansOf);
  const last = mondayOf(now);
  const earliest = spans.reduce((least, { from }) => Math.min(least, from), now);
  const first = mondayOf(Math.max(earliest, last - (MAX_WEEKS - 1) * WEEK_MS));
  const length = spans.length > 0 ? (last - first) / WEEK_MS + 1 : 0;
  const weeks = Array.from({ length }, (_, index) => ({
    week: dateOf(first + index * WEEK_MS),
    opened: 0,
    fixed: 0,
    dismissed: 0,
  }));

  let open = 0;
  const count = (time: number, change: Exclude<keyof Week, "week" | "open">): void => {
    // The platform's clock may be ahead of ours.
    const week = weeks[Math.floor((Math.min(time, now) - first) / WEEK_MS)];
    if (week) week[change]++;
    else open += change === "opened" ? 1 : -1;
  };
  for (const { from, to, end } of spans) {
    count(from, "opened");
    if (end) count(to, end);
  }
  return weeks.map((week) => {
    open += week.opened - week.fixed - week.dismissed;
    return { ...week, open };
  });
}

/** A vulnerability is open while any of its findings is. */
function spansOf(occurrences: Occurrence[]): Span[] {
  const reopened = occurrences.filter(({ timeline }) => timeline.returns);
  const merged: Span[] = [];
  for (const span of occurrences.flatMap((one) => ownSpansOf(one, reopened)).sort(byStart)) {
    const last = merged.at(-1);
    if (!last || span.from > last.to) merged.push(span);
    else if (span.to > last.to) Object.assign(last, { to: span.to, end: span.end });
  }
  return merged;
}

const byStart = (a: Span, b: Span): number => a.from - b.from || 0;

/** Only today's decisions are known, so a dismissal or a snooze that has ended counts as open all along. */
function ownSpansOf(one: Occurrence, reopened: Occurrence[]): Span[] {
  const decision = one.closedBy;
  let from = one.reportedAt ?? -Infinity;
  const to = decision ? (decision.at ?? decision.on.reportedAt ?? from) : Infinity;
  // A decision that was made before this report has covered it from the start.
  if (to < from && decision?.on !== one) return [];

  const spans: Span[] = [];
  const returns = reopened.flatMap((other) => (other.branch === one.branch && other.timeline.returns) || []);
  for (const { fixedAt, at } of returns.sort((a, b) => a.at - b.at)) {
    if (fixedAt < from || at > to) continue;
    spans.push({ from, to: fixedAt, end: "fixed" });
    from = at;
  }
  return [
    ...spans,
    {
      from,
      to: Math.max(from, to),
      end: decision && (decision.on.status === "fixed" ? "fixed" : "dismissed"),
    },
  ];
}
