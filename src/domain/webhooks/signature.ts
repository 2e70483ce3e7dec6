import { timingSafeEqual } from "node:crypto";
import { parseIso } from "../../input/time.ts";
import { type Secret, sign } from "./signer.ts";

export const TOLERANCE_MS = 5 * 60_000;
export const MAX_BODY_BYTES = 1024 * 1024;

/** A delivery as it arrived. The body is its raw bytes, never a parsed and rewritten copy. */
export interface Signed {
  timestamp: string;
  signature: string;
  body: Buffer;
}

/** Guards against replay: the timestamp must be within five minutes of `now`, either way. */
export function timeProblem(timestamp: string, now: number): "bad_timestamp" | "stale_timestamp" | undefined {
  const sent = parseIso(timestamp);
  if (sent === undefined) return "bad_timestamp";
  return Math.abs(now - sent) > TOLERANCE_MS ? "stale_timestamp" : undefined;
}

/** Compares in constant time. Anyone can sign with an empty secret, so that one never matches. */
export function isSignedWith(secrets: readonly Secret[], { timestamp, signature, body }: Signed): boolean {
  const received = Buffer.from(signature);
  return secrets.some((secret) => {
    const expected = Buffer.from(sign(secret, timestamp, body));
    const isEmpty = typeof secret === "string" ? secret === "" : !secret.symmetricKeySize;
    return !isEmpty && expected.length === received.length && timingSafeEqual(expected, received);
  });
}
