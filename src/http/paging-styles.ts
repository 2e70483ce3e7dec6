import { CliError, Exit } from "../errors.ts";
import { asRecord, isRecord } from "../input/json.ts";
import type { Query } from "./client.ts";

// Every way in which the platform pages a list. The table of routes gives each list one of them.

/** One answer to a list's request. */
export interface PageRead {
  answer: Record<string, unknown>;
  /** The paging parameters that were sent for it. */
  sent: Query;
  rows: number;
  total?: number;
}

export interface PagingStyle {
  /** The parameter that sets the size of a page, and the size that is safe to ask for. */
  size?: [name: string, most: number];
  /** The parameter that moves on. */
  place?: string;
  /** How many pages in a row may bring no new row. A cursor can pass over rows that a filter leaves out. */
  patience?: number;
  /** The parameters for more rows, unless this was the last page. */
  next(page: PageRead): Query | undefined;
  /** Whether the last page says, or suggests, that the platform holds rows back. */
  isCut?(page: PageRead): boolean;
}

export const MAX_PAGE_SIZE = 100;

const ENVELOPES = ["meta", "pagination"];

/** What an answer says about its paging, at its top or in an envelope. */
export function pagingField(answer: Record<string, unknown>, ...names: string[]): unknown {
  const places = [answer, ...ENVELOPES.map((name) => answer[name])].filter(isRecord);
  return places.flatMap((place) => names.map((name) => place[name])).find((value) => value != null);
}

/** Whether an answer says itself that there are more rows than the `rows` that it has. */
export function saysMore(answer: Record<string, unknown>, rows = Infinity): boolean {
  const said = pagingField(answer, "has_more", "has_next");
  if (said !== undefined) return !!said;
  return !!pagingField(answer, "next_cursor", "nextCursor", "next_before") || rows < (totalIn(answer) ?? 0);
}

/** For a list that has no further page to ask for. `rows` is how many came, if its `total` counts those. */
export function requireNoMore(answer: unknown, rows?: number): void {
  if (!saysMore(asRecord(answer), rows)) return;
  const message =
    "the platform has more rows of this list than it gives, and no known way to ask for the rest";
  throw new CliError(Exit.temporary, "list_incomplete", message);
}

export function totalIn(answer: Record<string, unknown>): number | undefined {
  const count = pagingField(answer, "total", "total_items", "total_count");
  return typeof count === "number" ? count : undefined;
}

export const PAGING_FIELDS = [
  ...ENVELOPES,
  ..."page per_page limit offset total total_items total_count total_pages has_next has_more".split(" "),
  ..."cursor next_cursor nextCursor next_before".split(" "),
];

/** A short page proves nothing, as a server may give fewer than it was asked for. So in doubt, an empty one ends. */
function hasMore({ answer, rows, total }: PageRead, passed: number): boolean {
  const said = pagingField(answer, "has_more", "has_next");
  return rows > 0 && said !== false && (said === true || passed < (total ?? Infinity));
}

/** The list comes in one answer. */
export const UNPAGED: PagingStyle = { next: () => undefined };

export const numbered = (sizeParameter: string, maxSize: number): PagingStyle => ({
  size: [sizeParameter, maxSize],
  place: "page",
  next(page) {
    const number = Number(page.sent.page ?? 1);
    const isLast = number >= Number(pagingField(page.answer, "total_pages") ?? Infinity);
    return !isLast && hasMore(page, number * page.rows) ? { page: number + 1 } : undefined;
  },
});

/** Numbered pages that come as `{items, meta}`. The total is known, so `Pages` fetches them concurrently. */
export const COUNTED = numbered("limit", MAX_PAGE_SIZE);

export const BY_OFFSET: PagingStyle = {
  size: ["limit", MAX_PAGE_SIZE],
  place: "offset",
  next(page) {
    const offset = Number(page.sent.offset ?? 0) + page.rows;
    return hasMore(page, offset) ? { offset } : undefined;
  },
};

/** Each answer has a cursor in `field`, which the next request sends as `parameter`. */
export const byCursor = (parameter: string, field: string, maxSize?: number): PagingStyle => ({
  size: maxSize ? ["limit", maxSize] : undefined,
  place: parameter,
  patience: 20,
  next({ answer }) {
    const cursor = pagingField(answer, field);
    const isLast = !cursor || pagingField(answer, "has_more") === false;
    return isLast ? undefined : { [parameter]: String(cursor) };
  },
  isCut: ({ answer }) => pagingField(answer, "has_more") === true,
});

/** There is no second page. Where `limit` can be raised to `most`, a full list is read once more with a higher one. */
export function capped(usual: number, most = usual): PagingStyle {
  const isCut = ({ rows, total, sent }: PageRead): boolean =>
    total === undefined ? rows === usual || rows >= Number(sent.limit ?? usual) : rows < total;
  return {
    isCut,
    next: (page) =>
      isCut(page) && most > usual && !page.sent.limit
        ? { limit: Math.min(page.total ?? most, most) }
        : undefined,
  };
}
