import type { Delivery } from "../../../api/webhooks.ts";
import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import { type CliError, Exit, failedWith, reasonOf, unknownOutcome } from "../../../errors.ts";
import { runBatch } from "../../../http/batch.ts";
import { groupBy } from "../../../input/grouping.ts";
import type { Lane } from "./lanes.ts";
import type { Awaited } from "./receipts.ts";

/** A delivery, and what this run did about it. One without `copy` or `error` was under way already. */
export interface Attempt extends Awaited {
  lane: Lane;
  error?: CliError;
  /** False if the run had stopped before its turn. */
  started: boolean;
}

/** How to settle deliveries of which nobody knows whether they were resent. */
export function sendByName({ command }: Session, unsure: { lane: Lane; row: Delivery }[]): string {
  const ways = [...groupBy(unsure, ({ lane }) => lane.id)].map(([id, some]) => {
    const resend = command("webhooks", "resend", id, ...some.map(({ row }) => row.id));
    return `if \`${command("webhooks", "deliveries", id)}\` shows no new delivery for it, send it by name: ${resend}`;
  });
  return ways.join("; ");
}

/** Resends what is due, one at a time, so that events arrive in their order. Call it in the turn of every lane. */
export async function resendAll(context: Context, session: Session, lanes: Lane[]): Promise<Attempt[]> {
  const { progress, say } = context;
  const unsure = lanes.flatMap((lane) =>
    lane.backlog.unconfirmed.map(
      (row): Attempt => ({ lane, row, error: neverConfirmed(row), started: true }),
    ),
  );
  const due = lanes.flatMap((lane) => lane.backlog.due.map((row) => ({ lane, row })));
  const items = await progress.counting("Resending", (onProgress) =>
    runBatch(due, { concurrency: 1, onProgress }, ({ lane, row }) => lane.ledger.resend(row.id)),
  );
  for (const { ledger } of lanes) {
    await ledger
      .save()
      .catch((error: unknown) => say.warn(`${reasonOf(error)}; the resends stay noted beside it`));
  }

  const sent = items.map(
    ({ input, value, error, started }): Attempt => ({
      ...input,
      error,
      started,
      copy: error ? undefined : { id: value },
    }),
  );
  const attempts = [...unsure, ...sent];
  const unknown = attempts.filter(({ error }) => failedWith(error, Exit.unknownOutcome));
  const fix = sendByName(session, unknown);
  for (const attempt of unknown) attempt.error = attempt.error?.with({ fix });
  return attempts;
}

function neverConfirmed({ id }: Delivery): CliError {
  const message = `an earlier run began to resend ${id}, and whether that arrived is unknown`;
  return unknownOutcome(message);
}
