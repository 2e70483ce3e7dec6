import { randomUUID } from "node:crypto";
import { request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import { deliveryHeaders } from "../../domain/webhooks/signer.ts";
import type { Delivery, Envelope, Webhook, Workspace } from "../model.ts";
import type { Platform } from "../platform.ts";

/** The waits between a delivery's four attempts. */
const BACKOFF_MS = [1000, 2000, 4000];
const TIMEOUT_MS = 10_000;
const KEPT_ANSWER_LENGTH = 2000;

export const isLoopback = (url: string): boolean =>
  /^(localhost|\[::1\]|127(\.\d+){3})$/.test(new URL(url).hostname);

export function newEnvelope(platform: Platform, event: string, data: object): Envelope {
  return { id: randomUUID(), event, created_at: platform.iso(), data };
}

/** Logs a delivery and starts sending it. */
export function deliver(
  workspace: Workspace,
  webhook: Webhook,
  payload: Envelope,
  id = payload.id,
): Delivery {
  const { platform } = workspace;
  const delivery: Delivery = {
    id,
    subscription_id: webhook.id,
    event_type: payload.event,
    status: "pending",
    attempts: 0,
    response_status: null,
    last_error: null,
    next_attempt_at: null,
    sent_at: null,
    created_at: platform.iso(),
    meta: { payload, responseBody: null },
  };
  webhook.meta.deliveries.push(delivery);

  const attempt = async (): Promise<void> => {
    if (!workspace.webhooks.includes(webhook)) return;
    Object.assign(delivery, { status: "sending", attempts: delivery.attempts + 1, next_attempt_at: null });
    const { status, body, error } = await post(platform, webhook, delivery);
    delivery.response_status = status;
    delivery.meta.responseBody = body;
    delivery.last_error = error;
    if (!error) {
      if (platform.options.duplicates) void post(platform, webhook, delivery);
      delivery.status = platform.has("delivered") ? "delivered" : "sent";
      delivery.sent_at = webhook.last_success_at = platform.iso();
      return;
    }
    webhook.last_failure_at = platform.iso();
    const wait = isLoopback(webhook.url) ? BACKOFF_MS[delivery.attempts - 1] : undefined;
    delivery.status = wait ? "pending" : "failed";
    if (wait) delivery.next_attempt_at = platform.iso(platform.later(wait, attempt));
  };
  queueMicrotask(attempt);
  return delivery;
}

interface Answer {
  status: number | null;
  body: string | null;
  error: string | null;
}

/** One attempt, signed with the webhook's current secret and the current time. */
function post(
  platform: Platform,
  { url, meta }: Webhook,
  { id, meta: { payload } }: Delivery,
): Promise<Answer> {
  return new Promise((resolve) => {
    const fail = (error: string): void => resolve({ status: null, body: null, error });
    if (!isLoopback(url)) return fail("The sandbox delivers only to loopback addresses");
    const body = Buffer.from(JSON.stringify(payload));
    const signing = {
      prefix: platform.headerPrefix,
      secret: meta.secret,
      id,
      event: payload.event,
      timestamp: platform.iso(),
      body,
    };
    const options = {
      method: "POST",
      headers: deliveryHeaders(signing),
      agent: false,
      timeout: TIMEOUT_MS,
      signal: platform.stopped.signal,
    };
    const request = (/^https/i.test(url) ? httpsRequest : httpRequest)(url, options, (response) => {
      const status = response.statusCode ?? 0;
      let text = "";
      response
        .setEncoding("utf8")
        .on("error", () => {})
        .on("data", (chunk) => {
          text += chunk;
          if (text.length > KEPT_ANSWER_LENGTH) response.destroy();
        });
      response.on("close", () => {
        const error = status >= 200 && status < 300 ? null : `The receiver answered ${status}`;
        resolve({ status, body: text.slice(0, KEPT_ANSWER_LENGTH), error });
      });
    });
    request.on("timeout", () => request.destroy(new Error("The receiver did not answer in time")));
    request.on("error", (error) => fail(error.message || "The receiver cannot be reached")).end(body);
  });
}
