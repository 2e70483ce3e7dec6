import { type Delivery, hasStatus, listDeliveries } from "../../../api/webhooks.ts";
import { type CliError, Exit, failedWith } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import type { Pages } from "../../../http/paging.ts";
import { createdAt, deliveriesSince, horizonOf, isBefore, isFinished, POLL_EVERY_MS } from "./reading.ts";

export interface DeliveryFilter {
  status?: string;
  event?: string;
  since?: number;
}

/** Newest first. The platform filters only by status, so the rest is done here. */
export function filterDeliveries(
  api: Api,
  id: string,
  filter: DeliveryFilter,
  limit: number,
): Pages<Delivery> {
  const { status, event, since } = filter;
  return listDeliveries(api, id, {
    query: { status },
    limit,
    keep: event || since !== undefined ? (delivery) => passes(delivery, filter) : undefined,
    endsAt: since === undefined ? undefined : (last) => isBefore(last, since),
  });
}

function passes(delivery: Delivery, { status, event, since = -Infinity }: DeliveryFilter): boolean {
  return (
    (!status || hasStatus(delivery, status)) &&
    (!event || delivery.event_type === event) &&
    !isBefore(delivery, since)
  );
}

export interface Following {
  limit: number;
  filter: DeliveryFilter;
  /** The first of a run of failed polls. */
  onTrouble(error: CliError): void;
}

/** What the list shows, oldest first, then each delivery that is new or has changed, until the signal aborts. */
export async function* followDeliveries(
  api: Api,
  id: string,
  { limit, filter, onTrouble }: Following,
): AsyncGenerator<Delivery> {
  const { clock, signal } = api.options;
  const stateOf = (delivery: Delivery): string => `${delivery.status} ${delivery.attempts}`;
  const isWanted = (delivery: Delivery): boolean => passes(delivery, filter);
  let log = await changeable(api, id);
  // Read second, so that a change between the two is in this list or in the first poll.
  const listed = (await filterDeliveries(api, id, filter, limit).all()).reverse();
  yield* listed.filter(isWanted);
  let known = new Map([...log, ...listed].map((delivery) => [delivery.id, stateOf(delivery)]));

  let isFailing = false;
  while (!signal?.aborted) {
    await clock.sleep(POLL_EVERY_MS, signal);
    try {
      log = await deliveriesSince(api, id, horizonOf(log));
      isFailing = false;
    } catch (error) {
      if (!failedWith(error, Exit.temporary, Exit.interrupted)) throw error;
      if (!isFailing && !signal?.aborted) onTrouble(error);
      isFailing = true;
      continue;
    }
    yield* log.filter((delivery) => isWanted(delivery) && known.get(delivery.id) !== stateOf(delivery));
    known = new Map(log.map((delivery) => [delivery.id, stateOf(delivery)]));
  }
}

/** The log from its oldest delivery that is still under way, however far back that is, or else its latest. */
async function changeable(api: Api, id: string): Promise<Delivery[]> {
  const lists = await Promise.all([
    listDeliveries(api, id, { limit: 100 }).all(),
    ...["pending", "sending"].map((status) => listDeliveries(api, id, { query: { status } }).all()),
  ]);
  const [newest] = lists[0];
  const starts = [newest ?? [], lists.flat().filter((delivery) => !isFinished(delivery))].flat();
  const since = starts.reduce((oldest, delivery) => Math.min(oldest, createdAt(delivery) ?? 0), Infinity);
  return newest ? deliveriesSince(api, id, since) : [];
}
