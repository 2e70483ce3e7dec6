import * as v from "valibot";
import { actorOf, requireUnit, sees } from "../access/access.ts";
import { needs } from "../access/guards.ts";
import { type Call, type Routes, refuse, withoutMeta } from "../http/call.ts";
import { pageOf } from "../http/paging.ts";
import { bodyOf, filled, optionalFlag } from "../http/requests.ts";
import type { Delivery, Webhook } from "../model.ts";
import { deliver, isLoopback, newEnvelope } from "../simulation/deliveries.ts";
import { deleted, named } from "../store.ts";

const EVENTS = [
  "*",
  ...["created", "completed", "failed", "cancelled"].map((what) => `scan.${what}`),
  ...["created", "status_changed", "severity_changed"].map((what) => `vulnerability.${what}`),
];

const isDeliverable = (url: string): boolean =>
  URL.canParse(url) && (/^https:/i.test(url) || (/^http:/i.test(url) && isLoopback(url)));

const Create = v.object({
  url: v.pipe(v.string(), v.check(isDeliverable, "must be https, or http on loopback")),
  events: v.pipe(v.array(v.picklist(EVENTS)), v.nonEmpty()),
  is_active: optionalFlag,
  business_unit: v.nullish(filled),
});
const Update = v.object({ ...v.partial(Create).entries, rotate_secret: optionalFlag });

const visibleWebhooks = ({ var: { token, workspace } }: Call): Webhook[] =>
  workspace.webhooks.filter((webhook) => sees(token, webhook.business_unit));

const webhookOf = (call: Call): Webhook => named(call, visibleWebhooks(call), "Webhook");

const deliveryOf = (call: Call): Delivery =>
  named(call, webhookOf(call).meta.deliveries, "Delivery", "delivery");

/** The filter's published word for an accepted delivery is `sent`, whatever the record says. */
const hasStatus = ({ status }: Delivery, wanted: string): boolean =>
  status === wanted || (status === "delivered" && wanted === "sent");

export const webhookRoutes: Routes = (api, platform) => {
  const [read, write] = [needs("webhooks:read"), needs("webhooks:write")];
  const newSecret = (webhook: Webhook): string => {
    webhook.meta.secret = platform.secret("whsec");
    webhook.secret_prefix = webhook.meta.secret.slice(0, 12);
    return webhook.meta.secret;
  };

  api.get("/webhooks", read, (call) => call.json({ webhooks: visibleWebhooks(call).map(withoutMeta) }));
  api.get("/webhooks/:id", read, (call) => call.json({ webhook: withoutMeta(webhookOf(call)) }));

  api.post("/webhooks", write, async (call) => {
    const { token, workspace } = call.var;
    const { url, events, is_active = true, business_unit = null } = await bodyOf(call, Create);
    requireUnit(call, business_unit);
    const webhook: Webhook = {
      id: platform.id("wh"),
      organization_id: workspace.id,
      url,
      events,
      is_active,
      business_unit,
      secret_prefix: "",
      last_success_at: null,
      last_failure_at: null,
      created_by: actorOf(token),
      created_at: platform.iso(),
      updated_at: platform.iso(),
      meta: { secret: "", deliveries: [] },
    };
    const secret = newSecret(webhook);
    workspace.webhooks.push(webhook);
    return call.json({ webhook: withoutMeta(webhook), secret }, 201);
  });

  api.patch("/webhooks/:id", write, async (call) => {
    const webhook = webhookOf(call);
    const { rotate_secret, ...changes } = await bodyOf(call, Update);
    if (changes.business_unit !== undefined) requireUnit(call, changes.business_unit);
    Object.assign(webhook, changes, { updated_at: platform.iso() });
    const secret = rotate_secret ? newSecret(webhook) : undefined;
    return call.json({ webhook: withoutMeta(webhook), secret });
  });

  api.delete("/webhooks/:id", write, (call) => deleted(call.var.workspace.webhooks, webhookOf(call)));

  api.post("/webhooks/:id/test", write, (call) => {
    const { workspace } = call.var;
    const webhook = webhookOf(call);
    const data = {
      webhook_id: webhook.id,
      organization_id: workspace.id,
      message: "A test delivery from the sandbox",
    };
    const delivery = deliver(workspace, webhook, newEnvelope(platform, "webhook.test", data));
    return call.json({ delivery: withoutMeta(delivery) }, 202);
  });

  api.post("/webhooks/:id/deliveries/:delivery/resend", write, (call) => {
    const { status, meta } = deliveryOf(call);
    if (status !== "failed") refuse(409, `Only a failed delivery can be resent, and this one is ${status}`);
    const id = crypto.randomUUID();
    const payload = platform.options.resendSameId ? meta.payload : { ...meta.payload, id };
    const delivery = deliver(call.var.workspace, webhookOf(call), payload, id);
    return call.json({ delivery: withoutMeta(delivery) }, 202);
  });

  api.get("/webhooks/:id/deliveries", read, (call) => {
    const status = call.req.query("status");
    const matches = webhookOf(call).meta.deliveries.filter((one) => !status || hasStatus(one, status));
    return call.json(pageOf(call, matches.reverse()));
  });

  api.get("/webhooks/:id/deliveries/:delivery", read, (call) => {
    const delivery = deliveryOf(call);
    const { responseBody } = delivery.meta;
    const payload = platform.has("no-payloads") ? undefined : delivery.meta.payload;
    return call.json({ delivery: { ...withoutMeta(delivery), payload, response_body: responseBody } });
  });
};
