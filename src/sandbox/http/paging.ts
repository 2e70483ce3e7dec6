import * as v from "valibot";
import { type Call, refuse, withoutMeta } from "./call.ts";
import { digits, queryOf, whole } from "./requests.ts";

export const byPage = <T>(all: T[], page: number, size: number): T[] =>
  all.slice((page - 1) * size, page * size);

export function pageOf<T extends object>(
  call: Call,
  all: T[],
  show: (item: T) => object = withoutMeta,
  defaultLimit = 20,
): object {
  const { page, limit } = queryOf(call, { page: whole(1), limit: whole(defaultLimit, 100) });
  const total_pages = Math.ceil(all.length / limit);
  return {
    items: byPage(all, page, limit).map(show),
    meta: {
      page,
      limit,
      total_items: all.length,
      total_pages,
      has_next: page < total_pages,
      has_prev: page > 1,
    },
  };
}

// With an offset or a cursor, the shape of the answer differs from route to route, so these give only the rows.

export function byOffset<T>(call: Call, all: T[], fallback: number, max: number) {
  const { limit, offset } = queryOf(call, {
    limit: whole(fallback, max),
    offset: v.optional(digits(0), "0"),
  });
  return { rows: all.slice(offset, offset + limit), total: all.length, limit, offset };
}

export function byCursor<T>(call: Call, all: T[], size: number): { rows: T[]; next: string | null } {
  const cursor = call.req.query("cursor");
  const place = cursor ? Buffer.from(cursor, "base64url").toString() : "at 0";
  const start = Number(/^at (\d+)$/.exec(place)?.[1]);
  if (Number.isNaN(start)) refuse(400, "Unknown cursor");
  const end = start + size;
  const next = end < all.length ? Buffer.from(`at ${end}`).toString("base64url") : null;
  return { rows: all.slice(start, end), next };
}
