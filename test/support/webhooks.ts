import { createHmac } from "node:crypto";

/** Puts a finished delivery into a webhook's log, a second after the last thing that happened, and sends nothing. */
export function logEvent(
  world,
  webhook,
  { id = crypto.randomUUID(), event = "scan.completed", status = "sent", payload } = {},
) {
  world.clock.advance?.(1000);
  const created_at = new Date(world.clock.now()).toISOString();
  const delivery = {
    id,
    subscription_id: webhook.id,
    event_type: payload?.event ?? event,
    status,
    attempts: 1,
    created_at,
    meta: { payload: payload ?? { id, event, created_at, data: { scan_id: `scan_${id}` } } },
  };
  webhook.meta.deliveries.push(delivery);
  return delivery;
}

/** Whether a delivery that a `recorder` got is signed with a secret, by the specification. */
export function isSignedBy(secret, { headers, body }) {
  const expected = createHmac("sha256", secret).update(`${headers["x-service-timestamp"]}.`).update(body);
  return headers["x-service-signature"] === expected.digest("hex");
}

/** The requests that could have changed something. */
export const writesOf = (world) => world.tap.seen(/^(?!GET )/).map(({ line }) => line);
