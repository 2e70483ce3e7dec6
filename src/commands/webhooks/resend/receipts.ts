import { type Delivery, hasStatus, listDeliveries } from "../../../api/webhooks.ts";
import { Exit, ignoring } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { groupBy } from "../../../input/grouping.ts";
import {
  createdAt,
  deliveriesSince,
  horizonOf,
  isFinished,
  POLL_EVERY_MS,
  restsUntilAfter,
} from "../log/reading.ts";
import type { Prints } from "./prints.ts";

const FIRST_LOOK_MS = 250;

/** A delivery whose fate is awaited. */
export interface Awaited {
  row: Delivery;
  /** Set if it was resent, so that its copy counts. The platform may not tell that one's id. */
  copy?: { id?: string };
}

export interface Receipt {
  receiver: "accepted" | "refused" | "pending";
  /** The delivery that shows it, where that is known for sure. */
  delivery?: Delivery;
}

/** The end of the log, for `Receipts`, where none of it has been read. */
export async function latestDeliveries(api: Api, id: string): Promise<Delivery[]> {
  const [newest] = await listDeliveries(api, id, { limit: 1 }).all();
  return newest ? deliveriesSince(api, id, createdAt(newest) ?? 0) : [];
}

/** Reads from one webhook's log what the receiver made of some deliveries. */
export class Receipts {
  readonly #rows: Map<string, Delivery>;
  readonly #earlier: Set<string>;
  #receipts = new Map<Awaited, Receipt>();

  /** `before` is the end of the log from before any resend, oldest first. */
  constructor(
    private readonly webhookId: string,
    before: Delivery[],
    private readonly prints: Prints,
  ) {
    this.#rows = new Map(before.map((row) => [row.id, row]));
    this.#earlier = new Set(this.#rows.keys());
  }

  of(awaited: Awaited): Receipt {
    return this.#receipts.get(awaited) ?? { receiver: "pending" };
  }

  /** Looks until all is decided, or nothing more will be by `deadline`, or the signal aborts. */
  async follow(api: Api, awaited: Awaited[], deadline: number): Promise<void> {
    const { clock, signal } = api.options;
    const mayChange = ({ receiver, delivery }: Receipt): boolean =>
      receiver === "pending" && !(delivery && restsUntilAfter(delivery, deadline));
    for (let pause = FIRST_LOOK_MS; awaited.some((one) => mayChange(this.of(one))); pause *= 2) {
      await clock.sleep(Math.min(pause, POLL_EVERY_MS), signal);
      if (signal?.aborted) return;
      await this.#look(api, awaited).catch(ignoring(Exit.temporary));
    }
  }

  async #look(api: Api, awaited: Awaited[]): Promise<void> {
    for (const row of await deliveriesSince(api, this.webhookId, horizonOf([...this.#rows.values()]))) {
      this.#rows.set(row.id, row);
    }
    const rowOf = ({ row, copy }: Awaited): Delivery | undefined => {
      if (!copy) return this.#rows.get(row.id);
      return copy.id === undefined || this.#earlier.has(copy.id) ? undefined : this.#rows.get(copy.id);
    };
    const named = new Set(awaited.map(rowOf));
    const unnamed = awaited.filter((one) => !rowOf(one));
    const others = [...this.#rows.values()].filter((row) => !this.#earlier.has(row.id) && !named.has(row));
    this.#receipts = new Map([
      ...awaited.map((one): [Awaited, Receipt] => [one, receiptOf(rowOf(one))]),
      ...(unnamed.length > 0 ? await this.#match(api, unnamed, others) : []),
    ]);
  }

  /** Finds copies among the `fresh` rows by their payloads. Without those, all that could be one must agree. */
  async #match(api: Api, resent: Awaited[], fresh: Delivery[]): Promise<[Awaited, Receipt][]> {
    const rows = [...resent.map(({ row }) => row), ...fresh];
    await this.prints.read(api, rows);
    const isBlind = rows.some((row) => !this.prints.of(row));
    // A delivery that was named has no known kind.
    const hasKinds = resent.every(({ row }) => row.event_type !== undefined);
    const keyOf = (row: Delivery): unknown =>
      (isBlind ? hasKinds && row.event_type : this.prints.of(row)?.content) ?? "";
    const candidates = groupBy(fresh, keyOf);
    // A copy whose id is known may only be late, and is not guessed at.
    const sought = resent.filter(({ copy }) => !isBlind || copy?.id === undefined);
    return [...groupBy(sought, ({ row }) => keyOf(row))].flatMap(([key, alike]) => {
      const copies = candidates.get(key) ?? [];
      return alike.map((one, at): [Awaited, Receipt] => [
        one,
        copies.length === alike.length ? receiptOf(copies[at]) : jointReceipt(copies, alike.length),
      ]);
    });
  }
}

function receiptOf(delivery: Delivery | undefined): Receipt {
  if (!delivery || !isFinished(delivery)) return { receiver: "pending", delivery };
  return { receiver: hasStatus(delivery, "sent") ? "accepted" : "refused", delivery };
}

function jointReceipt(candidates: Delivery[], needed: number): Receipt {
  if (candidates.length < needed || !candidates.every(isFinished)) return { receiver: "pending" };
  return { receiver: candidates.every((row) => hasStatus(row, "sent")) ? "accepted" : "refused" };
}
