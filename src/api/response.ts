import * as v from "valibot";
import { CliError, Exit, type ExitCode } from "../errors.ts";
import type { HttpResponse } from "./transport.ts";

/** A field that is only displayed. Any value passes, so a change on the platform cannot break a command. */
export const shown = v.optional(v.unknown());

/** For answers whose shape is not published: nothing is required, not even a body. */
export const Anything = v.unknown();

export const AnyRecord = v.looseObject({ id: shown });

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value of a JSON text, or `undefined` if it is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.replace(/^\uFEFF/, ""));
  } catch {
    return undefined;
  }
}

/** Where and how a value misses a schema. The value itself is left out, since it may be a secret. */
export function mismatch(schema: v.GenericSchema, value: unknown): string | undefined {
  const issue = v.safeParse(schema, value, { abortEarly: true }).issues?.[0];
  return (
    issue &&
    `${v.getDotPath(issue) ?? "the top level"} is ${issue.input === undefined ? "missing" : "invalid"}`
  );
}

export const looksLikeHtml = (text: string): boolean => /^\s*</.test(text);

export function htmlAnswer(status?: number): CliError {
  const fix = "check the base URL, and any proxy or sign-in portal in between";
  return new CliError(Exit.failure, "bad_response", "the answer is an HTML page, not JSON", { status, fix });
}

/** Checks a 2xx answer and returns it as it came: unknown fields and their order are kept. */
export function decode<T>(response: HttpResponse, schema: v.GenericSchema<T>): T {
  const { status } = response;
  const text = response.body.toString();
  const value = parseJson(text);
  if (looksLikeHtml(text)) throw htmlAnswer(status);
  const problem = mismatch(schema, value);
  // An empty body, or a word such as "OK", is an answer where none is required. Broken JSON never is.
  if (!problem && (value !== undefined || !/^\s*[[{]/.test(text))) return value as T;
  throw value === undefined
    ? new CliError(Exit.temporary, "bad_response", "the answer is not JSON, or was cut short", { status })
    : new CliError(Exit.failure, "bad_response", `the answer has an unexpected shape: ${problem}`, {
        status,
      });
}

const BY_STATUS: Record<number, [ExitCode, string]> = {
  400: [Exit.usage, "bad_request"],
  401: [Exit.signIn, "unauthorized"],
  402: [Exit.denied, "payment_required"],
  403: [Exit.denied, "forbidden"],
  404: [Exit.notFound, "not_found"],
  408: [Exit.temporary, "timeout"],
  422: [Exit.usage, "invalid_request"],
  429: [Exit.temporary, "rate_limited"],
};

const BY_CODE = new Map<string, ExitCode>([
  ["workspace_session_changed", Exit.signIn],
  ["idempotency_request_in_progress", Exit.temporary],
]);

/** The failure that a non-2xx answer stands for. `secrets` are masked, should the server echo them. */
export function refusal({ status, headers, body }: HttpResponse, secrets: string[]): CliError {
  const text = secrets.reduce((masked, secret) => masked.replaceAll(secret, "********"), body.toString());
  if (status < 400) {
    const target = String(headers.location ?? "an unnamed address").replace(/[?#].*/, "");
    const message = `the server redirects to ${target} (${status}), and redirects are never followed`;
    return new CliError(Exit.failure, "redirect", message, { status, fix: "check the base URL" });
  }
  const parsed = parseJson(text);
  const fields = isRecord(parsed) ? parsed : {};
  const nested = isRecord(fields.error) ? fields.error : isRecord(fields.detail) ? fields.detail : {};
  const field = (...names: string[]): string | undefined =>
    names
      .flatMap((name) => [fields[name], nested[name]])
      .find((value): value is string => typeof value === "string" && value !== "")
      ?.slice(0, 500);

  const [exit, usualCode] =
    BY_STATUS[status] ??
    (status >= 500 ? [Exit.temporary, "server_error"] : [Exit.failure, "request_failed"]);
  const code = field("code", "error_code") ?? usualCode;
  const message =
    field("detail", "error", "message") ??
    validationErrors(fields.detail) ??
    `the server answered ${status}${looksLikeHtml(text) ? " with an HTML page, perhaps a proxy's" : ""}`;
  const topUp = field("topup_url");
  return new CliError(BY_CODE.get(code) ?? exit, code, message, {
    status,
    requiredScope: field("required_scope"),
    hint: field("hint"),
    docs: field("docs"),
    fix: topUp && `add credits at ${topUp}`,
    currentWorkspace: field("current_organization_id"),
  });
}

function validationErrors(detail: unknown): string | undefined {
  const problems = Array.isArray(detail) ? detail.filter(isRecord).slice(0, 5) : [];
  const lines = problems.map(({ loc, msg }) => [[loc].flat().join("."), msg].filter(Boolean).join(": "));
  return lines.join("; ") || undefined;
}

/** How long the server asks us to wait, from seconds or a date. */
export function retryAfterMs({ headers }: HttpResponse, now: number): number | undefined {
  const value = String(headers["retry-after"] ?? "").trim();
  const wait = /^\d+(\.\d+)?$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now;
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}

/** A record that may come alone or as the field `name` of an envelope. */
export function unwrap(answer: unknown, name: string): Record<string, unknown> {
  const record = isRecord(answer) && isRecord(answer[name]) ? answer[name] : answer;
  return isRecord(record) ? record : {};
}

/** A record with the secret that the platform shows this once. */
export interface Issued {
  record: Record<string, unknown>;
  secret: string;
}
