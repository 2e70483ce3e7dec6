import * as v from "valibot";
import { CliError, Exit } from "../errors.ts";
import { asRecord, excessIn, isRecord, parseJson, toJsonText } from "../input/json.ts";
import { mismatch } from "../input/mismatch.ts";
import type { HttpResponse } from "./transport.ts";

/** A field that is only displayed. Any value passes, so a change on the platform cannot break a command. */
export const shown = v.optional(v.unknown());

/** For answers whose shape is not published: nothing is required, not even a body. */
export const Anything = v.unknown();

export const AnyRecord = v.looseObject({ id: shown });

export const looksLikeHtml = (text: string): boolean => /^\s*</.test(text);

export function htmlAnswer(status?: number): CliError {
  const fix = "check the base URL, and any proxy or sign-in portal in between";
  return new CliError(Exit.failure, "bad_response", "the answer is an HTML page, not JSON", { status, fix });
}

export function brokenAnswer(status?: number): CliError {
  return new CliError(Exit.temporary, "bad_response", "the answer is not JSON, or was cut short", { status });
}

/** Checks a 2xx answer and returns it as it came: unknown fields and their order are kept. */
export function decode<T>(response: HttpResponse, schema: v.GenericSchema<T>): T {
  const { status } = response;
  const text = response.body.toString();
  const value = parseJson(text);
  if (looksLikeHtml(text)) throw htmlAnswer(status);
  const excess = value === undefined && excessIn(text);
  if (excess) throw new CliError(Exit.failure, "response_too_large", `the answer is ${excess}`, { status });
  // An empty body, or a word such as "OK", is an answer where none is required. Broken JSON never is.
  if (value === undefined && (/^\s*[[{]/.test(text) || mismatch(schema, value))) throw brokenAnswer(status);
  return checked(value, schema, status);
}

/** The value itself, once it is known to fit the schema. */
export function checked<T>(value: unknown, schema: v.GenericSchema<T>, status?: number): T {
  const problem = mismatch(schema, value);
  if (!problem) return value as T;
  throw new CliError(Exit.failure, "bad_response", `the answer has an unexpected shape: ${problem}`, {
    status,
  });
}

/** `may fail itself`: it may be a record, such as a delivery, whose `status` and `error` are its own. */
export type AnswerKind = "may fail itself";

/** What an answer says went wrong, although its status is 2xx. */
export function failureIn(answer: unknown, kind?: AnswerKind): string | undefined {
  if (!isRecord(answer)) return undefined;
  const { error, errors, status }: Record<string, unknown> = kind && "status" in answer ? {} : answer;
  const isDenied = ["success", "ok", "pushed", "deleted", "revoked"].some((name) => answer[name] === false);
  const reasons = [error, errors].flat().filter((reason) => reason && toJsonText(reason) !== "{}");
  if (!isDenied && reasons.length === 0 && !/^(error|fail)/i.test(String(status))) {
    return undefined;
  }
  const words = [...reasons, answer]
    .flatMap((part) => (isRecord(part) ? [part.message, part.detail] : [part]))
    .find((part) => typeof part === "string");
  return words?.slice(0, 500) ?? "no reason given";
}

/** The same for a read, where a field such as `revoked` or `status` may just be a part of what was read. */
export function failureInRead(answer: unknown): string | undefined {
  const { pushed: _, deleted: __, revoked: ___, ...envelope } = asRecord(answer);
  return failureIn(envelope, "may fail itself");
}

/** A record that may come alone or as the field `name` of an envelope. */
export function unwrap(answer: unknown, name: string): Record<string, unknown> {
  const record = isRecord(answer) && isRecord(answer[name]) ? answer[name] : answer;
  return asRecord(record);
}

/** A record with the secret that the platform shows this once. */
export interface Issued {
  record: Record<string, unknown>;
  secret: string;
}
