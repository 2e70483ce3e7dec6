import { type Delivery, hasStatus } from "../../../api/webhooks.ts";
import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import { CliError, Exit, ignoring, interruption, toCliError } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { poll } from "../../../http/polling.ts";
import { groupBy } from "../../../input/grouping.ts";
import { present, span } from "../../../terminal/words.ts";
import { isFinished, mayFinishBy, POLL_EVERY_MS } from "../log/reader.ts";
import { deliveryCount, lastErrorOf } from "../log/views.ts";
import type { Attempt } from "./sending.ts";
import type { Target } from "./targets.ts";

// `--wait`: reads from the log what the receiver answered.

export interface Receipt {
  receiver: "accepted" | "refused" | "pending";
  /** The delivery that shows it, if that is known for sure. */
  delivery?: Delivery;
}

/**
 * Sets the `receipt` of each resend, and of each delivery that the platform was still trying.
 * `stillOpen` has those of the latter that were not accepted. `failure` is set unless the receiver accepted all.
 */
export async function awaitReceipts(
  { progress, clock, signal }: Context,
  session: Session,
  { targets, attempts, maxWait }: { targets: Target[]; attempts: Attempt[]; maxWait: number },
): Promise<{ stillOpen: Attempt[]; failure?: CliError }> {
  const underWay = targets.flatMap((target) =>
    target.backlog.underWay.map((row): Attempt => ({ target, row, started: false })),
  );
  const awaited = [...attempts.filter(({ copy }) => copy), ...underWay];
  for (const one of awaited) one.receipt = receiptOf(one.copy ? undefined : one.row);
  const deadline = clock.now() + maxWait;
  const followAll = (api: Api): Promise<unknown> =>
    Promise.all(
      [...groupBy(awaited, ({ target }) => target)].map(([target, some]) =>
        follow(api, target, some, deadline),
      ),
    );
  // An error is not thrown, since what was resent must be shown first.
  const error = await progress
    .during("Waiting for the receiver", () => session.api.within(maxWait, followAll))
    .then(() => undefined, toCliError);

  const open = awaited.filter(({ receipt }) => receipt?.receiver !== "accepted");
  const stillOpen = open.filter(({ copy }) => !copy);
  if (!open[0]) return { stillOpen };
  const fix = `see how it goes on: ${session.command("webhooks", "deliveries", open[0].target.id)}`;
  if (signal.aborted) return { stillOpen, failure: interruption("stopped waiting for the receiver", fix) };
  return { stillOpen, failure: error ?? notAccepted(open, awaited.length, maxWait, fix) };
}

/** Polls one webhook's log until each receipt is final, or will not be by `deadline`. */
async function follow(api: Api, target: Target, awaited: Attempt[], deadline: number): Promise<void> {
  const earlier = target.tail.ids;
  const rows = new Map(target.backlog.underWay.map((row) => [row.id, row]));
  const rowOf = ({ row, copy }: Attempt): Delivery | undefined => {
    if (!copy) return rows.get(row.id);
    return copy.id === undefined || earlier.has(copy.id) ? undefined : rows.get(copy.id);
  };
  const check = async (): Promise<boolean> => {
    for (const row of await target.tail.readChanges(api)) rows.set(row.id, row);
    const claimed = new Set(awaited.map(rowOf));
    const unclaimed = [...rows.values()].filter((row) => !earlier.has(row.id) && !claimed.has(row));
    const matched = await matchCopies(
      api,
      target,
      awaited.filter((one) => !rowOf(one)),
      unclaimed,
    );
    for (const one of awaited) one.receipt = matched.get(one) ?? receiptOf(rowOf(one));
    return awaited.every(({ receipt }) =>
      receipt?.delivery ? !mayFinishBy(receipt.delivery, deadline) : receipt?.receiver !== "pending",
    );
  };
  const pauseMs = (index: number): number => Math.min(250 * 2 ** index, POLL_EVERY_MS);
  await poll(api, { pauseMs, startsWithPause: true }, () => check().catch(ignoring(Exit.temporary)));
}

/** Finds the copies of resends among the `fresh` rows by their payloads, or if one is missing, by their event type. */
async function matchCopies(
  api: Api,
  { fingerprints }: Target,
  resent: Attempt[],
  fresh: Delivery[],
): Promise<Map<Attempt, Receipt>> {
  const receipts = new Map<Attempt, Receipt>();
  if (resent.length === 0) return receipts;
  const rows = [...resent.map(({ row }) => row), ...fresh];
  await fingerprints.read(api, rows);
  const lacksPayloads = rows.some((row) => !fingerprints.of(row));
  // Of a delivery that the user named, only the id is known.
  const hasTypes = resent.every(({ row }) => row.event_type !== undefined);
  const keyOf = (row: Delivery): unknown =>
    (lacksPayloads ? hasTypes && row.event_type : fingerprints.of(row)?.content) ?? "";
  const candidates = groupBy(fresh, keyOf);
  // A copy whose id is known may only be late, and is not guessed at.
  const sought = resent.filter(({ copy }) => !lacksPayloads || copy?.id === undefined);
  for (const [key, alike] of groupBy(sought, ({ row }) => keyOf(row))) {
    const copies = candidates.get(key) ?? [];
    for (const [at, one] of alike.entries()) {
      receipts.set(
        one,
        copies.length === alike.length ? receiptOf(copies[at]) : jointReceipt(copies, alike.length),
      );
    }
  }
  return receipts;
}

function receiptOf(delivery: Delivery | undefined): Receipt {
  return { ...jointReceipt(delivery ? [delivery] : [], 1), delivery };
}

/** If it is unknown which of the `candidates` are the copies, the receiver must have accepted all of them. */
function jointReceipt(candidates: Delivery[], needed: number): Receipt {
  if (candidates.length < needed || !candidates.every(isFinished)) return { receiver: "pending" };
  return { receiver: candidates.every((row) => hasStatus(row, "sent")) ? "accepted" : "refused" };
}

function notAccepted(open: Attempt[], total: number, maxWait: number, fixIfPending: string): CliError {
  const refused = open.filter(({ receipt }) => receipt?.receiver === "refused").length;
  const pending = open.length - refused;
  const why = open.map(({ receipt }) => lastErrorOf(receipt?.delivery)).find(Boolean);
  const parts = present([
    refused > 0 && `${refused} refused`,
    pending > 0 && `${pending} not accepted within ${span(maxWait)}`,
  ]);
  const message = `the receiver has not accepted ${open.length} of ${deliveryCount(total)}: ${parts.join(", ")}${why ? ` (${why})` : ""}`;
  const fix = refused > 0 ? "fix the receiver, then resend what has failed" : fixIfPending;
  return new CliError(Exit.checkFailed, "not_accepted", message, { fix });
}
