import { type Delivery, getDelivery, listDeliveries, sendTestDelivery } from "../../../api/webhooks.ts";
import { Exit, ignoring } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { TEST_EVENT } from "../events/types.ts";
import { isFinished, restsUntilAfter } from "./reading.ts";

const POLL_MS = 500;
export const TEST_WAIT_MS = 60_000;

/**
 * Sends a test event and follows it until it is sent or has failed, or the time is up. The answer to the
 * request has no published shape, so the delivery is found by comparing the log before and after.
 */
export async function testAndWait(api: Api, id: string): Promise<Delivery | undefined> {
  const { clock } = api.options;
  const latest = (from: Api): Promise<Delivery[]> => listDeliveries(from, id, { limit: 100 }).all();
  const before = new Set((await latest(api)).map((delivery) => delivery.id));
  const isOurs = (delivery: Delivery): boolean =>
    delivery.event_type === TEST_EVENT && !before.has(delivery.id);
  await sendTestDelivery(api, id);

  const deadline = clock.now() + TEST_WAIT_MS;
  let delivery: Delivery | undefined;
  await api.within(TEST_WAIT_MS, async (timed) => {
    for (;;) {
      delivery ??= (await latest(timed).catch(ignoring(Exit.temporary)))?.findLast(isOurs);
      delivery &&= (await getDelivery(timed, id, delivery.id).catch(ignoring(Exit.temporary))) ?? delivery;
      if (delivery && (isFinished(delivery) || restsUntilAfter(delivery, deadline))) return;
      await clock.sleep(POLL_MS, timed.options.signal);
    }
  });
  return delivery;
}
