import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { type Handover, keepWords, planHandover } from "../../cli/steps/secret-place.ts";
import { CHECKS_UNIT, NEW_UNIT } from "../../domain/assets/flags/business-unit.ts";
import {
  KEEP_EACH_FLAGS,
  MAKING_WEBHOOKS,
  requirePlaceForEach,
} from "../../domain/webhooks/steps/issuing.ts";
import { CliError, Exit, usageError } from "../../errors.ts";
import { toJsonText } from "../../input/json.ts";
import { plural } from "../../terminal/words.ts";
import { applyChanges, throwIfUnfinished } from "./apply/changing.ts";
import { type Comparison, checkSecrets, Job, noteUnlisted } from "./apply/job.ts";
import { isChange, showPlan, showRows } from "./apply/views.ts";

export default defineCommand({
  summary: "Create and update webhooks to match a YAML or JSON file",
  about:
    "The file is YAML or JSON, as `webhooks export` writes it. An entry is matched to a webhook by its URL, and a key that it " +
    "leaves out is left alone. This shows the plan, asks, and changes only what differs, so it is safe to run " +
    "again. New webhooks need --secret-dir or --secret-cmd.",
  effect: "destroy",
  operations: ["webhooks.list", "webhooks.create", "webhooks.get", "webhooks.update"],
  input: {
    file: flag.required(
      flag.argument(
        flag.file("The file of webhooks; - is stdin", {
          ...CHECKS_UNIT,
          scopes: CHECKS_UNIT.scopes.map((one) => ({
            ...one,
            when: "to give a webhook a business unit",
            isSpare: true,
          })),
        }),
      ),
    ),
    newUnit: { ...NEW_UNIT, needs: undefined },
    prune: flag.toggle("Also delete the webhooks that the file does not have, once all else has worked", {
      operations: ["webhooks.delete"],
    }),
    dryRun: flag.dryRun,
    check: flag.toggle("Change nothing, and exit 3 if anything would change", {
      changesNothing: true,
      conflicts: ["dryRun"],
      isGate: true,
    }),
    yes: flag.yes,
    ...KEEP_EACH_FLAGS,
  },
  examples: [
    "pentestctl webhooks apply webhooks.yaml --dry-run",
    "pentestctl webhooks apply webhooks.yaml --secret-dir secrets --yes",
    `pentestctl webhooks apply webhooks.yaml --prune --secret-cmd 'gh secret set "HOOK_$PENTESTCTL_WEBHOOK_ID"' --yes`,
  ],

  async run(context, { dryRun, yes, ...input }) {
    const name = input.file === "-" ? "stdin" : input.file;
    const { FILE_LIMIT, readWebhookFile } = await import("./apply/read-file.ts");
    const file = readWebhookFile(name, await context.read(input.file, FILE_LIMIT));
    if (input.prune && file.entries.length === 0) {
      throw usageError(
        `${name} has no entries, so --prune would delete every webhook`,
        "if that is meant, use `pentestctl webhooks delete`",
      );
    }
    const isDry = dryRun || input.check;
    context.ask.requireConsent(yes || isDry, "applying a file of webhooks");
    const hasPlace = !isDry && keepWords(input).length > 0;
    const handover = hasPlace ? await planHandover(context, input, { replace: false }) : undefined;
    const job = new Job(context, await connect(context), input, file);
    return isDry ? preview(job) : apply(job, { yes, handover });
  },
});

async function preview(job: Job): Promise<void> {
  const { context } = job;
  const { check } = job.input;
  const comparison = await job.compareNow();
  await checkSecrets(job, comparison, { isDry: true });
  noteUnlisted(job, comparison);
  await showRows(context, comparison.rows, { isDone: false });
  const changes = comparison.rows.filter(isChange).length;
  const lost = comparison.lost.length > 0 ? job.secretsLost(comparison.lost) : undefined;
  if (lost && check && changes === 0) throw lost.with({ exit: Exit.checkFailed });
  if (lost) context.say.warn(lost.message, lost.details.fix);
  if (!check || changes === 0) return;
  const message = `the platform differs from the file in ${plural(changes, "webhook")}`;
  throw new CliError(Exit.checkFailed, "drift", message, {
    fix: `apply the file${job.input.prune ? " with --prune" : ""}, or save the platform's state in a new file with \`pentestctl webhooks export\``,
  });
}

async function apply(job: Job, { yes, handover }: { yes: boolean; handover?: Handover }): Promise<void> {
  const { context, session, input } = job;
  await session.lock(MAKING_WEBHOOKS);
  const comparison = await job.compare();
  const changes = comparison.rows.filter(isChange);
  const urls = changes.flatMap(({ step }) => (step.action === "create" ? step.url : []));
  if (urls.length > 0)
    await requirePlaceForEach(context, input, `this creates ${plural(urls.length, "webhook")}`, urls);
  await checkSecrets(job, comparison, { isDry: false });
  noteUnlisted(job, comparison);
  if (changes.length > 0) session.announce();
  if (changes.length > 0 && !yes) await askFirst(job, comparison, changes.length);

  context.holdInterrupts("Finishing what is under way, so that no secret is lost.");
  const applied = await applyChanges(job, comparison, handover);
  await showRows(context, applied.rows, { isDone: true });
  const made = applied.rows.filter(({ step, problem }) => step.action === "create" && !problem).length;
  const place = input.secretDir
    ? `Saved ${plural(made, "secret")} in the folder ${input.secretDir}, as ID.secret`
    : `Gave ${plural(made, "secret")} to --secret-cmd`;
  if (made > 0) context.say.done(place);
  throwIfUnfinished(job, applied);
}

/** A person may take long to answer, and agrees to the plan that was shown. */
async function askFirst(job: Job, comparison: Comparison, changes: number): Promise<void> {
  await showPlan(job.context, comparison.rows);
  await job.context.ask.consent(false, `Make ${plural(changes, "change")}?`);
  const summaryOf = ({ rows }: Comparison): string =>
    toJsonText(rows.map(({ step, id }) => [step.action, step.fields, id]));
  if (summaryOf(await job.compareNow()) === summaryOf(comparison)) return;
  throw new CliError(Exit.temporary, "plan_outdated", "the webhooks changed meanwhile, so nothing was done", {
    fix: "run it again",
  });
}
