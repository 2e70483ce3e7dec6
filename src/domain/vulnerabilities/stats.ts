import { type Finding, SEVERITIES } from "../../api/findings.ts";
import type { Limits } from "../../config/sla.ts";
import { groupBy } from "../../input/grouping.ts";
import { DAY_MS, timeOf } from "../../input/time.ts";
import { textOf } from "../../terminal/view.ts";
import { ageOf, isOverdue, limited } from "./sla.ts";
import { trendOf, type Week, weekOf } from "./trend.ts";
import { recordOf, statusOf, type Vulnerability } from "./vulnerability.ts";

export const SOON_DAYS = 14;

const AGES: [age: string, underDays: number][] = [
  ["under 7 days", 7],
  ["7 to 29 days", 30],
  ["30 to 89 days", 90],
];
const OLDEST = "90 days or more";

export interface Tally {
  total: number;
  /** The four that we know, and any other that occurs. */
  by_severity: Record<string, number>;
}

interface TimeToFix {
  fixed: number;
  /** Of those whose two dates are known. */
  median_days: number | null;
}

/** As `vulns stats --json` prints it. Scripts depend on this shape. */
export interface Stats extends Tally {
  by_age: (Tally & { age: string })[];
  /** The largest first. */
  by_target: (Tally & { target: string | null })[];
  /** By the Monday, in UTC, of the week in which they were first seen, or came back. A week without any is left out. */
  by_week: (Tally & { week: string })[];
  /** Of all that the filters match, and not only the open ones. */
  by_status: Record<string, number>;
  time_to_fix: TimeToFix & { by_severity: Record<string, TimeToFix> };
  sla: (Tally & { limit_days: Record<string, number>; findings: Finding[] }) | null;
  snoozes_ending: Finding[];
  /** Of all that the filters match, oldest first. */
  trend: Week[];
  dependencies_left_out?: true;
  /** Why the named scan or assets may have too few findings. */
  warnings?: string[];
}

/** `counted` are those of `all` that the totals count. The others give the time to fix and the snoozes. */
export function statsOf(
  all: Vulnerability[],
  counted: Vulnerability[],
  { sla, now, skipRepeats }: { sla?: Limits; now: number; skipRepeats: boolean },
): Stats {
  const overdue = counted.filter((one) => sla && isOverdue(one, sla, now));
  const ages = groupBy(
    counted,
    (one) => AGES.find(([, days]) => ageOf(one, now) < days * DAY_MS)?.[0] ?? OLDEST,
  );
  const fixed = all.filter(({ state }) => state === "fixed");

  return {
    ...tally(counted),
    by_age: [...AGES.map(([age]) => age), OLDEST].map((age) => ({ age, ...tally(ages.get(age) ?? []) })),
    by_target: [...groupBy(counted, ({ newest }) => newest.target || null)]
      .map(([target, some]) => ({ target, ...tally(some) }))
      .sort((a, b) => b.total - a.total),
    by_week: [...groupBy(counted, ({ since }) => weekOf(since))]
      .map(([week, some]) => ({ week, ...tally(some) }))
      .sort((a, b) => (a.week < b.week ? -1 : 1)),
    by_status: countsOf(all.map(statusOf)),
    time_to_fix: {
      ...timeToFix(fixed),
      by_severity: Object.fromEntries(
        SEVERITIES.map((severity) => [severity, timeToFix(fixed.filter((one) => one.severity === severity))]),
      ),
    },
    sla: sla
      ? { limit_days: inDays(sla), ...tally(overdue), findings: overdue.map((one) => recordOf(one)) }
      : null,
    snoozes_ending: endingSoon(all, now),
    trend: trendOf(
      all.map(({ occurrences, newest }) => (skipRepeats ? occurrences : [newest])),
      now,
    ),
  };
}

function countsOf(values: unknown[]): Record<string, number> {
  const groups = groupBy(values, (value) => textOf(value) || "unknown");
  return Object.fromEntries([...groups].map(([value, some]) => [value, some.length]));
}

export function tally(some: Vulnerability[]): Tally {
  const none = Object.fromEntries(SEVERITIES.map((severity) => [severity, 0]));
  return { total: some.length, by_severity: { ...none, ...countsOf(some.map(({ severity }) => severity)) } };
}

function inDays(limits: Limits): Record<string, number> {
  return Object.fromEntries(limited(limits).map((severity) => [severity, (limits[severity] ?? 0) / DAY_MS]));
}

function timeToFix(fixed: Vulnerability[]): TimeToFix {
  const spans = fixed
    .map(({ since, fixedAt }) => Number(fixedAt) - Number(since))
    .filter((ms) => ms >= 0)
    .sort((a, b) => a - b);
  const middle = (Number(spans[(spans.length - 1) >> 1]) + Number(spans[spans.length >> 1])) / 2;
  return {
    fixed: fixed.length,
    median_days: spans.length > 0 ? Math.round((middle / DAY_MS) * 10) / 10 : null,
  };
}

/** Each as the finding that is snoozed, which has the date. */
export function endingSoon(all: Vulnerability[], now: number): Finding[] {
  const left = ({ snoozed_until }: Finding): number => Number(timeOf(snoozed_until)) - now;
  return all
    .flatMap((one) => (one.state === "snoozed" ? recordOf(one, one.decision?.on.finding) : []))
    .filter((one) => left(one) <= SOON_DAYS * DAY_MS)
    .sort((a, b) => left(a) - left(b));
}
