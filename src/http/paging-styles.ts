import { CliError, Exit } from "../errors.ts";
import { asRecord, isRecord } from "../input/json.ts";
import { fitsTemplate } from "./address.ts";
import type { Query } from "./client.ts";

// Every way in which the platform pages a list, but for `{items, meta}`, which is in paging.ts.

/** One answer to a list's request. */
export interface Turn {
  answer: Record<string, unknown>;
  /** The paging parameters that were sent for it. */
  sent: Query;
  rows: number;
  total?: number;
}

export interface PagingStyle {
  routes: string[];
  /** The parameter that sets the size of a page, and the size that is safe to ask for. */
  size?: [name: string, most: number];
  /** The parameter that moves on. */
  place?: string;
  /** How many pages in a row may bring no new row. A cursor can pass over rows that a filter leaves out. */
  patience?: number;
  /** The parameters for more rows, unless this was the last page. */
  next(turn: Turn): Query | undefined;
  /** Whether the last page says, or suggests, that the platform holds rows back. */
  isCut?(turn: Turn): boolean;
}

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
function hasMore({ answer, rows, total }: Turn, passed: number): boolean {
  const said = pagingField(answer, "has_more", "has_next");
  return rows > 0 && said !== false && (said === true || passed < (total ?? Infinity));
}

const numbered = (size: PagingStyle["size"], routes: string[]): PagingStyle => ({
  routes,
  size,
  place: "page",
  next(turn) {
    const page = Number(turn.sent.page ?? 1);
    const isLast = page >= Number(pagingField(turn.answer, "total_pages") ?? Infinity);
    return !isLast && hasMore(turn, page * turn.rows) ? { page: page + 1 } : undefined;
  },
});

const byOffset = (routes: string[]): PagingStyle => ({
  routes,
  size: ["limit", 100],
  place: "offset",
  next(turn) {
    const offset = Number(turn.sent.offset ?? 0) + turn.rows;
    return hasMore(turn, offset) ? { offset } : undefined;
  },
});

const byCursor = (
  place: string,
  field: string,
  routes: string[],
  size?: PagingStyle["size"],
): PagingStyle => ({
  routes,
  size,
  place,
  patience: 20,
  next({ answer }) {
    const cursor = pagingField(answer, field);
    const isLast = !cursor || pagingField(answer, "has_more") === false;
    return isLast ? undefined : { [place]: String(cursor) };
  },
  isCut: ({ answer }) => pagingField(answer, "has_more") === true,
});

/** There is no second page. Where `limit` can be raised, the list is read once more with a higher one. */
function capped(usual: number, routes: string[], most = usual): PagingStyle {
  const isCut = ({ rows, total, sent }: Turn): boolean =>
    total === undefined ? rows === usual || rows >= Number(sent.limit ?? usual) : rows < total;
  return {
    routes,
    isCut,
    next: (turn) =>
      isCut(turn) && most > usual && !turn.sent.limit
        ? { limit: Math.min(turn.total ?? most, most) }
        : undefined,
  };
}

const STYLES: PagingStyle[] = [
  numbered(["limit", 1000], ["/audit"]),
  numbered(["per_page", 100], ["/repositories/{id}/branches", "/integrations/azure_repos/repositories"]),
  byOffset(["/repositories/{id}/supply-chain/components", "/asset-discovery/assets", "/run-logs"]),
  byCursor("cursor", "cursor", ["/scans/{id}/trace"], ["limit", 100]),
  byCursor("cursor", "next_cursor", [
    "/containers/registries/{id}/repositories",
    "/containers/registries/{id}/versions",
  ]),
  byCursor("cursor", "nextCursor", ["/knowledge/sources/{id}/documents"]),
  byCursor("before", "next_before", ["/llm-requests"]),
  capped(60, ["/knowledge"], 100_000),
  capped(25, ["/domains/{id}/test-users/{id}/inbox"], 100),
  capped(20, ["/asset-discovery"], 100),
  capped(50, ["/chat", "/containers/images/{id}/scans"]),
];

/** The lists that come as `{items, meta}`. */
const COUNTED = [
  "/scans",
  "/vulnerabilities",
  "/domains",
  "/repositories",
  "/pr-reviews",
  "/pr-reviews/findings",
  "/webhooks/{id}/deliveries",
];

export const isCounted = (path: string): boolean => COUNTED.some((route) => fitsTemplate(route, path));

/** A list that none of the styles names comes in one answer. */
export function styleOf(path: string): PagingStyle {
  const style = STYLES.find(({ routes }) => routes.some((route) => fitsTemplate(route, path)));
  return style ?? { routes: [], next: () => undefined };
}
