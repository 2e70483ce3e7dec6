import type { Context } from "../../../cli/context.ts";
import { outcomeOfFailure } from "../../../http/batch.ts";
import type { Column } from "../../../terminal/view.ts";
import { tally } from "../../../terminal/words.ts";
import { deliveryList } from "../log/views.ts";
import type { Lane } from "./lanes.ts";
import type { Attempt } from "./sending.ts";
import { complaintOf, receiptOf } from "./waiting.ts";

const empty = "Nothing to resend.";

export function showDue({ out }: Context, lanes: Lane[], { all }: { all: boolean }): Promise<void> {
  if (!all)
    return out.list(
      lanes.flatMap(({ backlog }) => backlog.due),
      { ...deliveryList, empty },
    );
  const due = lanes.flatMap(({ id, backlog }) => backlog.due.map((row) => ({ ...row, webhook_id: id })));
  const webhook: Column<(typeof due)[number]> = {
    header: "Webhook",
    value: (row) => row.webhook_id,
    kind: "id",
  };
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
const WEBHOOK: Column<Attempt> = { header: "Webhook", value: ({ lane }) => lane.id, kind: "id" };

/** `all` and `wait` add their own fields, and without them the shape is the released one. */
export function showAttempts(
  { out }: Context,
  attempts: Attempt[],
  { all, wait }: { all: boolean; wait: boolean },
): Promise<void> {
  const verdictOf = (attempt: Attempt): string | undefined =>
    wait ? receiptOf(attempt)?.receiver : undefined;
  const receiver: Column<Attempt> = { header: "Receiver", value: verdictOf, kind: "state" };
  const error: Column<Attempt> = {
    header: "Error",
    value: (attempt) => attempt.error?.message ?? complaintOf(attempt),
    optional: wait,
  };
  const counts = tally(attempts.flatMap((attempt) => verdictOf(attempt) ?? outcomeOf(attempt))).join(", ");
  const isQueued = !wait && attempts.some(({ copy }) => copy);
  const view = {
    columns: [ID, OUTCOME, EVENT, error, ...(all || wait ? [WEBHOOK, receiver] : [])],
    forPeople: [ID, ...(all ? [WEBHOOK] : []), OUTCOME, receiver, EVENT, error],
    summary: counts
      ? [`${counts}${isQueued ? ". That means queued: --wait shows what the receiver answers." : ""}`]
      : [],
    empty,
  };
  return out.list(attempts, view, (attempt) => {
    const { delivery } = receiptOf(attempt) ?? {};
    return {
      delivery_id: attempt.row.id,
      outcome: outcomeOf(attempt),
      event_type: attempt.row.event_type,
      error: attempt.error,
      ...(all && { webhook_id: attempt.lane.id }),
      ...(wait && {
        receiver: verdictOf(attempt) ?? null,
        new_delivery_id: (attempt.copy && delivery?.id) ?? null,
        response_status: delivery?.response_status ?? null,
      }),
    };
  });
}
