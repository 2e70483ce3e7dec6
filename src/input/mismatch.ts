import * as v from "valibot";

/** Where and how a value misses a schema. The value itself is left out, since it may be a secret. */
export function mismatch(schema: v.GenericSchema, value: unknown): string | undefined {
  const issue = v.safeParse(schema, value, { abortEarly: true }).issues?.[0];
  return (
    issue &&
    `${v.getDotPath(issue) ?? "the top level"} is ${issue.input === undefined ? "missing" : "invalid"}`
  );
}
