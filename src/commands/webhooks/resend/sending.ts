import type { Delivery } from "../../../api/webhooks.ts";
import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import { type CliError, Exit, failedWith, reasonOf, unknownOutcome } from "../../../errors.ts";
import { runBatch } from "../../../http/batch.ts";
import { groupBy } from "../../../input/grouping.ts";
import type { Receipt } from "./receipts.ts";
import type { Target } from "./targets.ts";

/** A delivery, and what this run did about it. One without `copy` or `error` was under way already. */
export interface Attempt {
  target: Target;
  row: Delivery;
  /** Set if it was resent. The platform may not tell the id of the new delivery. */
  copy?: { id?: string };
  error?: CliError;
  /** False if the run stopped before it got to this one. */
  started: boolean;
  /** Set by `--wait`. */
  receipt?: Receipt;
}

/** The fix for deliveries that may or may not have been resent. */
export function sendByName({ command }: Session, unsure: { target: Target; row: Delivery }[]): string {
  const ways = [...groupBy(unsure, ({ target }) => target.id)].map(([id, some]) => {
    const resend = command("webhooks", "resend", id, ...some.map(({ row }) => row.id));
    return `if \`${command("webhooks", "deliveries", id)}\` shows no new delivery for it, send it by name: ${resend}`;
  });
  return ways.join("; ");
}

/** Resends what is due, one at a time, so that events arrive in their order. Hold every target's lock. */
export async function resendAll(context: Context, session: Session, targets: Target[]): Promise<Attempt[]> {
  const { progress, say } = context;
  const attempts = targets.flatMap((target) =>
    target.backlog.unconfirmed.map((row): Attempt => {
      const message = `an earlier run began to resend ${row.id}, and whether that arrived is unknown`;
      return { target, row, error: unknownOutcome(message), started: true };
    }),
  );
  const due = targets.flatMap((target) => target.backlog.due.map((row) => ({ target, row })));
  const items = await progress.counting("Resending", (onProgress) =>
    runBatch(due, { concurrency: 1, onProgress }, ({ target, row }) => target.history.resend(row.id)),
  );
  for (const { history } of targets) {
    await history
      .save()
      .catch((error: unknown) =>
        say.warn(`${reasonOf(error)}; the resends are still recorded in the journal in that folder`),
      );
  }

  for (const { input, value, error, started } of items) {
    attempts.push({ ...input, error, started, copy: error ? undefined : { id: value } });
  }
  const unknown = attempts.filter(({ error }) => failedWith(error, Exit.unknownOutcome));
  const fix = sendByName(session, unknown);
  for (const attempt of unknown) attempt.error = attempt.error?.with({ fix });
  return attempts;
}
