import * as v from "valibot";
import { Exit, ignoring, ignoringGone } from "../errors.ts";
import type { Api } from "../http/client.ts";
import { Pages, type PagingOptions, readPage } from "../http/paging.ts";
import { type Effect, reflects, requireApplied, settle } from "../http/read-back.ts";
import { type Issued, unwrap } from "../http/response.ts";
import { timeOf } from "../input/time.ts";
import { normalUrl, parseUrl } from "../input/url.ts";
import { type Route, route } from "./operations.ts";
import { getRecord, listRecords, PlainRecord } from "./records.ts";

export const DELIVERY_STATUSES = ["pending", "sending", "sent", "failed"] as const;

export type Webhook = PlainRecord;
export type Delivery = PlainRecord;

/** `delivered` is not among the published statuses, but is reported in place of `sent`. */
export function hasStatus({ status }: Delivery, wanted: string): boolean {
  return status === wanted || (status === "delivered" && wanted === "sent");
}

/** A record without `is_active` counts as enabled. */
export const isEnabled = ({ is_active }: Partial<Webhook>): boolean => is_active !== false;

export const HEALTH_STATES = ["active", "failing", "disabled"] as const;

/** A webhook is failing if its last delivery attempt failed. */
export function healthOf(webhook: Partial<Webhook>): (typeof HEALTH_STATES)[number] {
  if (!isEnabled(webhook)) return "disabled";
  return (timeOf(webhook.last_failure_at) ?? 0) > (timeOf(webhook.last_success_at) ?? 0)
    ? "failing"
    : "active";
}

/** Null for the whole workspace. */
export const unitOf = ({ business_unit }: Partial<Webhook>): string | null =>
  typeof business_unit === "string" && business_unit !== "" ? business_unit : null;

/** Sorted, and only `*` if that is among them, so that two lists that mean the same are equal. */
export function eventsOf({ events }: Partial<Webhook>): string[] {
  const names = Array.isArray(events) ? events.map(String) : [];
  return names.includes("*") ? ["*"] : [...new Set(names)].sort();
}

/**
 * The one rule for "the same webhook": the same URL once normalised, and the same business unit in any letter
 * case. Another query or a trailing slash may be another receiver, so that is another webhook.
 */
export const identityOf = (webhook: Partial<Webhook>): string =>
  `${normalUrl(webhook.url)} ${unitOf(webhook)?.trim().toLowerCase() ?? ""}`;

export interface WebhookFields {
  url?: string;
  events?: string[];
  is_active?: boolean;
  business_unit?: string | null;
}

export function listWebhooks(api: Api): Promise<Webhook[]> {
  return listRecords(api, route("webhooks.list"), PlainRecord);
}

export function getWebhook(api: Api, id: string): Promise<Webhook> {
  return getRecord(api, route("webhooks.get", id), "webhook");
}

/** Resolves with `undefined` without `webhooks:read`, which commands that only write do not need. */
export function peekWebhook(api: Api, id: string): Promise<Webhook | undefined> {
  return getWebhook(api.quietly, id).catch(ignoring(Exit.denied, Exit.signIn));
}

const WithSecret = v.looseObject({ secret: v.pipe(v.string(), v.nonEmpty()) });

/** Only the secret is required: no other surprise in an answer may cost the user a secret. */
async function requestSecret(api: Api, request: Route, body: object): Promise<Issued> {
  const schema = v.union([WithSecret, v.looseObject({ webhook: WithSecret })]);
  const answer = await api.json({ ...request, body }, schema);
  const { secret: inner, ...record } = unwrap(answer, "webhook");
  return { record, secret: String(answer.secret ?? inner) };
}

export function createWebhook(api: Api, fields: WebhookFields): Promise<Issued> {
  return requestSecret(api, route("webhooks.create"), fields);
}

export async function rotateWebhookSecret(api: Api, id: string): Promise<Issued> {
  const { record, secret } = await requestSecret(api, route("webhooks.update", id), {
    rotate_secret: true,
  });
  return { record: { id, ...record }, secret };
}

/** `before` spares a request, where the caller has just read the webhook. */
export async function updateWebhook(
  api: Api,
  id: string,
  fields: WebhookFields,
  before?: Webhook,
): Promise<Webhook> {
  const effect: Effect<Webhook> = {
    before,
    read: (reader) => getWebhook(reader, id),
    shows: (webhook) => reflects(webhook, fields),
  };
  const request = { ...route("webhooks.update", id), body: fields };
  const answer = unwrap(await settle(api, request, effect), "webhook");
  // The answer may mask the URL's login or query, or drop its last slash, and may spell out `*`. That is no failed change.
  const [sent, shown] = [fields.url, answer.url].map((text) => {
    const url = parseUrl(String(text));
    return url && url.origin + url.pathname.replace(/\/$/, "");
  });
  requireApplied(answer, id, {
    ...fields,
    url: sent === shown ? undefined : fields.url,
    events: fields.events?.includes("*") ? undefined : fields.events,
  });
  return { id, ...fields, ...answer };
}

/** Should the answer be lost, a webhook that was there and is now gone proves it. */
export async function deleteWebhook(api: Api, id: string): Promise<void> {
  const isMissing = async (reader: Api): Promise<boolean> =>
    !(await getWebhook(reader, id).catch(ignoringGone));
  await settle(api, route("webhooks.delete", id), { read: isMissing, shows: Boolean });
}

export async function sendTestDelivery(api: Api, id: string): Promise<void> {
  await api.write(route("webhooks.test", id), "may fail itself");
}

/** Newest first. */
export function listDeliveries(api: Api, id: string, options: PagingOptions<Delivery> = {}): Pages<Delivery> {
  return new Pages(api, route("deliveries.list", id), PlainRecord, options);
}

export function deliveryPage(
  api: Api,
  id: string,
  page: number,
): Promise<{ items: Delivery[]; total: number }> {
  return readPage(api, route("deliveries.list", id), PlainRecord, page);
}

export function getDelivery(api: Api, id: string, deliveryId: string): Promise<Delivery> {
  return getRecord(api, route("deliveries.get", id, deliveryId), "delivery");
}

/** Resolves with the id of the new delivery, if the answer has one. Its shape is not published. */
export async function resendDelivery(api: Api, id: string, deliveryId: string): Promise<string | undefined> {
  const request = route("deliveries.resend", id, deliveryId);
  const made = unwrap(await api.write(request, "may fail itself"), "delivery").id;
  return typeof made === "string" && made !== deliveryId ? made : undefined;
}
