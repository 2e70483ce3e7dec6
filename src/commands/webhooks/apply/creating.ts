import { createWebhook, type Webhook } from "../../../api/webhooks.ts";
import { secureSecret } from "../../../cli/steps/new-secret.ts";
import type { Handover } from "../../../cli/steps/secret-place.ts";
import { explainPlanLimit } from "../../../domain/assets/flags/business-unit.ts";
import { createOf } from "../../../domain/webhooks/pending.ts";
import { secretRequest } from "../../../domain/webhooks/steps/issuing.ts";
import { CliError, Exit } from "../../../errors.ts";
import { union } from "../../../input/sets.ts";
import { normalUrl } from "../../../input/url.ts";
import { type Job, respelled } from "./job.ts";
import type { Row } from "./views.ts";

/** Creates a row's webhook, and hands its secret over. `live` is what existed before. */
export async function create(job: Job, row: Row, live: Webhook[], handover: Handover): Promise<void> {
  const { context, session, ledger } = job;
  const { url, fields } = row.step;
  const request = secretRequest(context, session, { heading: "Created webhook", url });
  const { record } = await ledger.during(createOf(fields, live, session.api), () =>
    secureSecret(context, handover, {
      ...request,
      async send() {
        const issued = await createWebhook(session.api, fields).catch(
          explainPlanLimit(fields.business_unit, "business_unit"),
        );
        if (typeof issued.record.id === "string") row.id = issued.record.id;
        return issued;
      },
      variables(made) {
        // A command that stores by id would put each secret over the last.
        if (!row.id) throw new Error("the answer has no id to tell whose it is");
        return request.variables?.(made) ?? {};
      },
      onLostAnswer: async (error) => error,
    }),
  );
  if (row.id) await requireSpelling(job, { ...record, id: row.id }, url);
}

async function requireSpelling({ ledger }: Job, made: Webhook, url: string): Promise<void> {
  if (typeof made.url !== "string" || normalUrl(made.url) === normalUrl(url)) return;
  await ledger.noteRespelled(made.id, url);
  throw respelled(made);
}

/** Compares the creates with the platform's list, and corrects their rows. Resolves with the secrets that are lost. */
export async function verifyCreates(job: Job, rows: Row[]): Promise<string[]> {
  const { rows: after, live, lost } = await job.compare();
  // Both have the file's entries first, in their order.
  for (const [at, row] of rows.entries()) {
    const now = after[at];
    if (row.step.action !== "create" || !now) continue;
    if (row.problem === "unknown")
      Object.assign(row, now.id ? madeWithLostSecret(row, now.id) : notMade(row));
    const made = !row.problem && live.find(({ id }) => id === row.id);
    if (!made) continue;
    await requireSpelling(job, made, row.step.url).catch((error: unknown) =>
      Object.assign(row, { problem: "failed", error }),
    );
    // The platform may spell out `*`, so events are not compared.
    const [ignored] = Object.keys(now.step.action === "update" ? now.step.fields : {}).filter(
      (name) => name !== "events",
    );
    const message = `${made.id} was created, but not with the ${ignored} that the file gives`;
    if (ignored)
      Object.assign(row, { problem: "failed", error: new CliError(Exit.failure, "not_applied", message) });
  }
  return union(
    lost,
    rows.flatMap(({ id, step, problem }) =>
      id && step.action === "create" && problem === "secret_lost" ? id : [],
    ),
  );
}

function madeWithLostSecret({ error }: Row, id: string): Partial<Row> {
  // Where an answer came, the error says where that is saved.
  const message = error?.details.unreadAnswer
    ? error.message
    : "it was created, but the answer with its secret was lost";
  return { id, problem: "secret_lost", error: error?.with({ message }) };
}

function notMade({ error }: Row): Partial<Row> {
  const message = "its request got no proper answer, and no webhook has come of it";
  return { problem: "failed", error: error?.with({ exit: Exit.temporary, code: "not_created", message }) };
}
