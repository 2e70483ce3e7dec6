import * as v from "valibot";
import { type Call, refuse } from "./call.ts";

// Reading a request's body and query, and the schemas of their usual fields.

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

export function queryOf<E extends v.ObjectEntries>(call: Call, entries: E) {
  return valid(v.object(entries), call.req.query());
}

/** For a request whose fields are all optional. An empty body counts as `{}`. */
export async function optionalBodyOf<S extends v.GenericSchema>(
  call: Call,
  schema: S,
): Promise<v.InferOutput<S>> {
  return (await call.req.text()) ? bodyOf(call, schema) : valid(schema, {});
}

export const filled = v.pipe(v.string(), v.nonEmpty());
export const count = v.pipe(v.number(), v.integer(), v.minValue(0));
export const positive = v.pipe(v.number(), v.integer(), v.minValue(1));
export const anyObject = v.custom<Record<string, unknown>>(
  (value) => typeof value === "object" && value !== null && !Array.isArray(value),
  "must be an object",
);
export const link = v.pipe(v.string(), v.url(), v.regex(/^https?:/i, "must be http or https"));

export const optionalText = v.optional(v.string());
export const optionalTexts = v.optional(v.array(v.string()));
export const textsOrNone = v.optional(v.array(v.string()), []);
export const optionalFlag = v.optional(v.boolean());
export const optionalDate = v.optional(
  v.pipe(
    v.string(),
    v.check((value) => !Number.isNaN(Date.parse(value)), "must be a date"),
  ),
);

/** A whole number in a query. */
export const digits = (min: number, max = 1e9) =>
  v.pipe(v.string(), v.transform(Number), v.integer(), v.minValue(min), v.maxValue(max));

export const whole = (fallback: number, max?: number) => v.optional(digits(1, max), String(fallback));

export const oneOf = <const T extends string[]>(...options: T) => v.optional(v.picklist(options));

/** A comma list in a query. */
export const someOf = <const T extends string[]>(...options: T) =>
  v.optional(
    v.pipe(
      v.string(),
      v.transform((list) => list.split(",")),
      v.array(v.picklist(options)),
    ),
  );

/** Without the fields that are undefined, which would erase a record's own. */
export function given<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}
