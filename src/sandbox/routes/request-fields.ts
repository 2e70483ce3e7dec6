import * as v from "valibot";
import { bodyOf, type Call, valid } from "../http.ts";
import { DAY_MS, type Platform } from "../platform.ts";

export const text = v.optional(v.string());
export const filled = v.pipe(v.string(), v.nonEmpty());
export const flag = v.optional(v.boolean());
export const strings = v.optional(v.array(v.string()));
export const count = v.pipe(v.number(), v.integer(), v.minValue(0));
export const anyObject = v.custom<Record<string, unknown>>(
  (value) => typeof value === "object" && value !== null && !Array.isArray(value),
  "must be an object",
);
export const link = v.pipe(v.string(), v.url(), v.regex(/^https?:/i, "must be http or https"));
export const date = v.optional(
  v.pipe(
    v.string(),
    v.check((value) => !Number.isNaN(Date.parse(value)), "must be a date"),
  ),
);

export const oneOf = <const T extends string[]>(...options: T) => v.optional(v.picklist(options));

/** A whole number in a query. */
export const digits = (min: number, max = 1e9) =>
  v.pipe(v.string(), v.transform(Number), v.integer(), v.minValue(min), v.maxValue(max));
export const upTo = (max: number, fallback: number) => v.optional(digits(1, max), String(fallback));

export function queryOf<E extends v.ObjectEntries>(call: Call, entries: E) {
  return valid(v.object(entries), call.req.query());
}

/** No body counts as an empty one. */
export async function optionalBodyOf<S extends v.GenericSchema>(
  call: Call,
  schema: S,
): Promise<v.InferOutput<S>> {
  return (await call.req.text()) ? bodyOf(call, schema) : valid(schema, {});
}

/** Whether a row has each of the values that were asked for. */
export function hasAll<T extends object>(row: T, wanted: { [K in keyof T]?: unknown }): boolean {
  return Object.entries(wanted).every(([key, value]) => value === undefined || row[key as keyof T] === value);
}

/** A bare date takes in its whole UTC day. */
export const untilEndOf = (day: string | undefined): string | undefined =>
  day?.replace(/^\d{4}-\d\d-\d\d$/, "$&T23:59:59.999Z");

export interface Period {
  range: string;
  from?: string;
  to?: string;
}

export function periodOf(platform: Platform, call: Call): Period {
  const entries = { range: oneOf("7d", "30d", "90d", "all", "custom"), from: date, to: date };
  const { range = "30d", from, to } = queryOf(call, entries);
  if (range === "custom") return { range, from, to: untilEndOf(to) };
  if (range === "all") return { range };
  return { range, from: platform.iso(-Number.parseInt(range, 10) * DAY_MS), to: platform.iso() };
}
