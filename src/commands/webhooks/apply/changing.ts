import { deleteWebhook, updateWebhook, type Webhook } from "../../../api/webhooks.ts";
import type { Handover } from "../../../cli/steps/secret-place.ts";
import { explainPlanLimit } from "../../../domain/assets/flags/business-unit.ts";
import { forgetSecret } from "../../../domain/webhooks/steps/account-copy.ts";
import { type CliError, Exit, failedWith, ignoringGone, toCliError } from "../../../errors.ts";
import { type BatchOptions, failureOf, outcomeOfFailure, runBatch, stopsBatch } from "../../../http/batch.ts";
import { plural } from "../../../terminal/words.ts";
import { create, verifyCreates } from "./creating.ts";
import type { Comparison, Job } from "./job.ts";
import type { Step } from "./plan.ts";
import { isChange, type Row } from "./views.ts";

/** After this many creates in a row have failed, the next would too, and each may cost a secret. */
const MAX_FAILURES_IN_A_ROW = 3;

interface Applied {
  rows: Row[];
  lost: string[];
  /** What kept some changes from being tried, or verified. */
  stop?: CliError;
}

type Existing = Row & { step: { webhook: Webhook } };

/** The webhook was made, and only the user can put the rest right. */
const needsUser = ({ code }: CliError): boolean =>
  code === "secret_not_delivered" || code === "url_respelled";

/** Updates, then creates, and deletes only if all else worked: a webhook's replacement must work before it goes. */
export async function applyChanges(
  job: Job,
  comparison: Comparison,
  handover: Handover | undefined,
): Promise<Applied> {
  const { context, session } = job;
  const { concurrency } = context.settings;
  const applied: Applied = { rows: comparison.rows, lost: comparison.lost };
  const existing = (action: Step["action"]): Existing[] =>
    comparison.rows.filter((row): row is Existing => row.step.action === action && !!row.step.webhook);
  const each = async <R extends Row>(
    label: string,
    rows: R[],
    options: BatchOptions,
    work: (row: R) => Promise<unknown>,
  ): Promise<void> => {
    if (applied.stop) return skip(rows);
    const items = await context.progress.counting(label, (onProgress) =>
      runBatch(rows, { ...options, onProgress }, work),
    );
    for (const { input: row, error, started } of items) {
      if (!error) continue;
      Object.assign(row, { problem: outcomeOfFailure(error, started), error: started ? error : undefined });
      if (stopsBatch(error)) applied.stop ??= error;
    }
  };

  await each("Updating", existing("update"), { concurrency }, ({ step: { webhook, fields } }) =>
    updateWebhook(session.api, webhook.id, fields, webhook).catch(
      explainPlanLimit(fields.business_unit, "business_unit"),
    ),
  );

  const missing = comparison.rows.filter(({ step }) => step.action === "create");
  if (handover) {
    let failures = 0;
    const stopsAt = (error: CliError): boolean =>
      needsUser(error) || error.code.startsWith("state_") || failures >= MAX_FAILURES_IN_A_ROW;
    await each("Creating", missing, { concurrency: 1, stopsAt }, async (row) => {
      try {
        await create(job, row, comparison.live, handover);
        failures = 0;
      } catch (error) {
        // A refusal is about that one entry.
        if (!failedWith(error, Exit.usage, Exit.denied)) failures++;
        throw error;
      }
    });
  } else skip(missing);
  if (!applied.stop && missing.some(({ problem = "done" }) => problem === "done" || problem === "unknown")) {
    try {
      applied.lost = await verifyCreates(job, comparison.rows);
    } catch (thrown) {
      const error = toCliError(thrown);
      // Exit 2 would say that nothing was changed.
      applied.stop = error.exit === Exit.usage ? error.with({ exit: Exit.failure }) : error;
    }
  }

  if (comparison.rows.some(({ problem }) => problem)) skip(existing("delete"));
  else {
    await each("Deleting", existing("delete"), { concurrency }, async ({ step: { webhook } }) => {
      await deleteWebhook(session.api, webhook.id).catch(ignoringGone);
      await forgetSecret(context, session, webhook.id);
    });
  }
  return applied;
}

function skip(rows: Row[]): void {
  for (const row of rows) row.problem = "skipped";
}

/** A run ends with one error, so this throws the one that most needs the user. */
export function throwIfUnfinished(job: Job, { rows, lost, stop }: Applied): void {
  const changes = rows.filter(isChange);
  const errors = changes.flatMap(({ error }) => error ?? []);
  const left = changes.filter(({ problem }) => problem && problem !== "secret_lost").length;
  const rest = left > 0 ? `. ${plural(left, "change")} must wait for the next \`webhooks apply\`` : "";
  const urgent = errors.find(needsUser);
  if (lost.length > 0) {
    const loss = job.secretsLost(lost, urgent ? "" : rest);
    if (!urgent) throw loss;
    job.context.say.warn(loss.message, loss.details.fix);
  }
  if (urgent)
    throw urgent.with({ message: urgent.message + (left > 1 ? ". Later changes were not made" : "") });

  const failure = failureOf(changes, "changes") ?? stop;
  if (!failure) return;
  const isRetryable = [...errors, stop].every(
    (error) => !error || failedWith(error, Exit.temporary, Exit.unknownOutcome, Exit.interrupted),
  );
  if (isRetryable || (failure.exit === Exit.unknownOutcome && !failure.details.fix))
    throw failure.with({ fix: job.applyCommand });
  // A run in which only some failed has no reason of its own to show.
  const [first] = errors.filter((error) => !stopsBatch(error));
  throw failure.code === "partial_failure" && first
    ? failure.with({ message: `${failure.message}; the first: ${first.message}`, fix: first.details.fix })
    : failure;
}
