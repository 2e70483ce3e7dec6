import { type Delivery, hasStatus, listDeliveries } from "../../../api/webhooks.ts";
import type { Api } from "../../../http/client.ts";
import { MAX_PAGE_SIZE } from "../../../http/paging-styles.ts";
import { timeOf } from "../../../input/time.ts";

// A webhook's log of deliveries is paged newest first, and grows while it is read.

/** How often a command that follows the log asks for it. */
export const POLL_EVERY_MS = 2000;

/** A read ends within a page of the newest delivery that is known, so it never meets older ones than these again. */
const REMEMBERED = 100 * MAX_PAGE_SIZE;

export const createdAt = (delivery: Delivery): number | undefined => timeOf(delivery.created_at);

export const isBefore = (delivery: Delivery, time: number): boolean => (createdAt(delivery) ?? time) < time;

export function isFinished(delivery: Delivery): boolean {
  return hasStatus(delivery, "sent") || hasStatus(delivery, "failed");
}

/** Whether its next attempt comes too late to be waited for. */
export const restsUntilAfter = (delivery: Delivery, deadline: number): boolean =>
  (timeOf(delivery.next_attempt_at) ?? 0) > deadline;

/** For a log that is oldest first: nothing can change before its oldest delivery that is still under way. */
export function horizonOf(log: Delivery[]): number {
  const delivery = log.find((one) => !isFinished(one)) ?? log.at(-1);
  return (delivery && createdAt(delivery)) ?? 0;
}

/** Deliveries of one moment keep their order, as all do if any lacks its time. */
export function oldestFirst(items: Delivery[]): Delivery[] {
  const timed = items.map((item) => ({ item, time: createdAt(item) ?? Number.NaN }));
  if (timed.some(({ time }) => Number.isNaN(time))) return items;
  return timed.sort((a, b) => a.time - b.time).map(({ item }) => item);
}

/** The log, oldest first, back to the page whose last delivery `endsAt` picks. */
async function readBack(api: Api, id: string, endsAt: (last: Delivery) => boolean): Promise<Delivery[]> {
  return oldestFirst((await listDeliveries(api, id, { endsAt }).all()).reverse());
}

/** Oldest first. */
export async function deliveriesSince(api: Api, id: string, since: number): Promise<Delivery[]> {
  const log = await readBack(api, id, (last) => isBefore(last, since));
  return log.filter((delivery) => !isBefore(delivery, since));
}

/** Gives each new delivery once. It goes by ids and by the platform's own times, since this machine's clock may be off. */
export class LogTail {
  readonly #known: Set<string>;

  /** Starts behind what is in the log now. */
  static async atEnd(api: Api, id: string): Promise<LogTail> {
    const pages = listDeliveries(api, id, { limit: MAX_PAGE_SIZE });
    const known = (await pages.all()).reverse();
    const oldest = pages.truncated ? known[0] : undefined;
    return new LogTail(id, (oldest && createdAt(oldest)) ?? -Infinity, known, oldest?.id);
  }

  /** `floorId` is the oldest of `known`, where the log goes on below it. */
  constructor(
    private readonly id: string,
    private readonly since: number,
    known: Delivery[] = [],
    private readonly floorId?: string,
  ) {
    this.#known = new Set(known.map((delivery) => delivery.id));
  }

  /** What has been logged since the last call, oldest first. With nothing new, that takes one request. */
  async next(api: Api): Promise<Delivery[]> {
    const isOld = (delivery: Delivery): boolean =>
      this.#known.has(delivery.id) || isBefore(delivery, this.since);
    const log = await readBack(api, this.id, isOld);
    const floor = log.findIndex(({ id }) => id === this.floorId);
    const fresh = log.slice(floor + 1).filter((delivery) => !isOld(delivery));
    for (const { id } of fresh) this.#known.add(id);
    for (const id of this.#known) {
      if (this.#known.size <= REMEMBERED) break;
      this.#known.delete(id);
    }
    return fresh;
  }
}
