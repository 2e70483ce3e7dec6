import * as v from "valibot";
import { needs } from "../../access/guards.ts";
import { type Call, type Routes, refuse } from "../../http/call.ts";
import { bodyOf, filled, optionalBodyOf, queryOf, whole } from "../../http/requests.ts";
import type { Workspace } from "../../model.ts";
import type { Platform } from "../../platform.ts";
import { nextDue } from "../../simulation/schedules.ts";
import { named, perWorkspace, records } from "../../store.ts";
import { discoveredOf, newDiscovered } from "./assets.ts";

const RUN_MS = 2000;

type Run = ReturnType<typeof newRun>;

function newRun(id: string, seeds: string[], created_at: string) {
  return { id, status: "running", seeds, new_assets: 0, created_at, completed_at: null as string | null };
}

const seeds = v.optional(v.array(filled));
const ScheduleChanges = v.object({ cron: v.optional(filled), timezone: v.optional(filled), seeds });

const verifiedIn = ({ domains }: Workspace): string[] =>
  domains.filter(({ verified }) => verified).map(({ domain }) => domain);

const runsOf = records<Run>((acme) => {
  const at = acme.platform.daysAgo(3);
  return [{ ...newRun("run_1", verifiedIn(acme), at), status: "completed", new_assets: 5, completed_at: at }];
});

/** Without seeds of its own, discovery starts from the verified domains. It never runs by itself. */
const scheduleOf = perWorkspace(() => ({ cron: "0 4 * * 1", timezone: "UTC", seeds: [] as string[] }));

type Schedule = ReturnType<typeof scheduleOf>;

function withNextRun(platform: Platform, schedule: Schedule): object {
  return { ...schedule, next_run_at: nextDue(platform, schedule.cron, schedule.timezone) };
}

/** A run finds `www.` under each seed. */
function finish(workspace: Workspace, run: Run): void {
  const { platform } = workspace;
  const known = discoveredOf(workspace);
  for (const name of run.seeds.map((seed) => `www.${seed}`)) {
    const earlier = known.find((asset) => asset.name === name);
    if (earlier) {
      Object.assign(earlier, { run_id: run.id, last_seen_at: platform.iso() });
    } else {
      known.push(newDiscovered(platform.id("found"), name, run.id, platform.iso()));
      run.new_assets++;
    }
  }
  run.status = "completed";
  run.completed_at = platform.iso();
}

export const discoveryRoutes: Routes = (api, platform) => {
  const [read, write] = [needs("discovery:read"), needs("discovery:write")];
  const activeRun = (call: Call): Run | undefined => runsOf(call).find(({ status }) => status === "running");
  const usualSeeds = (call: Call): string[] =>
    scheduleOf(call).seeds.length > 0 ? scheduleOf(call).seeds : verifiedIn(call.var.workspace);

  api.get("/asset-discovery", read, (call) =>
    call.json({
      runs: runsOf(call)
        .slice(-queryOf(call, { limit: whole(20, 100) }).limit)
        .reverse(),
      active_run: activeRun(call) ?? null,
      seeds: usualSeeds(call),
      schedule: withNextRun(platform, scheduleOf(call)),
    }),
  );

  api.post("/asset-discovery", write, async (call) => {
    const { workspace } = call.var;
    const body = await optionalBodyOf(call, v.object({ seeds }));
    const active = activeRun(call);
    if (active) return call.json({ run: active, reused: true });
    const from = body.seeds ?? usualSeeds(call);
    if (from.length === 0) refuse(422, "Discovery needs a verified domain to start from");
    const run = newRun(platform.id("discovery"), from, platform.iso());
    runsOf(call).push(run);
    platform.later(RUN_MS, () => finish(workspace, run));
    return call.json({ run, reused: false }, 202);
  });

  api.get("/asset-discovery/runs/:id", read, (call) => call.json({ run: named(call, runsOf(call), "Run") }));

  api.get("/asset-discovery/schedule", read, (call) =>
    call.json({ schedule: withNextRun(platform, scheduleOf(call)) }),
  );

  api.patch("/asset-discovery/schedule", write, async (call) => {
    const changes = await bodyOf(call, ScheduleChanges);
    const checked = withNextRun(platform, { ...scheduleOf(call), ...changes });
    Object.assign(scheduleOf(call), changes);
    return call.json({ schedule: checked });
  });
};
