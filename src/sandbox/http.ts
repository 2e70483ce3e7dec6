import type { Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import * as v from "valibot";
import type { Token, Workspace } from "./model.ts";
import type { Platform } from "./platform.ts";

type Variables = { token: Token; workspace: Workspace };

export type App = Hono<{ Variables: Variables }>;
export type Call = Context<{ Variables: Variables }>;
export type Routes = (app: App, platform: Platform) => void;

/** Ends the request with an `ErrorResponse`. */
export function refuse(status: ContentfulStatusCode, detail: string, more: object = {}): never {
  throw new HTTPException(status, { res: Response.json({ detail, ...more }, { status }) });
}

export function found<T>(record: T | undefined, what: string): T {
  return record ?? refuse(404, `${what} not found`);
}

export function valid<S extends v.GenericSchema>(
  schema: S,
  value: unknown,
  status: 400 | 422 = 422,
): v.InferOutput<S> {
  const result = v.safeParse(schema, value);
  if (result.success) return result.output;
  return refuse(status, `${v.getDotPath(result.issues[0]) ?? "body"}: ${result.issues[0].message}`);
}

export async function bodyOf<S extends v.GenericSchema>(call: Call, schema: S): Promise<v.InferOutput<S>> {
  return valid(schema, await call.req.json().catch(() => refuse(400, "The request body is not JSON")));
}

/** A record without the sandbox's own bookkeeping. */
export function outward<T extends object>(record: T): Omit<T, "meta"> {
  const { meta: _, ...fields } = record as T & { meta?: unknown };
  return fields;
}

export function queryOf<E extends v.ObjectEntries>(call: Call, entries: E) {
  return valid(v.object(entries), call.req.query());
}

/** A whole number in a query. */
export const digits = (min: number, max = 1e9) =>
  v.pipe(v.string(), v.transform(Number), v.integer(), v.minValue(min), v.maxValue(max));

export const whole = (fallback: number, max?: number) => v.optional(digits(1, max), String(fallback));

export const byPage = <T>(all: T[], page: number, size: number): T[] =>
  all.slice((page - 1) * size, page * size);

export function pageOf<T extends object>(
  call: Call,
  all: T[],
  show: (item: T) => object = outward,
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

export function paged<T extends object>(
  call: Call,
  all: T[],
  show?: (item: T) => object,
  defaultLimit?: number,
): Response {
  return call.json(pageOf(call, all, show, defaultLimit));
}

export function contains(text: string, search: string | undefined): boolean {
  return search === undefined || text.toLowerCase().includes(search.toLowerCase());
}

/** Whether a row has each of the values that were asked for. */
export function hasAll<T extends object>(row: T, wanted: { [K in keyof T]?: unknown }): boolean {
  return Object.entries(wanted).every(([key, value]) => value === undefined || row[key as keyof T] === value);
}

export function isWithin(time: string, from: string | undefined, to: string | undefined): boolean {
  return !(from && Date.parse(time) < Date.parse(from)) && !(to && Date.parse(time) > Date.parse(to));
}
