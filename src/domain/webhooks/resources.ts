import { healthOf, type Webhook } from "../../api/webhooks.ts";
import { resource } from "../../cli/resource/verbs.ts";
import { isLink } from "../../input/reference.ts";
import { type Detail, otherFields } from "../../terminal/view.ts";

export const webhooks = resource({
  noun: "webhook",
  routes: "webhooks",
  name: "url",
  isName: isLink,
  link: "webhook",
  example: "wh_af9e3081",
  derive: (webhook) => ({ state: healthOf(webhook) }),
  detail: webhookDetail,
  columns: [
    ["State", "state", "state"],
    ["URL", "url", "url"],
    ["Events", "events"],
    ["Unit", "business_unit"],
    ["Last success", "last_success_at", "time"],
    ["Last failure", "last_failure_at", "time"],
  ],
});

export function webhookDetail(webhook: Partial<Webhook>, heading = "Webhook"): Detail {
  const known =
    "id url events is_active business_unit secret_prefix last_success_at last_failure_at created_at updated_at organization_id secret state";
  return {
    title: `${heading} ${webhook.id ?? ""}`.trim(),
    titleFields: [["ID", webhook.id, "id"]],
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
