import { SOON_DAYS, type Stats, type Tally, WEEK_MS, weekOf } from "../../../domain/vulnerabilities/stats.ts";
import { DAY_MS } from "../../../input/time.ts";
import type { Bar, Chart } from "../../../terminal/chart.ts";
import { plural, span } from "../../../terminal/words.ts";

const MAX_BARS = { targets: 8, weeks: 8 };

const barOf = (label: string, ...tallies: Tally[]): Bar => {
  const parts = new Map<string, number>();
  for (const [severity, count] of tallies.flatMap(({ by_severity }) => Object.entries(by_severity))) {
    parts.set(severity, (parts.get(severity) ?? 0) + count);
  }
  return { label, value: tallies.reduce((sum, { total }) => sum + total, 0), parts: [...parts] };
};

const plainBar = (severity: string, value: number, text?: string): Bar => ({
  label: severity,
  value,
  parts: [[severity, value]],
  text,
});

export const days = (count: number): string => (count < 1 ? "under a day" : plural(count, "day"));

/** The figures as people see them. Each chart of vulnerabilities adds up to their total. */
export function chartsOf(stats: Stats, now: number): Chart[] {
  const { by_severity, by_age, by_target, time_to_fix, sla } = stats;
  const otherTargets = by_target.slice(MAX_BARS.targets);
  const ofFindings: Chart[] = [
    {
      title: "By severity",
      bars: Object.entries(by_severity).map(([severity, count]) => plainBar(severity, count)),
    },
    { title: "By age", bars: by_age.map((tally) => barOf(tally.age, tally)) },
    {
      title: "By target",
      bars: [
        ...by_target.slice(0, MAX_BARS.targets).map((tally) => barOf(tally.target ?? "no target", tally)),
        ...(otherTargets.length > 0 ? [barOf(plural(otherTargets.length, "other"), ...otherTargets)] : []),
      ],
    },
    { title: "By the week in which they were found", bars: weeks(stats, now) },
  ];
  const fixes = Object.entries(time_to_fix.by_severity).flatMap(
    ([severity, { fixed, median_days: median }]) =>
      median === null ? [] : plainBar(severity, median, `${days(median)} (${fixed} fixed)`),
  );
  const overdue = Object.entries(sla?.by_severity ?? {}).flatMap(([severity, count]) => {
    const limit = sla?.limit_days[severity];
    if (limit === undefined) return count > 0 ? plainBar(severity, count) : [];
    return { ...plainBar(severity, count), label: `${severity}, ${span(limit * DAY_MS)}` };
  });
  return [
    ...(stats.total > 0 ? ofFindings : []),
    { title: "Median time to fix", bars: fixes },
    { title: "Open for longer than the limit", bars: overdue },
  ].filter(({ bars }) => bars.length > 0);
}

/** The last weeks, with or without findings, back to the first that has any. */
function weeks({ by_week }: Stats, now: number): Bar[] {
  const recent = Array.from(
    { length: MAX_BARS.weeks },
    (_, back) => weekOf(now - back * WEEK_MS) ?? "",
  ).reverse();
  const [first = ""] = recent;
  const earlier = by_week.filter(({ week }) => week < first);
  const shown = recent.filter((monday) => by_week[0] && monday >= by_week[0].week);
  return [
    ...(earlier.length > 0 ? [barOf("earlier", ...earlier)] : []),
    ...shown.map((monday) => barOf(monday, ...by_week.filter(({ week }) => week === monday))),
  ];
}

export const SNOOZES_TITLE = `Snoozes that end within ${SOON_DAYS} days`;
