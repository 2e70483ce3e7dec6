import { type Delivery, deliveryPage, hasStatus, type Webhook } from "../../../api/webhooks.ts";
import type { Api } from "../../../http/client.ts";
import { timeOf } from "../../../input/time.ts";
import { createdAt, isBefore } from "./reading.ts";

/**
 * When a failing webhook began to fail: the time of its first delivery after the last success. That success
 * alone would not tell, since a quiet month may follow it. The log is bisected, so a long one costs little.
 */
export async function failingSince(api: Api, webhook: Webhook): Promise<unknown> {
  const success = timeOf(webhook.last_success_at) ?? -Infinity;
  let first: Delivery | undefined;
  for (let [low, high, page] = [1, 1, 1]; low <= high; page = Math.ceil((low + high) / 2)) {
    const { items, total } = await deliveryPage(api, webhook.id, page);
    if (page === 1) high = Math.ceil(total / Math.max(1, items.length));
    const later = items.filter((delivery) => !isBefore(delivery, success));
    first = later.findLast((delivery) => !hasStatus(delivery, "sent")) ?? first;
    if (later.length === 0) high = page - 1;
    else if (later.length === items.length) low = page + 1;
    else break;
  }
  // What failed may be the retry of a delivery from before the success.
  const isProven = first && (createdAt(first) ?? Infinity) <= (timeOf(webhook.last_failure_at) ?? 0);
  return isProven ? first?.created_at : webhook.last_failure_at;
}
