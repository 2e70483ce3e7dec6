import { Exit, ignoring } from "../errors.ts";
import { asRecord, toJsonText } from "../input/json.ts";
import type { Api, Query } from "./client.ts";
import { Pages, unstableList } from "./paging.ts";
import { COUNTED, type PagingStyle, requireNoMore, saysMore, totalIn, UNPAGED } from "./paging-styles.ts";
import { AnyRecord, Anything } from "./response.ts";
import { type Row, type RowsAt, rowsIn } from "./rows.ts";
import type { Headers } from "./transport.ts";

/** One pass over a list, whatever its paging. It fails after its last rows if some are missing. The figures hold from then on. */
export interface List<T> extends AsyncIterable<T[]> {
  options: { limit?: number; keep?: unknown };
  /** The platform's count, or 0 if it gives none. */
  total: number;
  read: number;
  taken: number;
  /** Whether `limit` left rows out. */
  truncated: boolean;
  /** Whether it has just as many rows as the platform ever gives, and does not say if there are more. */
  isCapped?: boolean;
  /** What the first answer has beside the rows. */
  beside?: Row;
  /** The paging parameters of the last page, for `from`. */
  lastPage?: Query;
}

export interface ListRequest extends RowsAt {
  path: string;
  paging?: PagingStyle;
}

export interface ListOptions {
  query?: Query;
  headers?: Headers;
  limit?: number;
  pageSize?: number;
  /** Where to start, for a list that grows at its end. */
  from?: Query;
}

/** Reads a list in the paging style of its route. */
export function openList(api: Api, request: ListRequest, options: ListOptions = {}): List<Row> {
  return request.paging === COUNTED
    ? new Pages(api, request, AnyRecord, options)
    : new SerialPages(api, request, options);
}

/** Each request follows from the answer before it. Rows that a later page repeats are dropped. */
class SerialPages implements List<Row> {
  total = 0;
  read = 0;
  taken = 0;
  truncated = false;
  isCapped = false;
  beside: Row | undefined;
  lastPage: Query | undefined;
  readonly #seen = new Set<string>();

  constructor(
    private readonly api: Api,
    private readonly request: ListRequest,
    readonly options: ListOptions,
  ) {}

  async *[Symbol.asyncIterator](): AsyncIterator<Row[]> {
    const { api, options } = this;
    const { path, paging: style = UNPAGED } = this.request;
    const { query, headers, limit = Infinity, pageSize = Infinity } = options;
    // One more than is wanted tells whether there are more.
    const size = style.size && { [style.size[0]]: Math.min(style.size[1], pageSize, limit + 1) };
    const asked = new Set<string>();
    let fruitless = 0;
    let firstTotal: number | undefined;
    let hasShrunk = false;
    let last: Row = {};
    for (let sent = options.from ?? {}; ; ) {
      const request = api.json(
        { method: "GET", path, headers, query: { ...query, ...size, ...sent } },
        Anything,
      );
      // How far a cap can be raised is not published.
      const found = await (sent.limit ? request.catch(ignoring(Exit.usage)) : request);
      if (found === undefined && sent.limit) return requireNoMore(last, this.read);
      const { rows, beside } = rowsIn(found, this.request);
      const answer = asRecord(found);
      const page = { answer, sent, rows: rows.length, total: totalIn(answer) };
      hasShrunk ||= (page.total ?? Infinity) < this.total;
      firstTotal ??= page.total ?? 0;
      last = answer;
      this.total = page.total ?? 0;
      this.beside ??= beside;
      this.lastPage = sent;

      const fresh = this.#fresh(rows);
      const taken = fresh.slice(0, limit - this.taken);
      const next = style.next(page);
      this.taken += taken.length;
      this.truncated = taken.length < fresh.length || (this.taken === limit && saysMore(answer, this.read));
      this.isCapped = !this.truncated && !!style.isCut?.(page) && (!next || !!next.limit);
      if (taken.length > 0) yield taken;

      if (this.truncated) return;
      fruitless = fresh.length > 0 ? 0 : fruitless + 1;
      // A server that only repeats itself is not paging, and would never end.
      if (!next || fruitless > (style.patience ?? 0) || asked.has(toJsonText(next))) {
        const promisesMore =
          !!next &&
          !!style.patience &&
          (rows.length > 0 || fruitless > style.patience || !!style.isCut?.(page));
        if (!style.place) return requireNoMore(answer, this.read);
        if (hasShrunk || promisesMore || (!options.from && this.read < firstTotal)) throw unstableList(this);
        return next ? undefined : requireNoMore(answer);
      }
      asked.add(toJsonText(next));
      sent = next;
    }
  }

  /** Equal rows of one page are all kept: without an id, they may be different things. */
  #fresh(rows: Row[]): Row[] {
    const keyed = rows.map((row) => ({ row, key: toJsonText(row.id ?? row.event_id ?? row) }));
    const fresh = keyed.filter(({ key }) => !this.#seen.has(key));
    for (const { key } of fresh) this.#seen.add(key);
    this.read += fresh.length;
    return fresh.map(({ row }) => row);
  }
}
