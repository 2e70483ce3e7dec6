import { SOON_DAYS, type Stats, type Tally } from "../../../domain/vulnerabilities/stats.ts";
import { WEEK_MS, weekOf } from "../../../domain/vulnerabilities/trend.ts";
import { DAY_MS } from "../../../input/time.ts";
import type { Bar, Chart } from "../../../terminal/chart.ts";
import { plural, span } from "../../../terminal/words.ts";

const MAX_BARS = { targets: 8, weeks: 8, trend: 12 };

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
    { title: WEEKS_TITLE, bars: weeks(stats, now) },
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
export const WEEKS_TITLE = "By the week in which they were found";

export function trendChart({ trend }: Stats): Chart[] {
  const bars = trend.slice(-MAX_BARS.trend).map(
    ({ week, open, opened, fixed, dismissed }): Bar => ({
      label: week,
      value: open,
      parts: [["open", open]],
      changes: [
        ["opened", opened],
        ["fixed", fixed],
        ["dismissed", dismissed],
      ],
    }),
  );
  return bars.length > 0 ? [{ title: "Open at the end of each week", bars }] : [];
}

/** The weeks over which the direction is told. */
const RECENT_WEEKS = 4;

/** Which way the number of open ones is going. Unset without a week to compare with. */
export function directionOf({
  trend,
}: Stats): { change: number; weeks: number; dismissed: number; sentence: string } | undefined {
  const [before, ...since] = trend.slice(-RECENT_WEEKS - 1);
  const now = since.at(-1);
  if (!before || !now) return undefined;
  const total = (change: "opened" | "fixed" | "dismissed"): number =>
    since.reduce((sum, week) => sum + week[change], 0);
  const change = now.open - before.open;
  const way =
    change === 0
      ? `stayed at ${now.open}`
      : `${change > 0 ? "rose" : "fell"} from ${before.open} to ${now.open}`;
  const causes = `${total("opened")} opened, ${total("fixed")} fixed, ${total("dismissed")} dismissed or snoozed`;
  return {
    change,
    weeks: since.length,
    dismissed: total("dismissed"),
    sentence: `Since ${since[0]?.week}, the number open ${way}: ${causes}.`,
  };
}
