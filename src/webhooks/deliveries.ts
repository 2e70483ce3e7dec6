import type { Api } from "../api/client.ts";
import { type Delivery, getDelivery, listDeliveries, sendTestDelivery } from "../api/webhooks.ts";
import { Exit, ignoring } from "../errors.ts";
import { timeOf } from "../input/time.ts";
import { TEST_EVENT } from "./events.ts";

const POLL_MS = 500;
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
