import * as v from "valibot";
import { CliError, Exit } from "../errors.ts";
import type { Api, Query } from "./client.ts";

const MAX_PAGE_SIZE = 100;
const STABLE_READ_TRIES = 3;

const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const Meta = v.looseObject({
  total_items: count,
  total_pages: v.optional(count),
  has_next: v.optional(v.boolean()),
});

export interface PagingOptions<T> {
  query?: Query;
  /** Stop after this many items. */
  limit?: number;
  /** A filter that the API lacks, applied here. */
  keep?: (item: T) => boolean;
}

/** One pass over a paged list: pages in order, fetched side by side, with repeats dropped. */
export class Pages<T extends { id?: unknown }> implements AsyncIterable<T[]> {
  /** The platform's count, as of the last page read. */
  total = 0;
  /** Distinct items read, before `keep` and `limit`. */
  read = 0;
  pagesRead = 0;
  /** Whether `limit` left items out. */
  truncated = false;
  #totalChanged = false;
  readonly #schema: v.GenericSchema<{ items: T[]; meta: v.InferInput<typeof Meta> }>;

  constructor(
    private readonly api: Api,
    private readonly path: string,
    item: v.GenericSchema<T>,
    readonly options: PagingOptions<T> = {},
  ) {
    this.#schema = v.looseObject({ items: v.array(item), meta: Meta });
  }

  /** After a whole pass: whether the list moved while it was read, so that items may be missing. */
  get shifted(): boolean {
    return !this.truncated && (this.#totalChanged || this.read !== this.total);
  }

  async *[Symbol.asyncIterator](): AsyncIterator<T[]> {
    const { query, limit = Infinity, keep } = this.options;
    const size = keep ? MAX_PAGE_SIZE : Math.min(limit, MAX_PAGE_SIZE);
    const fetch = (page: number) => {
      const request = this.api.get(this.path, this.#schema, { ...query, page, limit: size });
      // A page fetched ahead may fail before its turn, or never get one.
      request.catch(() => {});
      return request;
    };

    const seen = new Set<unknown>();
    const ahead = [fetch(1)];
    let requested = 1;
    let room = limit;
    for (let page = 1, next = ahead.shift(); next; page++, next = ahead.shift()) {
      const { items, meta } = await next;
      this.#totalChanged ||= page > 1 && meta.total_items !== this.total;
      this.total = meta.total_items;
      this.pagesRead = page;
      const fresh = items.filter(({ id }) => id === undefined || seen.size < seen.add(id).size);
      this.read += fresh.length;
      const kept = keep ? fresh.filter(keep) : fresh;
      const taken = kept.slice(0, room);
      room -= taken.length;

      const lastPage = Math.max(
        meta.total_pages ?? Math.ceil(this.total / size),
        page + Number(!!meta.has_next),
      );
      const wanted = keep ? lastPage : Math.min(lastPage, page + Math.ceil(room / size));
      // A whole page without a new item means that the server is not paging, and would never end.
      const done = room === 0 || fresh.length === 0;
      while (!done && requested < wanted && ahead.length < this.api.options.concurrency) {
        ahead.push(fetch(++requested));
      }
      this.truncated = room === 0 && (kept.length > taken.length || this.read < this.total);
      if (taken.length > 0) yield taken;
      if (done) return;
    }
  }

  async all(): Promise<T[]> {
    const items: T[] = [];
    for await (const page of this) items.push(...page);
    return items;
  }
}

/**
 * Reads a list that must be whole, again if it moved meanwhile. One item leaving and another arriving
 * keeps every count right and still hides a third, so a list of several pages must read the same twice.
 */
export async function readWhole<T extends { id: string }>(open: () => Pages<T>): Promise<T[]> {
  for (let tried = 0; tried < STABLE_READ_TRIES; tried++) {
    const first = open();
    const items = await first.all();
    if (first.shifted) continue;
    if (first.pagesRead === 1) return items;
    const second = open();
    const again = await second.all();
    const ids = new Set(items.map(({ id }) => id));
    if (!second.shifted && again.length === ids.size && again.every(({ id }) => ids.has(id))) return again;
  }
  const message = `the list kept changing while it was read (${STABLE_READ_TRIES} tries), so it may not be whole`;
  throw new CliError(Exit.temporary, "list_unstable", message, { fix: "run it again" });
}
