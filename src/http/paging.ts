import * as v from "valibot";
import { CliError, Exit } from "../errors.ts";
import { distinct } from "../input/grouping.ts";
import { toJsonText } from "../input/json.ts";
import type { Api, ApiRequest, Query } from "./client.ts";
import { MAX_PAGE_SIZE, pagingField } from "./paging-styles.ts";
import type { Headers } from "./transport.ts";

const STABLE_READ_TRIES = 3;

const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const Meta = v.looseObject({
  page: v.optional(v.unknown()),
  total_items: count,
  total_pages: v.optional(count),
  has_next: v.optional(v.boolean()),
});

type Meta = v.InferInput<typeof Meta>;

interface Page<T> {
  items: T[];
  meta: Meta;
}

const pageOf = <T>(item: v.GenericSchema<T>): v.GenericSchema<Page<T>> =>
  v.looseObject({ items: v.array(item), meta: Meta });

/** One page alone, for a search in a sorted list. */
export async function readPage<T>(
  api: Api,
  request: Pick<ApiRequest, "path">,
  item: v.GenericSchema<T>,
  page: number,
): Promise<{ items: T[]; total: number }> {
  const { items, meta } = await api.get(request, pageOf(item), { page, limit: MAX_PAGE_SIZE });
  return { items, total: meta.total_items };
}

export interface PagingOptions<T> {
  query?: Query;
  headers?: Headers;
  /** Stop after this many items. */
  limit?: number;
  pageSize?: number;
  /** A filter that the API lacks, applied here. */
  keep?: (item: T) => boolean;
  /** For a sorted list: whether nothing is wanted after the page that ends with this item. */
  endsAt?: (last: T) => boolean;
}

/** One pass over a paged list: pages in order, fetched side by side, with repeats dropped. */
export class Pages<T extends { id?: unknown }> implements AsyncIterable<T[]> {
  /** The platform's count, as of the last page read. */
  total = 0;
  /** Distinct items read, before `keep` and `limit`. */
  read = 0;
  /** Items passed on. */
  taken = 0;
  pagesRead = 0;
  /** Whether `limit` left items out. */
  truncated = false;
  /** Whether the server promised more, and then only repeated itself. */
  #hasStalled = false;
  #hasEnough = false;
  #isInconsistent = false;
  /** The count on the first page, and whether a later one was higher, or lower than the one before it. */
  #counts = { first: 0, hasGrown: false, hasShrunk: false };
  readonly #schema: v.GenericSchema<Page<T>>;

  constructor(
    private readonly api: Api,
    private readonly request: Pick<ApiRequest, "path">,
    item: v.GenericSchema<T>,
    readonly options: PagingOptions<T> = {},
  ) {
    this.#schema = pageOf(item);
  }

  /** Whether the pages so far disagree with each other, or with their own `meta`. */
  get isInconsistent(): boolean {
    return this.#isInconsistent;
  }

