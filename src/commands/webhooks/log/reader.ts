import {
  type Delivery,
  deliveryPage,
  getDelivery,
  hasStatus,
  listDeliveries,
  type Webhook,
} from "../../../api/webhooks.ts";
import type { Api } from "../../../http/client.ts";
import type { Pages } from "../../../http/paging.ts";
import { MAX_PAGE_SIZE } from "../../../http/paging-styles.ts";
import { isRecord, toJsonText } from "../../../input/json.ts";
import { timeOf } from "../../../input/time.ts";

// Every read of a webhook's delivery log. The platform pages it newest first, and it grows while it is read.

/** How often a command that follows the log reads it. */
export const POLL_EVERY_MS = 2000;

/** A read stops within a page of the newest known delivery, so ids older than this many can be forgotten. */
const REMEMBERED_IDS = 100 * MAX_PAGE_SIZE;

export const createdAt = (delivery: Delivery): number | undefined => timeOf(delivery.created_at);

const isBefore = (delivery: Delivery, time: number): boolean => (createdAt(delivery) ?? time) < time;

const progressOf = ({ status, attempts }: Delivery): string => `${status} ${attempts}`;

export const isFinished = (delivery: Delivery): boolean =>
  hasStatus(delivery, "sent") || hasStatus(delivery, "failed");

/** Whether waiting is of use: it is unfinished, and the platform's next attempt is due by `deadline`. */
export const mayFinishBy = (delivery: Delivery, deadline: number): boolean =>
  !isFinished(delivery) && (timeOf(delivery.next_attempt_at) ?? 0) <= deadline;

/** A stable sort. If any delivery lacks its time, all keep their order. */
export function oldestFirst(items: Delivery[]): Delivery[] {
  const timed = items.map((item) => ({ item, time: createdAt(item) ?? Number.NaN }));
  if (timed.some(({ time }) => Number.isNaN(time))) return items;
  return timed.sort((a, b) => a.time - b.time).map(({ item }) => item);
}

/** Follows one log. It goes by ids and by the platform's timestamps, since this machine's clock may be off. */
export class LogTail {
  /** The progress of each known delivery, by its id. */
  readonly #known = new Map<string, string>();
  /** When the oldest unfinished delivery was created. Nothing before it can change. */
  #unfinishedSince: number | undefined;

  /** Starts after the deliveries that are in the log now. */
  static async atEnd(api: Api, id: string): Promise<LogTail> {
    const pages = listDeliveries(api, id, { limit: MAX_PAGE_SIZE });
    const latest = (await pages.all()).reverse();
    const oldest = pages.truncated ? latest[0] : undefined;
    const tail = new LogTail(id, (oldest && createdAt(oldest)) ?? -Infinity, oldest?.id);
    tail.markRead(latest);
    return tail;
  }

  /** The same, but `readChanges` also covers each delivery that is unfinished now, however old it is. */
  static async withUnfinished(api: Api, id: string): Promise<LogTail> {
    const queries = [
      { limit: MAX_PAGE_SIZE },
      { query: { status: "pending" } },
      { query: { status: "sending" } },
    ];
    const rows = (await Promise.all(queries.map((one) => listDeliveries(api, id, one).all()))).flat();
    const starts = rows.filter((row, at) => at === 0 || !isFinished(row)).map((row) => createdAt(row) ?? 0);
    const tail = new LogTail(
      id,
      starts.reduce((a, b) => Math.min(a, b), starts[0] ?? 0),
    );
    await tail.readChanges(api);
    return tail;
  }

  /** Deliveries from before `since` are ignored. So are `skipUpTo` and all before it, whatever their timestamps. */
  constructor(
    private readonly id: string,
    private readonly since: number,
    private readonly skipUpTo?: string,
  ) {}

