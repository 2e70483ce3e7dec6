import { type Finding, SEVERITIES } from "../../../api/findings.ts";
import type { Details } from "../../../domain/findings/details.ts";
import { isResolved, withEndsOfSnoozes, worstFirst } from "../../../domain/findings/severity.ts";
import type { Match } from "../../../domain/vulnerabilities/fingerprints.ts";
import { withoutRepeats } from "../../../domain/vulnerabilities/once.ts";
import { ageOf, isOverdue, type Limits, limited } from "../../../domain/vulnerabilities/sla.ts";
import { groupBy } from "../../../input/grouping.ts";
import { DAY_MS, timeOf } from "../../../input/time.ts";
import { textOf } from "../../../terminal/view.ts";
import { dateOf } from "../../../terminal/words.ts";

export const WEEK_MS = 7 * DAY_MS;
/** The first Monday of 1970. */
const A_MONDAY = 4 * DAY_MS;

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
  /** Most findings first. */
  by_target: (Tally & { target: string | null })[];
  /** By the Monday, in UTC, of the week in which they were found. A week without any is left out. */
  by_week: (Tally & { week: string })[];
  /** Of all that the filters match, and not only the open ones. */
  by_status: Record<string, number>;
  time_to_fix: TimeToFix & { by_severity: Record<string, TimeToFix> };
  sla: (Tally & { limit_days: Record<string, number>; findings: Finding[] }) | null;
  snoozes_ending: Finding[];
}

export interface Survey {
  stats: Stats;
  /** What the figures count, worst first: the unresolved findings, or those with the statuses that were named. */
  findings: Finding[];
}

export async function survey(
  details: Details,
  matches: Finding[],
  { statuses, sla, skipRepeats }: { statuses?: readonly string[]; sla?: Limits; skipRepeats?: Match },
): Promise<Survey> {
  const now = details.api.options.clock.now();
  const dated = await details.fill(matches, "status_changed_at", ({ status }) => status === "fixed");
  const all = await withEndsOfSnoozes(details, dated);
  const counted = worstFirst(
    all.filter((one) => (statuses ? statuses.includes(textOf(one.status)) : !isResolved(one, now))),
  );
  const findings = skipRepeats ? await withoutRepeats({ details, match: skipRepeats }, counted) : counted;
  const overdue = findings.filter((one) => sla && !isResolved(one, now) && isOverdue(one, sla, now));
  const ages = groupBy(
    findings,
    (one) => AGES.find(([, days]) => ageOf(one, now) < days * DAY_MS)?.[0] ?? OLDEST,
  );
  const fixed = all.filter(({ status }) => status === "fixed");

  const stats: Stats = {
    ...tally(findings),
    by_age: [...AGES.map(([age]) => age), OLDEST].map((age) => ({ age, ...tally(ages.get(age) ?? []) })),
    by_target: [...groupBy(findings, ({ target }) => textOf(target) || null)]
      .map(([target, some]) => ({ target, ...tally(some) }))
      .sort((a, b) => b.total - a.total),
    by_week: [...groupBy(findings, ({ created_at }) => weekOf(timeOf(created_at)))]
      .map(([week, some]) => ({ week, ...tally(some) }))
      .sort((a, b) => (a.week < b.week ? -1 : 1)),
    by_status: countsBy(all, "status"),
    time_to_fix: {
      ...timeToFix(fixed),
      by_severity: Object.fromEntries(
        SEVERITIES.map((severity) => [severity, timeToFix(fixed.filter((one) => one.severity === severity))]),
      ),
    },
    sla: sla ? { limit_days: inDays(sla), ...tally(overdue), findings: overdue } : null,
    snoozes_ending: endingSoon(all, now),
  };
  return { stats, findings };
}

function countsBy(findings: Finding[], field: string): Record<string, number> {
  const groups = groupBy(findings, (finding) => textOf(finding[field]) || "unknown");
  return Object.fromEntries([...groups].map(([value, some]) => [value, some.length]));
}

function tally(findings: Finding[]): Tally {
  const none = Object.fromEntries(SEVERITIES.map((severity) => [severity, 0]));
  return { total: findings.length, by_severity: { ...none, ...countsBy(findings, "severity") } };
}

export function weekOf(time: number | undefined): string | undefined {
  if (time === undefined) return undefined;
  return dateOf(Math.floor((time - A_MONDAY) / WEEK_MS) * WEEK_MS + A_MONDAY);
}

function inDays(limits: Limits): Record<string, number> {
  return Object.fromEntries(limited(limits).map((severity) => [severity, (limits[severity] ?? 0) / DAY_MS]));
}

function timeToFix(fixed: Finding[]): TimeToFix {
  const spans = fixed
    .map((one) => Number(timeOf(one.status_changed_at)) - Number(timeOf(one.created_at)))
    .filter((ms) => ms >= 0)
    .sort((a, b) => a - b);
  const middle = (Number(spans[(spans.length - 1) >> 1]) + Number(spans[spans.length >> 1])) / 2;
  return {
    fixed: fixed.length,
    median_days: spans.length > 0 ? Math.round((middle / DAY_MS) * 10) / 10 : null,
  };
}

function endingSoon(findings: Finding[], now: number): Finding[] {
  const left = ({ snoozed_until }: Finding): number => Number(timeOf(snoozed_until)) - now;
  return findings
    .filter((one) => one.status === "snoozed" && left(one) > 0 && left(one) <= SOON_DAYS * DAY_MS)
    .sort((a, b) => left(a) - left(b));
}