  /** After a pass: whether items may be missing, other than by `limit`. */
  get shifted(): boolean {
    return !this.truncated && (this.#isInconsistent || (this.read !== this.total && !this.#hasEnough));
  }

  /** Fails after the last page if items that were there all along may be missing. New ones may be. */
  async *[Symbol.asyncIterator](): AsyncIterator<T[]> {
    yield* this.pass();
    const { first, hasGrown, hasShrunk } = this.#counts;
    const lacksItems = this.shifted && (!hasGrown || hasShrunk || this.read < first);
    if (this.options.endsAt ? this.#hasStalled : lacksItems) throw unstableList(this);
  }

  /** The pages, for a caller that looks at `shifted` itself. */
  async *pass(): AsyncGenerator<T[]> {
    const { query, headers, limit = Infinity, pageSize = MAX_PAGE_SIZE, keep, endsAt } = this.options;
    const size = keep ? pageSize : Math.min(limit, pageSize);
    const fetch = (page: number) => {
      const request = this.api.json(
        { method: "GET", path: this.request.path, headers, query: { ...query, page, limit: size } },
        this.#schema,
      );
      // A page fetched ahead may fail before it is awaited, or never be.
      request.catch(() => {});
      return request;
    };

    // New items push old ones onto later pages, so only reading one page at a time is sure to reach the end without a gap.
    const mostAhead = endsAt ? 1 : this.api.options.concurrency;
    const seen = new Set<unknown>();
    const ahead = [fetch(1)];
    let requested = 1;
    let room = limit;
    for (let page = 1, next = ahead.shift(); next; page++, next = ahead.shift()) {
      const answer = await next;
      const { items } = answer;
      const meta = pagingField({ ...answer }, "has_more") ? { ...answer.meta, has_next: true } : answer.meta;
      const hasTotalChanged = page > 1 && meta.total_items !== this.total;
      const hasGrown = page > 1 && meta.total_items > this.total;
      if (page === 1) this.#counts.first = meta.total_items;
      else if (hasTotalChanged) this.#counts[hasGrown ? "hasGrown" : "hasShrunk"] = true;
      this.total = meta.total_items;
      this.pagesRead = page;
      const fresh = items.filter(({ id }) => !isId(id) || seen.size < seen.add(keyOf(id)).size);
      this.read += fresh.length;
      this.#isInconsistent ||=
        hasTotalChanged || fresh.length < items.length || contradicts(meta, page, this.read);
      const kept = keep ? fresh.filter(keep) : fresh;
      const taken = kept.slice(0, room);
      room -= taken.length;
      this.taken += taken.length;

      const lastPage = Math.max(
        // A server may give smaller pages than it was asked for.
        meta.total_pages ?? page + Math.ceil((this.total - this.read) / size),
        page + Number(!!meta.has_next),
      );
      const wanted = keep ? lastPage : Math.min(lastPage, page + Math.ceil(room / size));
      const last = items.at(-1);
      this.#hasEnough = !!last && !!endsAt?.(last);
      // Repeats alone mean that the server is not paging, and would never end, unless new items pushed them here.
      const isStuck = !(hasGrown && last) && !fresh.some(({ id }) => isId(id) || this.read <= this.total);
      this.#hasStalled = isStuck && !this.#hasEnough && this.read < this.total;
      const done = room === 0 || this.#hasEnough || isStuck;
      while (!done && requested < wanted && ahead.length < mostAhead) {
        ahead.push(fetch(++requested));
      }
      this.truncated =
        room === 0 && (kept.length > taken.length || (this.read < this.total && !this.#hasEnough));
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

const isId = (id: unknown): boolean => (id ?? "") !== "";

const keyOf = (id: unknown): unknown => (typeof id === "object" ? toJsonText(id) : id);

/** Every part of `meta` must tell the same story as the `read` rows up to and including this page. */
function contradicts(meta: Meta, page: number, read: number): boolean {
  const hasMore = read < meta.total_items;
  const lastPage = read === 0 ? Math.max(1, meta.total_pages ?? 1) : meta.total_pages;
  return (
    read > meta.total_items ||
    Number(meta.page ?? page) !== page ||
    (meta.has_next ?? hasMore) !== hasMore ||
    (meta.total_pages !== undefined && (hasMore ? page >= meta.total_pages : page !== lastPage))
  );
}

export interface WholeOptions {
  /** For a list that nothing joins or leaves, or where a missing item errs on the safe side. */
  once?: boolean;
  /** For a list that items join only at its end: reads the id of the last. If that stays, none has arrived. */
  newest?(): Promise<unknown>;
}

/**
 * Reads a list that must be whole, again if it moved meanwhile. One item leaving and another arriving keeps every
 * count right and still hides a third, so by default a list of several pages must read the same twice.
 */
export async function readWhole<T extends { id?: unknown }>(
  open: () => Pages<T>,
  { once = false, newest }: WholeOptions = {},
): Promise<T[]> {
  const readOnce = async (): Promise<{ items: T[]; pagesRead: number } | undefined> => {
    const pages = open();
    const items: T[] = [];
    for await (const page of pages.pass()) {
      if (pages.isInconsistent) return undefined;
      items.push(...page);
    }
    return pages.shifted ? undefined : { items, pagesRead: pages.pagesRead };
  };
  for (let tried = 0; tried < STABLE_READ_TRIES; tried++) {
    const lastBefore = await newest?.();
    const first = await readOnce();
    if (!first) continue;
    if (once || first.pagesRead === 1) return first.items;
    if (newest && lastBefore === (await newest())) return first.items;
    if (newest) continue;
    const ids = new Set(first.items.map(({ id }) => id));
    const again = (await readOnce())?.items;
    if (again?.length === ids.size && again.every(({ id }) => ids.has(id))) return again;
  }
  const message = `the list kept changing, or contradicting its own counts (${STABLE_READ_TRIES} tries), so it may not be whole`;
  throw new CliError(Exit.temporary, "list_unstable", message, { fix: "run it again" });
}

export function unstableList({ read, total }: { read: number; total: number }): CliError {
  const counts = total || !read ? ` (got ${read} of ${total})` : "";
  const message = `the list changed while it was read, or contradicts its own counts${counts}, so rows may be missing`;
  return new CliError(Exit.temporary, "list_unstable", message, { fix: "run it again" });
}

/** The API takes one asset's filter at a time. This has what any of them matches, once, or without any the whole list. */
export async function ofEachAsset<T extends { id: unknown }>(
  assets: Query[],
  read: (asset: Query) => Promise<T[]>,
): Promise<T[]> {
  return assets.length > 1 ? distinct((await Promise.all(assets.map(read))).flat()) : read(assets[0] ?? {});
}

/** The API takes one status at a time too. Several are picked out here, which keeps the order. */
export function withStatuses(query: Query, statuses: readonly string[]): PagingOptions<{ status?: unknown }> {
  return statuses.length > 1
    ? { query, keep: ({ status }) => statuses.includes(String(status)) }
    : { query: { ...query, status: statuses[0] } };
}