  /** The deliveries that are new since the last read, oldest first. If there is none, this takes one request. */
  async readNew(api: Api): Promise<Delivery[]> {
    return this.markRead((await this.#read(api)).filter(({ id }) => !this.#known.has(id)));
  }

  /** The deliveries that are new, or whose status or number of attempts has changed, oldest first. */
  async readChanges(api: Api): Promise<Delivery[]> {
    const rows = await this.#read(api, this.#unfinishedSince);
    const unfinished = rows.find((row) => !isFinished(row));
    this.#unfinishedSince = unfinished && (createdAt(unfinished) ?? 0);
    return this.markRead(rows.filter((row) => this.#known.get(row.id) !== progressOf(row)));
  }

  /** The ids that have been read so far. */
  get ids(): Set<string> {
    return new Set(this.#known.keys());
  }

  /** Keeps later reads from returning these again as they are. Returns `rows`. */
  markRead(rows: Delivery[]): Delivery[] {
    for (const row of rows) if (!isBefore(row, this.since)) this.#known.set(row.id, progressOf(row));
    for (const id of this.#known.keys()) {
      if (this.#known.size <= REMEMBERED_IDS || this.#unfinishedSince !== undefined) break;
      this.#known.delete(id);
    }
    return rows;
  }

  /** Pages back to a known delivery, and further to `backTo` if that is set. */
  async #read(api: Api, backTo?: number): Promise<Delivery[]> {
    const endsAt = (last: Delivery): boolean =>
      isBefore(last, this.since) ||
      (this.#known.has(last.id) && (backTo === undefined || isBefore(last, backTo)));
    const rows = oldestFirst((await listDeliveries(api, this.id, { endsAt }).all()).reverse());
    const start = rows.findIndex(({ id }) => id === this.skipUpTo) + 1;
    return rows.slice(start).filter((row) => !isBefore(row, this.since));
  }
}

export interface DeliveryFilter {
  status?: string;
  event?: string;
  since?: number;
}

export function matchesFilter(row: Delivery, { status, event, since = -Infinity }: DeliveryFilter): boolean {
  return (!status || hasStatus(row, status)) && (!event || row.event_type === event) && !isBefore(row, since);
}

/** Newest first. The platform filters only by status, so the rest is done here. */
export function searchLog(api: Api, id: string, filter: DeliveryFilter, limit: number): Pages<Delivery> {
  const { status, event, since } = filter;
  return listDeliveries(api, id, {
    query: { status },
    limit,
    keep: event || since !== undefined ? (row) => matchesFilter(row, filter) : undefined,
    endsAt: since === undefined ? undefined : (last) => isBefore(last, since),
  });
}

/**
 * When a failing webhook began to fail: the time of its first delivery after the last success. That success
 * alone would not tell, since a quiet month may follow it. The log is bisected, so a long one costs little.
 */
export async function failingSince(api: Api, webhook: Webhook): Promise<unknown> {
  const success = timeOf(webhook.last_success_at) ?? -Infinity;
  let first: Delivery | undefined;
  for (let [low, high, page] = [1, 1, 1]; low <= high; page = Math.ceil((low + high) / 2)) {
    const { items, total } = await deliveryPage(api, webhook.id, page);
    if (page === 1) high = Math.ceil(total / Math.max(1, items.length));
    const later = items.filter((delivery) => !isBefore(delivery, success));
    first = later.findLast((delivery) => !hasStatus(delivery, "sent")) ?? first;
    if (later.length === 0) high = page - 1;
    else if (later.length === items.length) low = page + 1;
    else break;
  }
  // What failed may be the retry of a delivery from before the success.
  const isProven = first && (createdAt(first) ?? Infinity) <= (timeOf(webhook.last_failure_at) ?? 0);
  return isProven ? first?.created_at : webhook.last_failure_at;
}

/** The body that was sent, if the record has it. Text is kept byte for byte; an object has to be serialised again. */
export function payloadIn({ payload }: Delivery): Buffer | undefined {
  if (typeof payload === "string") return payload.trim() ? Buffer.from(payload) : undefined;
  return isRecord(payload) && Object.keys(payload).length > 0 ? Buffer.from(toJsonText(payload)) : undefined;
}

/** A row of the list may lack the payload, so this usually costs a request. */
export async function readPayload(api: Api, webhookId: string, row: Delivery): Promise<Buffer | undefined> {
  return payloadIn(row) ?? payloadIn(await getDelivery(api, webhookId, row.id));
}
