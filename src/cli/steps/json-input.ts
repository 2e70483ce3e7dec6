import { isUtf8 } from "node:buffer";
import { usageError } from "../../errors.ts";
import { MAX_RESPONSE_BYTES } from "../../http/body.ts";
import { excessIn, isRecord, parseJson } from "../../input/json.ts";
import { jsonProblem } from "../../input/mismatch.ts";
import { decodeInput } from "../../input/text.ts";
import type { Context } from "../context.ts";

const placeOf = (path: string): string => (path === "-" ? "stdin" : path);

/** The text of a file that the user named. `what` names it: "the request body". */
export async function readText(context: Context, path: string, what: string): Promise<string> {
  const bytes = await context.read(path, { what, maxBytes: MAX_RESPONSE_BYTES });
  const text = decodeInput(bytes, what);
  if (text.includes("\uFFFD") && !isUtf8(bytes)) throw usageError(`${what} is not UTF-8; save it as that`);
  return text;
}

/** Plain JSON, with every number and string as it was typed. The file may have comments and final commas. */
export async function readJsonText(context: Context, path: string, what: string): Promise<string> {
  const text = await readText(context, path, what);
  if (parseJson(text) !== undefined) return text;
  const subject = `${what} in ${placeOf(path)}`;
  const problem = text.trim() === "" ? "empty" : excessIn(text);
  if (problem) throw usageError(`${subject} is ${problem}`);
  const strict = (await import("../../input/typed-json.ts")).strictJson(text, (line, why) => {
    throw usageError(`${subject}, line ${line}: ${why}`);
  });
  if (parseJson(strict) === undefined) throw usageError(`${subject} is ${jsonProblem(strict)}`);
  return strict;
}

export async function readJsonObject(
  context: Context,
  path: string,
  what: string,
): Promise<Record<string, unknown>> {
  const value = parseJson(await readJsonText(context, path, what));
  if (isRecord(value) && Object.keys(value).length > 0) return value;
  throw usageError(`${what} in ${placeOf(path)} must be a JSON object with at least one field`);
}
