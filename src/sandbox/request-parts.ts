import * as v from "valibot";
import { bodyOf, type Call, valid } from "./http.ts";

export const filled = v.pipe(v.string(), v.nonEmpty());
export const positive = v.pipe(v.number(), v.integer(), v.minValue(1));
export const optionalText = v.optional(v.string());
export const optionalFlag = v.optional(v.boolean());

/** For a field that a released route once ignored: a value of another type still is. */
export const tolerant = <S extends v.GenericSchema>(schema: S) => v.fallback(v.optional(schema), undefined);

/** Without the fields that are undefined, which would erase a record's own. */
export function given<T extends object>(fields: T): T {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as T;
}

/** For a request whose fields are all optional, and so its body too. */
export async function optionalBodyOf<S extends v.GenericSchema>(
  call: Call,
  schema: S,
): Promise<v.InferOutput<S>> {
  return (await call.req.text()) ? bodyOf(call, schema) : valid(schema, {});
}
