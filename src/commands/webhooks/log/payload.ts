import { type Delivery, getDelivery } from "../../../api/webhooks.ts";
import type { Api } from "../../../http/client.ts";
import { isRecord, toJsonText } from "../../../input/json.ts";

/** The body that was sent, if the record has it. Text is kept byte for byte; an object has to be written anew. */
export function payloadIn({ payload }: Delivery): Buffer | undefined {
  if (typeof payload === "string") return payload.trim() ? Buffer.from(payload) : undefined;
  return isRecord(payload) && Object.keys(payload).length > 0 ? Buffer.from(toJsonText(payload)) : undefined;
}

/** A row of the list is not known to have the payload, so as a rule this costs a request. */
export async function readPayload(api: Api, webhookId: string, row: Delivery): Promise<Buffer | undefined> {
  return payloadIn(row) ?? payloadIn(await getDelivery(api, webhookId, row.id));
}
