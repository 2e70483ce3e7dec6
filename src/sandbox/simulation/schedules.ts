import { Cron } from "croner";
import { seesAssetsOf } from "../access/viewpoint.ts";
import { type Call, refuse } from "../http/call.ts";
import type { Plan } from "../model.ts";
import { type Platform, USER_EMAIL } from "../platform.ts";
import { records } from "../store.ts";
import { withDefaults } from "./scan-options.ts";

export type Schedule = ReturnType<typeof newSchedule>;

export const SCHEDULE_PLANS: Plan[] = ["pro", "enterprise"];

export function newSchedule(
  platform: Platform,
  timing: Record<"name" | "cron" | "timezone", string>,
  options: object,
) {
  return {
    id: platform.id("sched"),
    ...timing,
    isPaused: false,
    last_run_status: null as string | null,
    last_run_at: null as string | null,
    next_run_at: null as string | null,
    run_count: 0,
    last_run_error: null as string | null,
    created_by: USER_EMAIL,
    createdAt: platform.iso(),
    meta: { options: withDefaults(options) },
  };
}

export const schedulesOf = records<Schedule>(({ domains: [shop], repositories: [payments], platform }) => {
  const createdAt = platform.daysAgo(90);
  const weekly = { name: "Weekly shop pentest", cron: "0 2 * * 1", timezone: "Europe/Berlin" };
  const monthly = { name: "Monthly payments review", cron: "0 6 1 * *", timezone: "UTC" };
  const review = { repository_ids: [payments?.id], engagement_type: "code_review" };
  return [
    {
      ...newSchedule(platform, weekly, { domain_ids: [shop?.id] }),
      createdAt,
      last_run_status: "ok",
      last_run_at: platform.daysAgo(4),
      next_run_at: platform.inDays(3),
      run_count: 12,
    },
    { ...newSchedule(platform, monthly, review), createdAt, isPaused: true },
  ];
});

export function visibleSchedules(call: Call): Schedule[] {
  return schedulesOf(call).filter(({ meta }) => seesAssetsOf(call, meta.options));
}

/** Refuses an expression or a time zone that gives no next run. */
export function nextRun(platform: Platform, cron: string, timezone: string): string {
  if (cron.trim().split(/\s+/).length !== 5) refuse(422, "cron_expression: must have five fields");
  return nextDue(platform, cron, timezone) ?? refuse(422, "cron_expression: never comes due");
}

const orNull = (list: string[]): string[] | null => (list.length > 0 ? list : null);

export function scheduleRow(schedule: Schedule): object {
  const { id, name, cron, timezone, isPaused, meta } = schedule;
  const { options } = meta;
  return {
    id,
    name,
    cron,
    timezone,
    isPaused,
    domain_ids: orNull(options.domain_ids),
    repository_ids: orNull(options.repository_ids),
    last_run_status: schedule.last_run_status,
    last_run_at: schedule.last_run_at,
    next_run_at: schedule.next_run_at,
    run_count: schedule.run_count,
    focus: options.focus,
    last_run_error: schedule.last_run_error,
    created_by: schedule.created_by,
    createdAt: schedule.createdAt,
    concerns: options.concerns,
    context: options.context,
    supply_chain: false,
    internal_targets: orNull(options.internal_targets),
    connector_id: options.connector_id,
  };
}

/** When an expression next comes due, or null if never. Refuses one that cannot be read in that time zone. */
export function nextDue(platform: Platform, cron: string, timezone: string): string | null {
  try {
    return (
      new Cron(cron, { timezone, mode: "5-part" }).nextRun(new Date(platform.now()))?.toISOString() ?? null
    );
  } catch {
    return refuse(422, `"${cron}" in ${timezone} is no cron expression in a known time zone`);
  }
}
