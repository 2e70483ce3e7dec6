import { DAY_MS, timeOf } from "../input/time.ts";

const WARNING_MS = 7 * DAY_MS;

/** A credential is `expiring` in its last 7 days. One without a known expiry is `active`. */
export function expiryState(expiresAt: unknown, now: number): "active" | "expiring" | "expired" {
  const left = (timeOf(expiresAt) ?? Infinity) - now;
  return left <= 0 ? "expired" : left <= WARNING_MS ? "expiring" : "active";
}
