import type { Webhook } from "../../../api/webhooks.ts";
import * as flag from "../../../cli/flags.ts";
import { EVENT_NAMES, EVENTS } from "../../../features/webhooks/events.ts";
import { parseEndpoint } from "../../../input/address.ts";
import { timeOf } from "../../../input/time.ts";
import { type Detail, otherFields } from "../../../terminal/view.ts";

export const webhookId = flag.argument(flag.reference("webhook", "The webhook"));

export const eventArgument = flag.argument(flag.choice("event", "One of", EVENT_NAMES));

export const eventChoices = EVENT_NAMES.map((name) => ({
  name,
  value: name,
  description: EVENTS[name].meaning,
}));

export const SUBSCRIPTION_FLAGS = {
  url: flag.single("url", "Where deliveries go", parseEndpoint),
  events: flag.choices("event", "The events to send", [...EVENT_NAMES, "*"]),
  businessUnit: flag.id("unit", "Send only this business unit's events (Enterprise plan)"),
};

/** A webhook is failing if its last delivery attempt failed. */
export function healthOf(webhook: Partial<Webhook>): "disabled" | "failing" | "active" {
  if (webhook.is_active === false) return "disabled";
  return (timeOf(webhook.last_failure_at) ?? 0) > (timeOf(webhook.last_success_at) ?? 0)
    ? "failing"
    : "active";
}

export function webhookDetail(webhook: Partial<Webhook>, heading = "Webhook"): Detail {
  const known =
    "id url events is_active business_unit secret_prefix last_success_at last_failure_at created_at updated_at organization_id secret";
  return {
    title: `${heading} ${webhook.id ?? ""}`.trim(),
    fields: [
      ["URL", webhook.url, "url"],
      ["Events", webhook.events],
      ["State", "is_active" in webhook ? healthOf(webhook) : undefined, "state"],
      ["Business unit", webhook.business_unit === null ? "none: the whole workspace" : webhook.business_unit],
      ["Secret starts", webhook.secret_prefix],
      ["Last success", webhook.last_success_at, "time"],
      ["Last failure", webhook.last_failure_at, "time"],
      ["Created", webhook.created_at, "time"],
      ["Updated", webhook.updated_at === webhook.created_at ? undefined : webhook.updated_at, "time"],
      ...otherFields(webhook, known),
    ],
  };
}
