import * as v from "valibot";
import type { Webhook, WebhookFields } from "../../../api/webhooks.ts";
import type { Api } from "../../../http/client.ts";
import { distinct } from "../../../input/grouping.ts";
import { timeOf } from "../../../input/time.ts";
import { normalUrl } from "../../../input/url.ts";

// What `SecretLedger` keeps for one platform, and what follows from it.

/** A request that was seen not to have landed still explains a change for this long. Later ones are someone else's. */
const GRACE_MS = 10 * 60_000;

const Prefix = v.nullable(v.string());

/** A rotation, with the prefix that it replaces, or a create, with the webhooks that had its URL already. */
const Subject = v.variant("kind", [
  v.object({ kind: v.literal("rotation"), id: v.string(), secret_prefix: Prefix }),
  v.object({
    kind: v.literal("create"),
    url: v.string(),
    business_unit: v.nullable(v.string()),
    workspace: v.nullable(v.string()),
    others: v.array(v.string()),
  }),
]);
export type Subject = v.InferInput<typeof Subject>;

const Request = v.object({
  key: v.string(),
  unsure_until: v.string(),
  subject: Subject,
  /** Set once it has been waited for, and had not landed. */
  overdue: v.optional(v.boolean()),
});
export type Request = v.InferInput<typeof Request>;

export const Notes = v.object({
  /** Requests for a secret that was never seen to be handed over. */
  requests: v.array(Request),
  /** Secrets that nobody has. Each stays lost for as long as its webhook shows that prefix. */
  lost: v.array(v.object({ id: v.string(), secret_prefix: Prefix })),
  /** Webhooks that were made for `url`, and that the platform lists under another. */
  respelled: v.optional(v.array(v.object({ id: v.string(), url: v.string() }))),
});
export type Notes = v.InferInput<typeof Notes>;

const textIn = (value: unknown): string | null => (typeof value === "string" ? value : null);
const mayBeSame = (one: unknown, other: unknown): boolean => !one || !other || one === other;

export function rotationOf(id: string, before: Webhook | undefined): Subject {
  return { kind: "rotation", id, secret_prefix: textIn(before?.secret_prefix) };
}

/** An API token does not tell its workspace, so the webhooks that it sees are asked. */
export function createOf({ url, business_unit = null }: WebhookFields, before: Webhook[], api: Api): Subject {
  return {
    kind: "create",
    url: normalUrl(url),
    business_unit,
    workspace: api.options.pin?.id ?? textIn(before[0]?.organization_id),
    others: before.filter((webhook) => normalUrl(webhook.url) === normalUrl(url)).map(({ id }) => id),
  };
}

/** Once the secret of the webhook `id` is handed over, earlier requests for the same one no longer matter. */
export function withSecretOf(done: Subject, id: unknown, notes: Notes): Notes {
  const isSame = (other: Subject): boolean => {
    if (done.kind === "rotation") return other.kind === "rotation" && other.id === done.id;
    if (other.kind !== "create" || !mayBeSame(other.workspace, done.workspace)) return false;
    return other.url === done.url && other.business_unit === done.business_unit;
  };
  const owner = done.kind === "rotation" ? done.id : id;
  return {
    ...notes,
    requests: notes.requests.filter(({ subject }) => !isSame(subject)),
    lost: notes.lost.filter((one) => one.id !== owner),
  };
}

/** Whether a webhook shows that a request has landed. A rotation that no prefix can show is taken to have. */
function showsLanded(webhook: Webhook, { subject, overdue, unsure_until }: Request): boolean {
  const changedAt = timeOf(subject.kind === "create" ? webhook.created_at : webhook.updated_at) ?? 0;
  if (overdue && changedAt > (timeOf(unsure_until) ?? Infinity) + GRACE_MS) return false;
  if (subject.kind === "rotation")
    return webhook.id === subject.id && webhook.secret_prefix !== subject.secret_prefix;
  const plain = (unit: unknown): string => (textIn(unit) ?? "").trim().toLowerCase();
  return (
    normalUrl(webhook.url) === subject.url &&
    !subject.others.includes(webhook.id) &&
    (webhook.business_unit === undefined || plain(webhook.business_unit) === plain(subject.business_unit)) &&
    mayBeSame(webhook.organization_id, subject.workspace)
  );
}

/** The notes, as these webhooks leave them: a request that landed has lost its secret, and a new prefix ends that. */
export function reviewed(notes: Notes, webhooks: Webhook[]): Notes {
  const landed = (request: Request): Webhook[] => webhooks.filter((webhook) => showsLanded(webhook, request));
  const newlyLost = distinct(notes.requests.flatMap(landed));
  const stillLost = notes.lost.filter(({ id, secret_prefix }) => {
    const webhook = webhooks.find((one) => one.id === id);
    return !webhook || (!newlyLost.includes(webhook) && mayBeSame(webhook.secret_prefix, secret_prefix));
  });
  // Without a prefix to compare, a rotation may be still to come.
  const isBlind = ({ subject }: Request): boolean =>
    subject.kind === "rotation" && subject.secret_prefix === null;
  return {
    ...notes,
    requests: notes.requests.filter((request) => isBlind(request) || landed(request).length === 0),
    lost: [
      ...stillLost,
      ...newlyLost.map(({ id, secret_prefix }) => ({ id, secret_prefix: textIn(secret_prefix) })),
    ],
  };
}
