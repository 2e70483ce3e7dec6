import { createHmac, type KeyObject } from "node:crypto";

/** As a key object, a secret that signs often is prepared only once. */
export type Secret = string | KeyObject;

/** Lower-case hex HMAC-SHA256 of the timestamp, a dot and the raw body, keyed with the whole secret. */
export function sign(secret: Secret, timestamp: string, body: Uint8Array): string {
  return createHmac("sha256", secret).update(`${timestamp}.`).update(body).digest("hex");
}

interface Signing {
  prefix: string;
  secret: string;
  id: string;
  event: string;
  timestamp: string;
  body: Uint8Array;
}

/** The headers of one delivery. */
export function deliveryHeaders(signing: Signing): Record<string, string> {
  const { prefix, secret, id, event, timestamp, body } = signing;
  return {
    "Content-Type": "application/json",
    [`${prefix}-Event`]: event,
    [`${prefix}-Delivery`]: id,
    [`${prefix}-Timestamp`]: timestamp,
    [`${prefix}-Signature`]: sign(secret, timestamp, body),
  };
}
