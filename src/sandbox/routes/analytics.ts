import { needs, unrestricted } from "../access/guards.ts";
import { readableFindings, visiblePentests } from "../access/viewpoint.ts";
import { type Call, type Routes, refuse } from "../http/call.ts";
import { isWithin } from "../http/filters.ts";
import { type Period, periodOf } from "../http/periods.ts";
import { allAssets, isActive } from "../simulation/records.ts";
import { bySeverity, tally } from "../views/tally.ts";

const CALENDAR_DAYS = 300;

const madeIn = <T extends { created_at: string }>(rows: T[], { from, to }: Period): T[] =>
  rows.filter(({ created_at }) => isWithin(created_at, from, to));

const perDay = (counts: Record<string, number>): object[] =>
  Object.keys(counts)
    .sort()
    .map((date) => ({ date, count: counts[date] }));

/** The period of the same length that ends where this one starts. */
function periodBefore({ range, from, to }: Period): Period | undefined {
  if (!from || !to) return undefined;
  const start = Date.parse(from);
  return {
    range,
    from: new Date(2 * start - Date.parse(to)).toISOString(),
    to: new Date(start - 1).toISOString(),
  };
}

function headline(rows: { created_at: string }[], period: Period): object {
  const value = madeIn(rows, period).length;
  const before = periodBefore(period);
  return { value, change: before ? value - madeIn(rows, before).length : null };
}

function calendarOf(call: Call): Intl.DateTimeFormat {
  const timeZone = call.req.query("tz") ?? "UTC";
  try {
    // Swedish dates are written as ISO 8601.
    return new Intl.DateTimeFormat("sv-SE", { timeZone });
  } catch {
    return refuse(422, `tz: unknown time zone ${timeZone}`);
  }
}

export const analyticsRoutes: Routes = (api, platform) => {
  const read = needs("analytics:read");

  api.get("/analytics/overview", read, (call) => {
    const period = periodOf(call);
    const all = readableFindings(call);
    const findings = madeIn(all, period);
    const active = findings.filter(isActive);
    return call.json({
      ...period,
      scans: headline(visiblePentests(call), period),
      issues: headline(all, period),
      severities: bySeverity(active),
      remediation: { open: active.length, closed: findings.length - active.length },
      exposure: { with_cve: active.filter(({ cve }) => cve).length, known_exploited: 0 },
      issues_over_time: perDay(tally(findings, ({ created_at }) => created_at.slice(0, 10))),
    });
  });

  api.get("/analytics/stats", read, unrestricted, (call) => {
    const findings = readableFindings(call);
    return call.json({
      total_scans: visiblePentests(call).length,
      total_vulnerabilities: findings.length,
      open_vulnerabilities: findings.filter(isActive).length,
      total_assets: allAssets(call.var.workspace).length,
      by_severity: bySeverity(findings),
      by_status: tally(findings, ({ status }) => status),
    });
  });

  api.get("/analytics/scan-frequency", read, unrestricted, (call) => {
    const calendar = calendarOf(call);
    const scans = madeIn(visiblePentests(call), {
      range: "custom",
      from: platform.daysAgo(CALENDAR_DAYS),
    });
    return call.json({
      timezone: calendar.resolvedOptions().timeZone,
      days: perDay(tally(scans, ({ created_at }) => calendar.format(Date.parse(created_at)))),
    });
  });
};
