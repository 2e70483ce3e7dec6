import type { Delivery } from "../../../api/webhooks.ts";
import type { Context } from "../../../cli/context.ts";
import { outcomeOfFailure } from "../../../http/batch.ts";
import type { Column } from "../../../terminal/view.ts";
import { tally } from "../../../terminal/words.ts";
import { deliveryList, lastErrorOf } from "../log/views.ts";
import type { Attempt } from "./sending.ts";
import type { Target } from "./targets.ts";

const empty = "Nothing to resend.";

export function showDue({ out }: Context, targets: Target[], { all }: { all: boolean }): Promise<void> {
  const rows = targets.flatMap(({ backlog }) => backlog.due);
  if (!all) return out.list(rows, { ...deliveryList, empty });
  const due = targets.flatMap(({ id, backlog }) => backlog.due.map((row) => ({ ...row, webhook_id: id })));
  const webhook: Column<Delivery> = { header: "Webhook", value: (row) => row.webhook_id, kind: "id" };
  return out.list(due, {
    columns: [...deliveryList.columns, webhook],
    empty,
    summary: due.length > 0 ? [`${due.length} to resend`] : [],
  });
}

function outcomeOf({ copy, error, started }: Attempt): string {
  if (error) return outcomeOfFailure(error, started);
  return copy ? "resent" : "skipped";
}

const ID: Column<Attempt> = { header: "ID", value: ({ row }) => row.id, kind: "id" };
const OUTCOME: Column<Attempt> = { header: "Outcome", value: outcomeOf, kind: "state" };
const EVENT: Column<Attempt> = { header: "Event", value: ({ row }) => row.event_type, optional: true };
const WEBHOOK: Column<Attempt> = { header: "Webhook", value: ({ target }) => target.id, kind: "id" };
const RECEIVER: Column<Attempt> = {
  header: "Receiver",
  value: ({ receipt }) => receipt?.receiver,
  kind: "state",
};

/** `--all` and `--wait` each add columns and JSON fields. */
export function showAttempts(
  { out }: Context,
  attempts: Attempt[],
  { all, wait }: { all: boolean; wait: boolean },
): Promise<void> {
  const error: Column<Attempt> = {
    header: "Error",
    value: ({ error, receipt }) =>
      error?.message ?? (receipt?.receiver === "accepted" ? "" : lastErrorOf(receipt?.delivery)),
    optional: wait,
  };
  const counts = tally(attempts.flatMap((attempt) => attempt.receipt?.receiver ?? outcomeOf(attempt))).join(
    ", ",
  );
  const isQueued = !wait && attempts.some(({ copy }) => copy);
  const view = {
    columns: [ID, OUTCOME, EVENT, error, ...(all || wait ? [WEBHOOK, RECEIVER] : [])],
    forPeople: [ID, ...(all ? [WEBHOOK] : []), OUTCOME, RECEIVER, EVENT, error],
    summary: counts
      ? [`${counts}${isQueued ? ". That means queued: --wait shows what the receiver answers." : ""}`]
      : [],
    empty,
  };
  return out.list(attempts, view, (attempt) => ({
    delivery_id: attempt.row.id,
    outcome: outcomeOf(attempt),
    event_type: attempt.row.event_type,
    error: attempt.error,
    ...(all && { webhook_id: attempt.target.id }),
    ...(wait && {
      receiver: attempt.receipt?.receiver ?? null,
      new_delivery_id: (attempt.copy && attempt.receipt?.delivery?.id) ?? null,
      response_status: attempt.receipt?.delivery?.response_status ?? null,
    }),
  }));
}
