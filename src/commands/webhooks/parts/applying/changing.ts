import { createWebhook, deleteWebhook, updateWebhook, type Webhook } from "../../../../api/webhooks.ts";
import { secureSecret } from "../../../../cli/steps/new-secret.ts";
import type { Handover } from "../../../../cli/steps/secret-place.ts";
import { CliError, Exit, isGone, toCliError } from "../../../../errors.ts";
import type { Step } from "../../../../features/webhooks/file/plan.ts";
import { createOf } from "../../../../features/webhooks/lost-secrets.ts";
import { outcomeOfFailure, runBatch, stopsBatch } from "../../../../http/batch.ts";
import { normalUrl } from "../../../../input/url.ts";
import { explainPlanLimit } from "../../../assets/parts/business-unit.ts";
import { secretRequest } from "../issuing.ts";
import { forgetSecret } from "../kept-secret.ts";
import type { Job, Survey } from "./job.ts";
import type { Row } from "./views.ts";

/** After this many creates in a row have failed, the next would too, and each may cost a secret. */
const PATIENCE = 3;

/** After these, no further secret is asked for. */
const STOPS_CREATING = /^(secret_not_delivered|state_\w+|url_respelled)$/;

export interface Applied {
  rows: Row[];
  lost: string[];
  /** What kept some changes from being tried. */
  stop?: CliError;
}

/** Updates, then creates, and only if all is well then deletes: a webhook's successor must work before it goes. */
export async function applyChanges(
  job: Job,
  survey: Survey,
  handover: Handover | undefined,
): Promise<Applied> {
  const { context, session } = job;
  const { concurrency } = context.settings;
  const { rows } = survey;
  let stop: CliError | undefined;
  const each = async (
    action: Step["action"],
    label: string,
    work: (row: Row) => Promise<unknown>,
    stopsAt?: (error: CliError) => boolean,
  ): Promise<void> => {
    const some = rows.filter(({ step }) => step.action === action);
    if (stop) return skip(some);
    const items = await context.progress.counting(label, (onProgress) =>
      runBatch(some, { concurrency: stopsAt ? 1 : concurrency, onProgress, stopsAt }, work),
    );
    for (const { input: row, error, started } of items) {
      if (!error) continue;
      Object.assign(row, { setback: outcomeOfFailure(error, started), error: started ? error : undefined });
      if (stopsBatch(error)) stop ??= error;
    }
  };

  await each("update", "Updating", async ({ step: { webhook, fields } }) => {
    if (webhook)
      await updateWebhook(session.api, webhook.id, fields, webhook).catch(explainUnit(fields.business_unit));
  });
  let failures = 0;
  await each(
    "create",
    "Creating",
    async (row) => {
      if (handover) await create(job, row, survey.live, handover);
      failures = 0;
    },
    ({ code, exit }) =>
      STOPS_CREATING.test(code) || (exit !== Exit.usage && exit !== Exit.denied && ++failures === PATIENCE),
  );

  const isUnsure = rows.some(({ step, setback }) => step.action === "create" && setback === "unknown");
  const { lost, stop: unverified }: Omit<Applied, "rows"> =
    isUnsure && !stop ? await findOut(job, survey) : { lost: survey.lost };
  stop ??= unverified;
  const isAllWell = !stop && rows.every(({ setback }) => !setback);
  if (!isAllWell) {
    skip(rows.filter(({ step }) => step.action === "delete"));
    return { rows, lost, stop };
  }
  await each("delete", "Deleting", async ({ id = "" }) => {
    await deleteWebhook(session.api, id).catch((error: unknown) => {
      if (!isGone(error)) throw error;
    });
    await forgetSecret(context, session, id);
  });
  return { rows, lost, stop };
}

function skip(rows: Row[]): void {
  for (const row of rows) row.setback = "skipped";
}

const explainUnit = (unit: string | null | undefined): ((error: unknown) => never) =>
  explainPlanLimit(unit ?? undefined, "business_unit");

async function create(
  { context, session, ledger }: Job,
  row: Row,
  live: Webhook[],
  handover: Handover,
): Promise<void> {
  const { url, fields } = row.step;
  const { record } = await ledger.during(createOf(fields, live, session.api), () =>
    secureSecret(context, handover, {
      ...secretRequest(context, session, { heading: "Created webhook", url }),
      async send() {
        const issued = await createWebhook(session.api, fields).catch(explainUnit(fields.business_unit));
        if (typeof issued.record.id === "string") row.id = issued.record.id;
        return issued;
      },
      onLostAnswer: async (error) => error,
    }),
  );
  if (typeof record.url !== "string" || normalUrl(record.url) === normalUrl(url)) return;
  const message = `${row.id} was created, but the platform spells its URL ${record.url}`;
  throw new CliError(Exit.failure, "url_respelled", message, {
    fix: "write it so in the file, or the next run will not know it",
  });
}

/** Tells of each create without an answer whether it landed. */
async function findOut(job: Job, before: Survey): Promise<Omit<Applied, "rows">> {
  try {
    const { rows, lost } = await job.survey();
    // Both have the file's entries first, in their order.
    for (const [at, row] of before.rows.entries()) {
      if (row.step.action !== "create" || row.setback !== "unknown") continue;
      const { id, setback } = rows[at] ?? {};
      if (id) Object.assign(row, { id, setback: setback ?? "unknown" });
      else Object.assign(row, { setback: "failed", error: row.error?.with(NOT_MADE) });
    }
    return { lost };
  } catch (error) {
    return { lost: before.lost, stop: toCliError(error) };
  }
}

const NOT_MADE = {
  exit: Exit.temporary,
  code: "not_created",
  message: "its request got no proper answer, and no webhook has come of it",
};
