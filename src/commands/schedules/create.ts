import * as v from "valibot";
import { sendWithKey } from "../../api/idempotency.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { joinFields, readFields } from "../../cli/resource/fields.ts";
import { connect } from "../../cli/session.ts";
import { showAnswer } from "../../cli/steps/answer.ts";
import { explainKeyed, idempotencyKeyFlag, keyFrom } from "../../cli/steps/idempotency.ts";
import { assets } from "../../domain/assets/catalog.ts";
import { CliError, Exit, unlessStopped } from "../../errors.ts";
import { readBefore } from "../../http/read-back.ts";
import { nameAndId, textOf } from "../../terminal/view.ts";
import { scanFlags, scanRequest } from "../scans/parts/options.ts";
import { schedules, TIMING_FLAGS, tellNextRuns } from "./parts/resource.ts";

const Created = v.union([v.looseObject({ schedule_id: v.string() }), v.looseObject({ id: v.string() })]);

const TIMING = {
  ...TIMING_FLAGS,
  cron: flag.asked(TIMING_FLAGS.cron),
  timezone: flag.asked(TIMING_FLAGS.timezone),
};

export default defineCommand({
  summary: "Schedule a pentest, which spends credits at each run",
  about:
    "Shows the next three runs, and asks for confirmation. A retry with the same --idempotency-key within 24 hours creates no second schedule.",
  effect: "spend",
  scopes: ["schedules:write"],
  requires: ["pro"],
  operations: ["POST /schedules", "GET /schedules", ...assets.operations],
  input: {
    ...TIMING,
    runNow: flag.toggle("Also start its first pentest now"),
    idempotencyKey: idempotencyKeyFlag("schedule"),
    yes: flag.yes,
    ...scanFlags(),
  },
  examples: [
    "pentestctl schedules create --name 'Weekly admin pentest' --cron '0 2 * * 1' --timezone Europe/Berlin --domain admin.acme.example --yes",
  ],

  async run(context, input) {
    const { ask, say } = context;
    ask.requireConsent(input.yes, "a schedule spends credits, so it");
    const { api, announce, command } = await connect(context);
    const timing = await readFields(context, api, TIMING);
    const body = joinFields(await scanRequest(context, api, input), {
      ...timing,
      also_run_now: input.runNow || undefined,
    });
    const before = await readBefore(api, (reader) => schedules.all(reader));
    const key = keyFrom(input.idempotencyKey);

    // With a key, a schedule of this name may be the one that the key stands for.
    if (!key.isGiven) schedules.refuseTwinIn(before, { command, ids: [], values: timing });
    announce();
    tellNextRuns(context, String(timing.cron_expression), String(timing.timezone));
    await ask.consent(
      input.yes,
      `Create the schedule${body.also_run_now ? ", and run it now" : ""}? Each run spends credits.`,
    );
    context.holdInterrupts();
    const { answer, isReplay } = await sendWithKey(
      api,
      { method: "POST", path: "/schedules", body },
      key.value,
      Created,
    ).catch(explainKeyed(key, "schedule", command("schedules", "list")));

    const id = String(answer.schedule_id ?? answer.id);
    const name = nameAndId(answer.name, id);
    const replayed = isReplay || before?.some((one) => one.id === id) || undefined;
    say.done(
      replayed
        ? `This key was used before, so nothing was created. The schedule is ${name}.`
        : `Created the schedule ${name}`,
    );
    const twin = before?.find((one) => one.id !== id && !!timing.name && one.name === timing.name);
    if (twin) say.warn(`the schedule ${twin.id} has this name too, and both will run`);
    if (answer.scan_id)
      say.line(`To wait for its first pentest: ${command("scans", "wait", String(answer.scan_id))}`);
    // The answer has little more than the id.
    const made = context.out.isJson
      ? undefined
      : await schedules.find(api.quietly, [id]).catch(unlessStopped);
    if (made) await schedules.show(context, api, made);
    else await showAnswer(context, { id, ...answer, replayed }, { title: "The new schedule" });
    if (!answer.scan_error) return;
    const message = `the schedule ${id} exists, but its first pentest did not start: ${textOf(answer.scan_error)}`;
    throw new CliError(Exit.failure, "scan_not_started", message, { fix: command("schedules", "run", id) });
  },
});
