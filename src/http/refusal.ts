import { CliError, type ErrorDetails, Exit, type ExitCode } from "../errors.ts";
import { asRecord, isRecord, parseJson } from "../input/json.ts";
import { API_PREFIX } from "./address.ts";
import { looksLikeHtml } from "./response.ts";
import type { HttpRequest, HttpResponse } from "./transport.ts";

const OTHER_PROTOCOL = "it may speak only HTTP/2, and this tool speaks HTTP/1.1";

/** The third part is what the status means, for an answer that does not say. */
const BY_STATUS: Record<number, [ExitCode, code: string, meaning?: string]> = {
  400: [Exit.usage, "bad_request"],
  401: [Exit.signIn, "unauthorized"],
  402: [Exit.denied, "payment_required", "payment is required, so the workspace may be out of credits"],
  403: [Exit.denied, "forbidden", "this credential is not allowed to do that"],
  404: [Exit.notFound, "not_found"],
  407: [Exit.failure, "request_failed", "a proxy wants a valid user name and password"],
  408: [Exit.temporary, "timeout"],
  422: [Exit.usage, "invalid_request"],
  426: [Exit.failure, "request_failed", OTHER_PROTOCOL],
  429: [Exit.temporary, "rate_limited", "too many requests"],
  505: [Exit.failure, "request_failed", OTHER_PROTOCOL],
};

/** Besides 5xx: "see other" and a gateway's time-out can both come after the work was done. */
const MAY_FOLLOW_A_WRITE = [303, 408];

const STILL_OPEN = ["idempotency_request_in_progress", "idempotency_outcome_unknown"];

export interface Refusal {
  error: CliError;
  /** Whether a write may have been made all the same. */
  mayHaveActed: boolean;
}

/** What a non-2xx answer stands for. `secrets` are masked, should the server echo them. */
export function refusal(
  request: Pick<HttpRequest, "method" | "url">,
  { status, headers, body }: HttpResponse,
  secrets: string[],
): Refusal {
  const mayHaveActed = (status >= 500 && status !== 505) || MAY_FOLLOW_A_WRITE.includes(status);
  if (status < 400) {
    const target = String(headers.location ?? "an unnamed address").replace(/[?#].*/, "");
    const message = `the server redirects to ${target} (${status}), and redirects are never followed`;
    const details = { status, fix: "check the base URL" };
    return { error: new CliError(Exit.failure, "redirect", message, details), mayHaveActed };
  }

  const text = secrets.reduce((masked, secret) => masked.replaceAll(secret, "********"), body.toString());
  const said = readErrorBody(text);
  const [usualExit, usualCode, meaning] =
    BY_STATUS[status] ??
    (status >= 500 ? [Exit.temporary, "server_error"] : [Exit.failure, "request_failed"]);
  const code = said.code ?? usualCode;
  const page = looksLikeHtml(text) ? " with an HTML page, perhaps a proxy's" : "";
  const message = said.message ?? `the server answered ${status}${page}${meaning ? `: ${meaning}` : ""}`;
  const isStillOpen = !said.isFinal && (STILL_OPEN.includes(code) || (status === 409 && said.isRetrySafe));

  let exit = usualExit;
  if (code === "workspace_session_changed") exit = Exit.signIn;
  else if (isStillOpen) exit = Exit.temporary;
  else if (said.isFinal && exit === Exit.temporary) exit = Exit.failure;
  const error = new CliError(exit, code, message, { status, ...said.details });
  return {
    error: status === 404 ? notFound(error, request, said.message) : error,
    mayHaveActed: mayHaveActed || isStillOpen,
  };
}

interface ErrorBody {
  code?: string;
  message?: string;
  isRetrySafe: boolean;
  isFinal: boolean;
  details: ErrorDetails;
}

function readErrorBody(text: string): ErrorBody {
  const parsed = parseJson(text);
  const fields = asRecord(parsed);
  const nested = isRecord(fields.error) ? fields.error : isRecord(fields.detail) ? fields.detail : {};
  const values = (...names: string[]): unknown[] => names.flatMap((name) => [fields[name], nested[name]]);
  const field = (...names: string[]): string | undefined =>
    values(...names)
      .find((value): value is string => typeof value === "string" && value !== "")
      ?.slice(0, 500);
  const topUp = field("topup_url");
  return {
    code: field("code", "error_code"),
    message: field("detail", "error", "message") ?? validationErrors(fields.detail),
    isRetrySafe: values("retry_safe").includes(true),
    isFinal: values("terminal").includes(true),
    details: {
      requiredScope: field("required_scope"),
      hint: field("hint"),
      docs: field("docs"),
      fix: topUp && `add credits at ${topUp}`,
      currentWorkspace: field("current_organization_id"),
    },
  };
}

function validationErrors(detail: unknown): string | undefined {
  const problems = Array.isArray(detail) ? detail.filter(isRecord).slice(0, 5) : [];
  const lines = problems.map(({ loc, msg }) => [[loc].flat().join("."), msg].filter(Boolean).join(": "));
  return lines.join("; ") || undefined;
}

/** Names what was asked for. A 404 that is about the route and not a record most likely comes from the base URL. */
function notFound(
  error: CliError,
  { method, url }: Pick<HttpRequest, "method" | "url">,
  said: string | undefined,
): CliError {
  const message = `${error.message} (${method} ${url.pathname})`;
  const basePath = url.pathname.slice(0, url.pathname.indexOf(`${API_PREFIX}/`));
  const isAboutRoute = /^(page )?not found\W*$|\b(route|endpoint)\b/i.test(said ?? "");
  const isMisrouted = said === undefined || (basePath !== "" && isAboutRoute);
  if (!isMisrouted && !/\/(api|dashboard)$/i.test(basePath)) return error.with({ message });
  const guess = basePath ? `; it may be just ${url.origin}` : "";
  return error.with({ message, isMisrouted, fix: `check the base URL, ${url.origin}${basePath}${guess}` });
}

/** How long the server asks us to wait, from seconds or a date. */
export function retryAfterMs({ headers }: HttpResponse, now: number): number | undefined {
  const value = String(headers["retry-after"] ?? "").trim();
  const wait = /^\d+(\.\d+)?$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now;
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}
