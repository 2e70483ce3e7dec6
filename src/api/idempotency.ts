import type * as v from "valibot";
import { type Api, type ApiRequest, decodeAnswer, unlessFailed } from "../http/client.ts";

/**
 * The key makes repeating safe: for 24 hours, the same key gets the same result. `isReplay` is set if the
 * platform says that it knew the key, and no try of this run can be the reason.
 */
export async function sendWithKey<T>(
  api: Api,
  plain: ApiRequest,
  key: string,
  schema: v.GenericSchema<T>,
): Promise<{ answer: T; isReplay: boolean }> {
  const request = { ...plain, headers: { "idempotency-key": await acceptableKey(key) }, repeatable: true };
  const response = await api.send(request);
  const answer = unlessFailed(decodeAnswer(request, response, schema), "may fail itself");
  const replayed = response.headers["idempotent-replayed"] ?? response.headers["idempotency-replayed"];
  return { answer, isReplay: replayed === "true" && !response.isAfterDoubt };
}

/** A key that the platform would refuse goes as its hash, which is the same in every run. */
async function acceptableKey(key: string): Promise<string> {
  if (/^[a-z\d][\w.:/=-]{0,199}$/i.test(key)) return key;
  return (await import("node:crypto")).createHash("sha256").update(key).digest("hex");
}
