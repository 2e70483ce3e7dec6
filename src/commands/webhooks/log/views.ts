import type { Delivery } from "../../../api/webhooks.ts";
import { parseJson, toJsonText } from "../../../input/json.ts";
import { type Detail, type ListView, otherFields, textOf } from "../../../terminal/view.ts";
import { plural } from "../../../terminal/words.ts";

export const deliveryList: ListView<Delivery> = {
  empty: "No deliveries.",
  columns: [
    { header: "ID", value: (delivery) => delivery.id, kind: "id" },
    { header: "Event", value: (delivery) => delivery.event_type, liveWidth: 30 },
    { header: "Status", value: (delivery) => delivery.status, kind: "state", liveWidth: 7 },
    { header: "HTTP", value: (delivery) => delivery.response_status, liveWidth: 3 },
    { header: "Tries", value: (delivery) => delivery.attempts, optional: true },
    { header: "Created", value: (delivery) => delivery.created_at, kind: "time", optional: true },
    { header: "Error", value: (delivery) => delivery.last_error, optional: true },
  ],
};

export function deliveryDetail(delivery: Delivery): Detail {
  const { payload } = delivery;
  const parsed = typeof payload === "string" ? parseJson(payload) : payload;
  const known =
    "id subscription_id event_type status attempts response_status last_error next_attempt_at sent_at created_at payload response_body";
  return {
    title: `Delivery ${delivery.id}`,
    titleFields: [["ID", delivery.id, "id"]],
    fields: [
      ["Webhook", delivery.subscription_id, "id"],
      ["Event", delivery.event_type],
      ["Status", delivery.status, "state"],
      ["Tries", delivery.attempts],
      ["Receiver's status", delivery.response_status],
      ["Last error", delivery.last_error],
      ["Next try", delivery.next_attempt_at, "time"],
      ["Created", delivery.created_at, "time"],
      ["Sent", delivery.sent_at, "time"],
      ...otherFields(delivery, known),
    ],
    sections: [
      ["Payload", parsed ? toJsonText(parsed, 2) : payload],
      ["Receiver's answer", delivery.response_body],
    ],
  };
}

/** Why the receiver did not accept the last attempt, as the platform logged it. */
export const lastErrorOf = (delivery?: Delivery): string =>
  textOf(delivery?.last_error ?? delivery?.response_status);

export const deliveryCount = (count: number): string => plural(count, "delivery", "deliveries");
