import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import { sentAs } from "../../../cli/resource/fields.ts";
import { resource } from "../../../cli/resource/verbs.ts";
import { CRON_FLAGS } from "../../../cli/steps/cron-flags.ts";
import { nextRuns } from "../../../input/cron.ts";

export const schedules = resource({
  noun: "schedule",
  path: "/schedules",
  scopes: { read: "schedules:read", write: "schedules:write" },
  requires: ["pro"],
  name: "name",
  example: "Weekly shop pentest",
  derive: ({ isPaused }) => (isPaused === undefined ? {} : { state: isPaused ? "paused" : "active" }),
  hidden: ["isPaused"],
  columns: [
    ["State", "state", "state"],
    ["Name", "name"],
    ["Next run", "next_run_at", "time"],
    ["Cron", "cron"],
    ["Time zone", "timezone"],
    ["Last run", "last_run_at", "time"],
    ["Last result", "last_run_status"],
    ["Created", "createdAt", "time"],
  ],
});

export const TIMING_FLAGS = {
  name: flag.text("name", "What to call the schedule"),
  cron: sentAs("cron_expression", CRON_FLAGS.cron),
  timezone: CRON_FLAGS.timezone,
};

export function tellNextRuns({ say, clock }: Context, cron: string, zone: string): void {
  say.line(`The next runs, in ${zone}:`);
  for (const run of nextRuns(cron, zone, 3, clock.now())) say.line(`  ${run}`);
}
