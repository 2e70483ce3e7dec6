import * as v from "valibot";
import { reasonOf } from "../errors.ts";
import { excessIn } from "./json.ts";
import { lineAt } from "./text.ts";

/** Where and how a value misses a schema. The value itself is left out, since it may be a secret. */
export function mismatch(schema: v.GenericSchema, value: unknown): string | undefined {
  const issue = v.safeParse(schema, value, { abortEarly: true }).issues?.[0];
  return (
    issue &&
    `${v.getDotPath(issue) ?? "the top level"} is ${issue.input === undefined ? "missing" : "invalid"}`
  );
}

/** Why a text is not JSON, without quoting it: it may hold a secret. */
export function jsonProblem(text: string): string {
  if (text.trim() === "") return "empty";
  const excess = excessIn(text);
  if (excess) return excess;
  try {
    JSON.parse(text);
  } catch (error) {
    const reason = reasonOf(error);
    const position = /^Unexpected end/.test(reason) ? text.length : reason.match(/position (\d+)/)?.[1];
    if (position) return `not JSON (line ${lineAt(text, Number(position))})`;
  }
  return "not JSON";
}

/** What is wrong with a file's `text`, whose parsed `value` is `undefined` if it is not JSON. */
export function damageIn(text: string, value: unknown, schema: v.GenericSchema): string | undefined {
  return value === undefined ? `it is ${jsonProblem(text)}` : mismatch(schema, value);
}
