import * as v from "valibot";
import { identityOf, type Webhook, type WebhookFields } from "../../api/webhooks.ts";
import type { Api } from "../../http/client.ts";
import { distinct } from "../../input/grouping.ts";
import { timeOf } from "../../input/time.ts";
import { normalUrl } from "../../input/url.ts";

// The format in which `SecretLedger` stores requests for a secret, and the rules that tell a secret is lost.

/** For this long, a change is still blamed on an overdue request. A later change is someone else's. */
const GRACE_MS = 10 * 60_000;

const Prefix = v.nullable(v.string());

/** A rotation has the prefix of the secret that it replaces. A create has the `others` that had its URL already. */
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
type Create = Extract<Subject, { kind: "create" }>;

const Request = v.object({
  key: v.string(),
  unsure_until: v.string(),
  subject: Subject,
  /** Set once it has been waited for, and had not taken effect. */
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
export function createOf({ url, business_unit = null }: WebhookFields, before: Webhook[], api: Api): Create {
  return {
    kind: "create",
    url: normalUrl(url),
    business_unit,
    workspace: api.options.pin?.id ?? textIn(before[0]?.organization_id),
    others: before.filter((webhook) => normalUrl(webhook.url) === normalUrl(url)).map(({ id }) => id),
  };
}

/** Once the secret of the webhook `id` is handed over, earlier requests for the same one no longer matter. */
export function withoutRequestsFor(done: Subject, id: unknown, notes: Notes): Notes {
  const isSame = (other: Subject): boolean => {
    if (done.kind === "rotation") return other.kind === "rotation" && other.id === done.id;
    if (other.kind !== "create" || !mayBeSame(other.workspace, done.workspace)) return false;
    return identityOf(other) === identityOf(done);
  };
  const owner = done.kind === "rotation" ? done.id : id;
  return {
    ...notes,
    requests: notes.requests.filter(({ subject }) => !isSame(subject)),
    lost: notes.lost.filter((one) => one.id !== owner),
  };
}

/** Whether a webhook can be the result of a create. A record that omits its unit or workspace may have any. */
export function mayBeMadeBy(webhook: Webhook, create: Create): boolean {
  return (
    identityOf({ business_unit: create.business_unit, ...webhook }) === identityOf(create) &&
    !create.others.includes(webhook.id) &&
    mayBeSame(webhook.organization_id, create.workspace)
  );
}

/** Whether a webhook shows that a request took effect. If the old prefix is unknown, a rotation is assumed to have. */
function showsEffectOf(webhook: Webhook, { subject, overdue, unsure_until }: Request): boolean {
  const changedAt = timeOf(subject.kind === "create" ? webhook.created_at : webhook.updated_at) ?? 0;
  if (overdue && changedAt > (timeOf(unsure_until) ?? Infinity) + GRACE_MS) return false;
  if (subject.kind === "create") return mayBeMadeBy(webhook, subject);
  return webhook.id === subject.id && webhook.secret_prefix !== subject.secret_prefix;
}

/** Updates the notes from the webhooks. A request that took effect has lost its secret, until the prefix changes again. */
export function reconciled(notes: Notes, webhooks: Webhook[]): Notes {
  const changedBy = (request: Request): Webhook[] =>
    webhooks.filter((webhook) => showsEffectOf(webhook, request));
  const newlyLost = distinct(notes.requests.flatMap(changedBy));
  const stillLost = notes.lost.filter(({ id, secret_prefix }) => {
    const webhook = webhooks.find((one) => one.id === id);
    return !webhook || (!newlyLost.includes(webhook) && mayBeSame(webhook.secret_prefix, secret_prefix));
  });
  // Without a prefix to compare, a rotation may be still to come.
  const cannotBeSeen = ({ subject }: Request): boolean =>
    subject.kind === "rotation" && subject.secret_prefix === null;
  return {
    ...notes,
    requests: notes.requests.filter((request) => cannotBeSeen(request) || changedBy(request).length === 0),
    lost: [
      ...stillLost,
      ...newlyLost.map(({ id, secret_prefix }) => ({ id, secret_prefix: textIn(secret_prefix) })),
    ],
  };
}
