import { deleteWebhook, updateWebhook, type Webhook } from "../../../api/webhooks.ts";
import type { Handover } from "../../../cli/steps/secret-place.ts";
import { explainPlanLimit } from "../../../domain/assets/flags/business-unit.ts";
import { type CliError, Exit, failedWith, ignoringGone, toCliError } from "../../../errors.ts";
import { type BatchOptions, outcomeOfFailure, runBatch, stopsBatch } from "../../../http/batch.ts";
import { forgetSecret } from "../secret/kept-secret.ts";
import { create, verifyCreates } from "./creating.ts";
import type { Job, Survey } from "./job.ts";
import type { Step } from "./plan.ts";
import type { Row } from "./views.ts";

/** After this many creates in a row have failed, the next would too, and each may cost a secret. */
const PATIENCE = 3;

export interface Applied {
  rows: Row[];
  lost: string[];
  /** What kept some changes from being tried, or verified. */
  stop?: CliError;
}

type Existing = Row & { step: { webhook: Webhook } };

/** The webhook was made, and only the user can put the rest right. */
export const needsUser = ({ code }: CliError): boolean =>
  code === "secret_not_delivered" || code === "url_respelled";

/** Updates, then creates, and only if all is well then deletes: a webhook's successor must work before it goes. */
export async function applyChanges(
  job: Job,
  survey: Survey,
  handover: Handover | undefined,
): Promise<Applied> {
  const { context, session } = job;
  const { concurrency } = context.settings;
  const applied: Applied = { rows: survey.rows, lost: survey.lost };
  const existing = (action: Step["action"]): Existing[] =>
    survey.rows.filter((row): row is Existing => row.step.action === action && !!row.step.webhook);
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
      Object.assign(row, { setback: outcomeOfFailure(error, started), error: started ? error : undefined });
      if (stopsBatch(error)) applied.stop ??= error;
    }
  };

  await each("Updating", existing("update"), { concurrency }, ({ step: { webhook, fields } }) =>
    updateWebhook(session.api, webhook.id, fields, webhook).catch(
      explainPlanLimit(fields.business_unit, "business_unit"),
    ),
  );

  const missing = survey.rows.filter(({ step }) => step.action === "create");
  if (handover) {
    let failures = 0;
    const stopsAt = (error: CliError): boolean =>
      needsUser(error) || error.code.startsWith("state_") || failures >= PATIENCE;
    await each("Creating", missing, { concurrency: 1, stopsAt }, async (row) => {
      try {
        await create(job, row, survey.live, handover);
        failures = 0;
      } catch (error) {
        // A refusal is about that one entry.
        if (!failedWith(error, Exit.usage, Exit.denied)) failures++;
        throw error;
      }
    });
  } else skip(missing);
  if (!applied.stop && missing.some(({ setback = "done" }) => setback === "done" || setback === "unknown")) {
    try {
      applied.lost = await verifyCreates(job, survey.rows);
    } catch (thrown) {
      const error = toCliError(thrown);
      // Exit 2 would say that nothing was changed.
      applied.stop = error.exit === Exit.usage ? error.with({ exit: Exit.failure }) : error;
    }
  }

  if (survey.rows.some(({ setback }) => setback)) skip(existing("delete"));
  else {
    await each("Deleting", existing("delete"), { concurrency }, async ({ step: { webhook } }) => {
      await deleteWebhook(session.api, webhook.id).catch(ignoringGone);
      await forgetSecret(context, session, webhook.id);
    });
  }
  return applied;
}

function skip(rows: Row[]): void {
  for (const row of rows) row.setback = "skipped";
}
