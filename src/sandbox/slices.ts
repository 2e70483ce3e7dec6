import * as v from "valibot";
import { type Call, digits, queryOf, refuse, whole } from "./http.ts";

// The ways of paging other than by number. Each route makes its own envelope.

export function byOffset<T>(call: Call, all: T[], fallback: number, max: number) {
  const { limit, offset } = queryOf(call, {
    limit: whole(fallback, max),
    offset: v.optional(digits(0), "0"),
  });
  return { rows: all.slice(offset, offset + limit), total: all.length, limit, offset };
}

export function byCursor<T>(call: Call, all: T[], size: number): { rows: T[]; next: string | null } {
  const cursor = call.req.query("cursor");
  const start = cursor
    ? Number(
        Buffer.from(cursor, "base64url")
          .toString()
          .match(/^at (\d+)$/)?.[1],
      )
    : 0;
  if (Number.isNaN(start)) refuse(400, "Unknown cursor");
  const end = start + size;
  const next = end < all.length ? Buffer.from(`at ${end}`).toString("base64url") : null;
  return { rows: all.slice(start, end), next };
}
