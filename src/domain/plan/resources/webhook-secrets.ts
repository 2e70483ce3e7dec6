import { basename } from "node:path";
import type { Webhook } from "../../../api/webhooks.ts";
import { keepWords } from "../../../cli/steps/secret-place.ts";
import { CliError, Exit } from "../../../errors.ts";
import { secretPath } from "../../../secrets/destination.ts";
import { savedSecret } from "../../../secrets/prefix.ts";
import { recoveryFiles } from "../../../secrets/recovery.ts";
import { firstOf, plural } from "../../../terminal/words.ts";
import { requirePlaceForEach, rotateCommand } from "../../webhooks/steps/issuing.ts";
import { SecretLedger } from "../../webhooks/steps/ledger.ts";
import type { Job } from "../steps/job.ts";
import { isNew, type Secrets, type Step } from "./kind.ts";

// What `apply` does so that no webhook is left with a secret that nobody has.

export const ledgerOf = ({ context, api }: Job): SecretLedger => new SecretLedger(context, api, "required");

/** What `--secret-dir` holds for a webhook. */
const savedSecretOf = (
  { input: { secretDir } }: Job,
  { id, secret_prefix }: Webhook,
): ReturnType<typeof savedSecret> =>
  secretDir ? savedSecret(secretPath(secretDir, id), secret_prefix) : undefined;

export const WEBHOOK_SECRETS: Secrets = {
  settledList(job) {
    const entries = [...job.file.sections].flatMap(([, some]) => some);
    return ledgerOf(job).listAfterPendingCreates(
      entries.flatMap(({ values }) => (values.url ? String(values.url) : [])),
    );
  },

  lostAmong(job, webhooks) {
    const lost = ledgerOf(job).lostAmong(webhooks);
    return new Set(lost.filter((one) => savedSecretOf(job, one) !== "current").map(({ id }) => id));
  },

  respelled: (job) => ledgerOf(job).respelled(),

  loss({ session, input }, ids, more) {
    const [secrets, its] = ids.length > 1 ? ["secrets", "their"] : ["secret", "its"];
    const message = `the answer with the ${secrets} of ${firstOf(ids, 5)} was lost, so no receiver can verify ${its} deliveries${more}`;
    // Without a place, the new secret would go to the screen, or into a log.
    const place = keepWords(input).length > 0 ? input : { secretDir: "secrets" };
    return new CliError(Exit.unknownOutcome, "secret_lost", message, {
      fix: rotateCommand(session, ids, place),
    });
  },
};

/** Fails if a new secret has no place, or if a webhook would be pruned while a secret still waits in a recovery file. */
export async function prepareSecrets(job: Job, steps: Step[]): Promise<void> {
  const { context, session, input, isDry } = job;
  const { say, settings } = context;
  const urls = steps.filter(isNew).map(({ name }) => name);
  if (isDry && keepWords(input).length === 0)
    for (const step of steps.filter(isNew))
      step.notes.push("To apply this, give --secret-dir or --secret-cmd for its secret.");
  if (urls.length > 0 && !isDry)
    await requirePlaceForEach(context, input, `this creates ${plural(urls.length, "webhook")}`, urls);

  const kept = steps.flatMap(({ entry, record, problem }) => (entry && record && !problem ? record : []));
  for (const path of await recoveryFiles(settings.configFolder)) {
    const owner = kept.find(({ id }) => basename(path).startsWith(`recovered-webhook-${id}-`));
    if (!owner) continue;
    if (savedSecret(path, owner.secret_prefix) === "outdated") {
      say.warn(`${path} holds a secret of ${owner.id} that has been rotated since, so delete that file`);
      continue;
    }
    const message = `a secret of ${owner.id} that was not handed over is still in ${path}`;
    const fix = "put it where it belongs, then delete that file";
    if (!isDry && steps.some(({ action }) => action === "delete")) {
      const refusal = `${message}, so nothing was changed or pruned`;
      throw new CliError(Exit.failure, "secret_not_delivered", refusal, { fix });
    }
    say.warn(`${message}; ${fix}`);
  }
  const outdated = kept.filter((webhook) => savedSecretOf(job, webhook) === "outdated").map(({ id }) => id);
  if (outdated.length === 0) return;
  say.warn(
    `${input.secretDir} has an outdated secret for ${firstOf(outdated, 5)}; if nobody has the current one: ${rotateCommand(session, outdated, input)}`,
  );
}

export function reportSecrets({ context, input }: Job, steps: Step[]): void {
  const made = steps.filter((step) => isNew(step) && !step.problem).length;
  if (made === 0) return;
  const secrets = plural(made, "secret");
  context.say.done(
    input.secretDir
      ? `Saved ${secrets} in the folder ${input.secretDir}, as ID.secret`
      : `Gave ${secrets} to --secret-cmd`,
  );
}
