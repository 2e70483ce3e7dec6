import type { Api } from "../api/client.ts";
import { type Delivery, getDelivery, listDeliveries, sendTestDelivery } from "../api/webhooks.ts";
import { type CliError, Exit, failedWith, ignoring } from "../errors.ts";
import { timeOf } from "../input/time.ts";
import { TEST_EVENT } from "./events.ts";

const POLL_MS = 500;
const FOLLOW_MS = 2000;
export const TEST_WAIT_MS = 60_000;

export function isFinished({ status }: Delivery): boolean {
  return status === "sent" || status === "failed";
}

/**
 * Sends a test event and follows it until it is sent or has failed, or the time is up. The answer to the
 * request has no published shape, so the delivery is found by comparing the log before and after.
 */
export async function testAndWait(api: Api, id: string): Promise<Delivery | undefined> {
  const { clock } = api.options;
  const latest = (): Promise<Delivery[]> => listDeliveries(api, id, { limit: 100 }).all();
  const before = new Set((await latest()).map((delivery) => delivery.id));
  const isOurs = (delivery: Delivery): boolean =>
    delivery.event_type === TEST_EVENT && !before.has(delivery.id);
  await sendTestDelivery(api, id);

  const deadline = clock.now() + TEST_WAIT_MS;
  let delivery: Delivery | undefined;
  while (clock.now() < deadline) {
    delivery ??= (await latest().catch(ignoring(Exit.temporary)))?.findLast(isOurs);
    delivery &&= (await getDelivery(api, id, delivery.id).catch(ignoring(Exit.temporary))) ?? delivery;
    if (delivery && (isFinished(delivery) || (timeOf(delivery.next_attempt_at) ?? 0) > deadline)) break;
    await clock.sleep(POLL_MS);
  }
  return delivery;
}

const createdAt = (delivery: Delivery): number | undefined => timeOf(delivery.created_at);

/** Oldest first. New deliveries push old ones onto later pages, so only reading in turn misses none. */
export async function deliveriesSince(api: Api, id: string, since: number): Promise<Delivery[]> {
  const recent: Delivery[] = [];
  for await (const page of listDeliveries(api.with({ concurrency: 1 }), id)) {
    const inTime = page.filter((delivery) => (createdAt(delivery) ?? since) >= since);
    recent.push(...inTime);
    if (inTime.length < page.length) break;
  }
  return recent.reverse();
}

/** The latest `limit` deliveries, then each one that is new or has changed, until the signal aborts. */
export async function* followDeliveries(
  api: Api,
  id: string,
  limit: number,
  onTrouble: (error: CliError) => void,
): AsyncGenerator<Delivery> {
  const { clock, signal } = api.options;
  const stateOf = ({ status, attempts }: Delivery): string => `${status} ${attempts}`;
  let log = (await listDeliveries(api, id, { limit: Math.max(limit, 100) }).all()).reverse();
  yield* log.slice(-limit);

  let isFailing = false;
  while (!signal?.aborted) {
    await clock.sleep(FOLLOW_MS, signal);
    // Nothing can change before the oldest delivery that is still under way.
    const horizon = log.find((delivery) => !isFinished(delivery)) ?? log.at(-1);
    const known = new Map(log.map((delivery) => [delivery.id, stateOf(delivery)]));
    try {
      log = await deliveriesSince(api, id, (horizon && createdAt(horizon)) ?? 0);
      isFailing = false;
    } catch (error) {
      if (!failedWith(error, Exit.temporary, Exit.interrupted)) throw error;
      if (!isFailing && !signal?.aborted) onTrouble(error);
      isFailing = true;
    }
    yield* log.filter((delivery) => known.get(delivery.id) !== stateOf(delivery));
  }
}
