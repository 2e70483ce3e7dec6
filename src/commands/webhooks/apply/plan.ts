import {
  eventsOf,
  identityOf,
  isEnabled,
  unitOf,
  type Webhook,
  type WebhookFields,
} from "../../../api/webhooks.ts";
import { EVENT_NAMES, TEST_EVENT } from "../../../domain/webhooks/events.ts";
import { groupBy } from "../../../input/grouping.ts";
import { didYouMean } from "../../../input/near-match.ts";
import { normalUrl } from "../../../input/url.ts";
import type { Entry, WebhookFile } from "./read-file.ts";

/** `fields` is what is sent: all for a new webhook, and otherwise what differs. */
export type Step =
  | { action: "create"; url: string; fields: WebhookFields; webhook?: undefined }
  | { action: "update" | "keep" | "delete"; url: string; fields: WebhookFields; webhook: Webhook };

export interface Plan {
  /** The file's entries in their order, and then with `prune` the deletions. */
  steps: Step[];
  /** The webhooks that the file does not have. */
  unlisted: Webhook[];
}

interface PlanOptions {
  prune: boolean;
  /** What to do about webhooks that nothing tells apart. */
  fixForDuplicates(duplicates: Webhook[]): string;
}

/** The steps that make the `live` webhooks match the file. An entry that could mean either of two is refused. */
export function planChanges(
  file: WebhookFile,
  live: Webhook[],
  { prune, fixForDuplicates }: PlanOptions,
): Plan {
  requireKnownEvents(file, live);
  const liveByUrl = groupBy(live, ({ url }) => normalUrl(url));
  const matches = new Map(
    [...groupBy(file.entries, ({ url }) => normalUrl(url))].flatMap(([url, entries]) =>
      pair(file, entries, liveByUrl.get(url) ?? [], fixForDuplicates),
    ),
  );
  const listed = new Set(matches.values());
  const unlisted = live.filter((webhook) => !listed.has(webhook));
  const deletions = unlisted.map(
    (webhook): Step => ({ action: "delete", url: String(webhook.url), fields: {}, webhook }),
  );
  return {
    steps: [...file.entries.map((entry) => stepFor(entry, matches.get(entry))), ...(prune ? deletions : [])],
    unlisted,
  };
}

/** An event that is newer than this tool is taken for real once the platform shows it. */
function requireKnownEvents({ entries, errorAt }: WebhookFile, live: Webhook[]): void {
  const known = new Set(["*", ...EVENT_NAMES, ...live.flatMap(eventsOf)]);
  const unknown = entries.flatMap(({ events }) => events).find(({ name }) => !known.has(name));
  if (!unknown) return;
  const { name, line } = unknown;
  if (name === TEST_EVENT) throw errorAt(line, `${name} cannot be subscribed to; every webhook gets it`);
  throw errorAt(
    line,
    `unknown event "${name.slice(0, 60)}"${didYouMean(name, [...known])}`,
    "see them with: pentestctl webhooks events",
  );
}

/** Pairs the entries and the webhooks of one URL. Where either are several, the business unit tells them apart. */
function pair(
  { errorAt }: WebhookFile,
  entries: Entry[],
  webhooks: Webhook[],
  fixForDuplicates: PlanOptions["fixForDuplicates"],
): [Entry, Webhook | undefined][] {
  if (entries.length === 1 && webhooks.length <= 1) return entries.map((entry) => [entry, webhooks[0]]);
  const identityOfEntry = ({ url, unit }: Entry): string => identityOf({ url, business_unit: unit });
  const [wanted, existing] = [groupBy(entries, identityOfEntry), groupBy(webhooks, identityOf)];
  const idsOf = (some: Webhook[]): string => some.map(({ id }) => id).join(", ");
  return entries.map((entry) => {
    const [first] = wanted.get(identityOfEntry(entry)) ?? [];
    if (first !== entry)
      throw errorAt(entry.line, `the entry at line ${first?.line} has the same URL and business unit`);
    const found = existing.get(identityOfEntry(entry)) ?? [];
    if (found.length > 1) {
      const fix = fixForDuplicates(found);
      throw errorAt(entry.line, `several webhooks have this URL and business unit: ${idsOf(found)}`, fix);
    }
    if (found[0] || entry.unit !== undefined) return [entry, found[0]];
    const spare = webhooks.filter((one) => !wanted.has(identityOf(one)));
    if (spare.length === 0) return [entry, undefined];
    const problem = `several webhooks have this URL, and this entry does not say which it is: ${idsOf(spare)}`;
    const fix = `add business_unit: ${spare.map(unitOf).join(" or ")}, or null for a new one for the whole workspace`;
    throw errorAt(entry.line, problem, fix);
  });
}

function stepFor({ url, events: named, active, unit }: Entry, webhook: Webhook | undefined): Step {
  const events = eventsOf({ events: named.map(({ name }) => name) });
  if (!webhook) {
    return {
      action: "create",
      url,
      fields: { url, events, is_active: active ?? true, business_unit: unit ?? undefined },
    };
  }
  const fields: WebhookFields = {
    ...(String(events) !== String(eventsOf(webhook)) && { events }),
    ...(active !== undefined && active !== isEnabled(webhook) && { is_active: active }),
    ...(unit !== undefined && unit !== unitOf(webhook) && { business_unit: unit }),
  };
  return { action: Object.keys(fields).length > 0 ? "update" : "keep", url, fields, webhook };
}
