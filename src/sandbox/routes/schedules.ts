import * as v from "valibot";
import { actorOf } from "../access/access.ts";
import { needs, onPlan } from "../access/guards.ts";
import { visibleFindings } from "../access/viewpoint.ts";
import { type Call, type Routes, refuse, settled } from "../http/call.ts";
import { idempotent } from "../http/idempotency.ts";
import { bodyOf, filled, oneOf, optionalFlag, valid } from "../http/requests.ts";
import type { Scan } from "../model.ts";
import { launch, targetsOf } from "../simulation/launching.ts";
import { ScanOptions, templateOf, withDefaults } from "../simulation/scan-options.ts";
import { retestActive } from "../simulation/scanning.ts";
import {
  newSchedule,
  nextRun,
  SCHEDULE_PLANS,
  type Schedule,
  scheduleRow,
  schedulesOf,
  visibleSchedules,
} from "../simulation/schedules.ts";
import { deleted, named } from "../store.ts";
import { startAnswer } from "./scans/start.ts";

const LATEST_RUNS = 10;

const Timing = v.object({ cron_expression: filled, timezone: filled, name: v.optional(filled) });
const Create = v.object({ ...Timing.entries, also_run_now: optionalFlag, ...ScanOptions.entries });
const Update = v.looseObject({
  ...v.partial(Timing).entries,
  action: oneOf("pause", "resume"),
});

const runsOf = ({ var: { workspace } }: Call, { id }: Schedule): Scan[] =>
  workspace.scans.filter(({ schedule_id }) => schedule_id === id);

/** A schedule that loses its last domain goes on as a code review. */
function changed(options: ScanOptions, changes: object): ScanOptions {
  const next = valid(ScanOptions, { ...options, ...changes });
  const isStranded = next.engagement_type === "live_test" && next.domain_ids.length === 0;
  return isStranded && !("engagement_type" in changes) ? { ...next, engagement_type: "code_review" } : next;
}

export const scheduleRoutes: Routes = (api, platform) => {
  const [read, write, paid] = [needs("schedules:read"), needs("schedules:write"), onPlan(...SCHEDULE_PLANS)];
  const scheduleOf = (call: Call): Schedule => named(call, visibleSchedules(call), "Schedule");

  const check = (call: Call, options: ScanOptions): void => {
    if (options.action_approvals?.enabled) refuse(422, "action_approvals: cannot be enabled on a schedule");
    for (const { meta } of targetsOf(call, options).uploads) meta.isUsed = true;
  };

  const run = (call: Call, schedule: Schedule): Scan => {
    const { token, workspace } = call.var;
    const earlier = runsOf(call, schedule).flatMap((scan) => visibleFindings(token, scan));
    const scan = launch(call, schedule.meta.options, { schedule_id: schedule.id });
    retestActive(workspace, earlier);
    Object.assign(schedule, { last_run_status: "ok", last_run_error: null, last_run_at: scan.created_at });
    schedule.run_count++;
    return scan;
  };

  const runAtOnce = async (call: Call, schedule: Schedule): Promise<object> => {
    const { value, error } = await settled(() => run(call, schedule));
    if (error) Object.assign(schedule, { last_run_status: "error", last_run_error: error });
    return { scan_id: value?.id ?? null, scan_error: error };
  };

  api.get("/schedules", read, paid, (call) =>
    call.json({ schedules: visibleSchedules(call).map(scheduleRow) }),
  );

  api.post("/schedules", write, paid, async (call) => {
    const { token, workspace } = call.var;
    const body = await bodyOf(call, Create);
    return idempotent(call, { body, status: 200 }, () => {
      const { cron_expression: cron, timezone, name = `Pentest at ${cron}` } = body;
      const next_run_at = nextRun(platform, cron, timezone);
      const options = withDefaults(body);
      check(call, options);
      const schedule = newSchedule(platform, { name, cron, timezone }, options);
      Object.assign(schedule, { next_run_at, created_by: actorOf(token) });
      schedulesOf(workspace).push(schedule);
      const firstRun = body.also_run_now ? runAtOnce(call, schedule) : { scan_id: null, scan_error: null };
      return async () => ({ schedule_id: schedule.id, name, ...(await firstRun) });
    });
  });

  api.get("/schedules/:id", read, paid, (call) => {
    const schedule = scheduleOf(call);
    const latest = runsOf(call, schedule).slice(-LATEST_RUNS).reverse();
    const recent_runs = latest.map(({ id, status, created_at }) => ({ scan_id: id, status, created_at }));
    return call.json({ ...scheduleRow(schedule), ...(latest.length > 0 && { recent_runs }) });
  });

  api.get("/schedules/:id/template", read, paid, (call) => {
    const { name, cron, timezone, meta } = scheduleOf(call);
    return call.json({ name, cron_expression: cron, timezone, ...templateOf(meta.options) });
  });

  api.patch("/schedules/:id", write, paid, async (call) => {
    const schedule = scheduleOf(call);
    const {
      action,
      name = schedule.name,
      cron_expression: cron = schedule.cron,
      timezone = schedule.timezone,
      ...changes
    } = await bodyOf(call, Update);
    const next = nextRun(platform, cron, timezone);
    // Only changed options are checked, so a schedule whose asset was deleted can still be paused or renamed.
    if (Object.keys(changes).length > 0) {
      const options = changed(schedule.meta.options, changes);
      check(call, options);
      schedule.meta.options = options;
    }
    const isPaused = action ? action === "pause" : schedule.isPaused;
    Object.assign(schedule, { name, cron, timezone, isPaused, next_run_at: isPaused ? null : next });
    return call.json(scheduleRow(schedule));
  });

  api.delete("/schedules/:id", write, paid, (call) => deleted(schedulesOf(call), scheduleOf(call)));

  api.post("/schedules/:id/trigger", write, paid, (call) =>
    idempotent(call, { status: 200 }, () => {
      const scan = run(call, scheduleOf(call));
      return () => ({ ...startAnswer(platform, scan), schedule_id: scan.schedule_id });
    }),
  );
};
