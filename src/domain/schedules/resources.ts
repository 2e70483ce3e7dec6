import * as v from "valibot";
import { sendWithKey } from "../../api/idempotency.ts";
import { route } from "../../api/operations.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { sentAs } from "../../cli/resource/fields.ts";
import { resource } from "../../cli/resource/verbs.ts";
import type { WriteSpec } from "../../cli/resource/writes.ts";
import { CRON_FLAGS } from "../../cli/steps/cron-flags.ts";
import { Exit, failedWith } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { unwrap } from "../../http/response.ts";
import type { Row } from "../../http/rows.ts";
import { nextRuns, runTimes } from "../../input/cron.ts";
import { asRecord, toJsonText } from "../../input/json.ts";
import { nameAndId, textOf } from "../../terminal/view.ts";

export const schedules = resource({
  noun: "schedule",
  routes: "schedules",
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

/** All its options, with the logins' secrets left out. */
export async function templateOf(api: Api, id: string): Promise<Row> {
  return unwrap(await api.get(route("schedules.template", id), v.looseObject({})), "template");
}

/** The names of a template's own logins and headers, which belong to no domain. */
export const loginsIn = (template: Row | undefined): string[] =>
  [template?.credentials ?? [], template?.headers ?? []]
    .flat()
    .map(asRecord)
    .map(({ username, name }) => textOf(username ?? name));

export const loginStays = (name: string): string =>
  `The login or header ${name} stays, and will be sent to the new domains.`;

const Created = v.union([v.looseObject({ schedule_id: v.string() }), v.looseObject({ id: v.string() })]);

export async function createSchedule(
  api: Api,
  body: Row,
  key: string,
): Promise<{ id: string; answer: Row; isReplay: boolean }> {
  const sent = await sendWithKey(api, { ...route("schedules.create"), body }, key, Created);
  return { ...sent, id: String(sent.answer.schedule_id ?? sent.answer.id) };
}

/** Equal for schedules, and requests for one, that test the same. */
export const targetsOf = (schedule: Row): string =>
  toJsonText(
    ["domain_ids", "repository_ids", "internal_targets"].map((field) =>
      [schedule[field] ?? []].flat().sort(),
    ),
  );

/** Whether a request would make a schedule that tests the same as this one, at the same times. */
export function runsAlike(api: Api, schedule: Row, body: Row): boolean {
  const now = api.options.clock.now();
  const times = targetsOf(schedule) === targetsOf(body) && runTimes(now, schedule.cron, schedule.timezone);
  return !!times && times === runTimes(now, body.cron_expression, body.timezone);
}

/** For `.catch()` on their list: a plan without schedules has none. */
export function noneWithoutPlan(error: unknown): never[] {
  if (!failedWith(error, Exit.denied) || error.details.requiredScope) throw error;
  return [];
}

/** For the removal of a record that schedules name in `field`. The platform does not say that it stops them. */
export function withItsSchedules(field: string): Partial<WriteSpec> {
  return {
    alsoNeeds: ["schedules.list"],
    async before({ context, api, ids, command }) {
      const all = await schedules.all(api).catch(noneWithoutPlan);
      for (const { id, name, isPaused } of all.filter((one) => [one[field]].flat().includes(ids.at(-1)))) {
        const state = isPaused
          ? "is paused"
          : `may go on spending credits. To stop it: ${command("schedules", "pause", id)}`;
        context.say.line(`The schedule ${nameAndId(name, id)} uses it, and ${state}`);
      }
    },
  };
}
