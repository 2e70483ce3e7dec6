import { setMaxListeners } from "node:events";
import type * as v from "valibot";
import { version } from "../../package.json";
import { CliError, Exit, failedWith, interruption, toCliError } from "../errors.ts";
import { asRecord, parseJson, toJsonText } from "../input/json.ts";
import type { Clock } from "../system.ts";
import { secretsIn, withoutSecrets } from "../terminal/masking.ts";
import { API_PREFIX } from "./address.ts";
import type { Sink } from "./body.ts";
import { certificateHint } from "./certificate-errors.ts";
import { NetworkError } from "./network-error.ts";
import { type Refusal, refusal, retryAfterMs } from "./refusal.ts";
import { type AnswerKind, Anything, decode, failureIn, failureInRead } from "./response.ts";
import type { TlsFiles } from "./tls.ts";
import { type Headers, type HttpRequest, type HttpResponse, isRead, type Transport } from "./transport.ts";

const MAX_TRIES = 4;
const FIRST_BACKOFF_MS = 400;
const MAX_RETRY_AFTER_MS = 60_000;

export const USER_AGENT = `pentestctl/${version}`;

/** A list is sent as the same parameter several times. */
export type Query = Record<string, string | string[] | number | boolean | undefined>;

export interface ApiResponse extends HttpResponse {
  /** An earlier try of this write may have been made, so this answer may be a replay of it. */
  isAfterDoubt?: boolean;
}

export interface ApiRequest extends Pick<HttpRequest, "method" | "download" | "onHead"> {
  /** Below `/api/v1`. */
  path: string;
  query?: Query;
  /** Sent as JSON; a Buffer is sent as it is. */
  body?: unknown;
  headers?: Headers;
  /** A write that the platform is known to apply only once, however often it arrives. */
  repeatable?: boolean;
  /** Recognises, by its JSON, a non-2xx answer that is part of the protocol and no failure. */
  expected?: (answer: unknown) => boolean;
}

/** Where a platform is, and the certificates that it takes to reach it. */
export interface Platform {
  baseUrl: string;
  tls: TlsFiles;
}

export interface ApiOptions extends Platform {
  transport: Transport;
  clock: Clock;
  concurrency: number;
  token?: string;
  /** How the platform's own headers start, such as X-Service. */
  headerPrefix?: string;
  /** The workspace that every request must be in, and the header that says so. */
  pin?: { header: string; id: string };
  /** Besides the token: values to mask in whatever the server says. */
  secrets?: string[];
  tries?: number;
  /** For signing in and out and for undoing an elevation, whose writes may leave in read-only mode. */
  isExempt?: boolean;
  /** Aborts reads and keeps writes from starting. A write that is on its way is always waited for. */
  signal?: AbortSignal;
  /** Asked about each 401, 403 and 409. It returns a better error, or nothing to repeat the request. */
  onRefusal?: (error: CliError) => Promise<CliError | undefined>;
  /** Awaited before each write, which it may stop by failing. */
  beforeWrite?: () => Promise<void>;
  /** Wraps each request, so that a slow one can show progress. */
  track?: <T>(work: () => Promise<T>) => Promise<T>;
}

/** Makes every API request, and holds the rules for trying one again. */
export class Api {
  constructor(
    readonly options: ApiOptions,
    /** Shared by all requests, so that one `Retry-After` holds back the whole batch. */
    private readonly pause = { until: 0 },
  ) {}

  with(changes: Partial<ApiOptions>): Api {
    return new Api({ ...this.options, ...changes }, this.pause);
  }

  /** Runs `work` with reads that end after `ms` at the latest. Resolves with `undefined` if they did. */
  async within<T>(ms: number, work: (api: Api) => Promise<T>): Promise<T | undefined> {
    const { clock, signal } = this.options;
    const limit = new AbortController();
    const end = (): void => limit.abort();
    setMaxListeners(0, limit.signal);
    if (signal?.aborted) end();
    signal?.addEventListener("abort", end);
    const cancel = clock.after(ms, end);
    try {
      return await work(this.with({ signal: limit.signal }));
    } catch (error) {
      if (signal?.aborted || !limit.signal.aborted || !failedWith(error, Exit.interrupted)) throw error;
      return undefined;
    } finally {
      cancel();
      signal?.removeEventListener("abort", end);
    }
  }

  /** For look-ups that a command can do without: a refusal is neither explained nor repaired. */
  get quietly(): Api {
    return this.with({ onRefusal: undefined });
  }

  /** For parts that a command reports as unread: a missing scope is not repaired, but a lost sign-in is explained. */
  get asItIs(): Api {
    const { onRefusal } = this.options;
    return this.with({
      onRefusal: onRefusal && (async (error) => (error.exit === Exit.denied ? error : onRefusal(error))),
    });
  }

  get<T>({ path }: Pick<ApiRequest, "path">, schema: v.GenericSchema<T>, query?: Query): Promise<T> {
    return this.json({ method: "GET", path, query }, schema);
  }

  async json<T>(request: ApiRequest, schema: v.GenericSchema<T>): Promise<T> {
    const answer = decodeAnswer(request, await this.send(request), schema);
    // An envelope of the right shape may still say that it failed, and its empty list is then no evidence.
    const isEnvelope = isRead(request) && schema !== Anything && !("id" in asRecord(answer));
    const failure = isEnvelope && failureInRead(answer);
    if (failure)
      throw new CliError(
        Exit.failure,
        "bad_response",
        `the answer to GET ${request.path} is an error: ${failure}`,
      );
    return answer;
  }

  /** A write whose answer has no published shape. Any 2xx will do, unless it says itself that it failed. */
  async write(request: ApiRequest, kind?: AnswerKind): Promise<unknown> {
    return unlessFailed(await this.json(request, Anything), kind);
  }

  /** Resolves with a 2xx answer. A write that may or may not have happened rejects with exit 8. */
  async send(request: ApiRequest): Promise<ApiResponse> {
    const { onRefusal, beforeWrite, track = (work) => work() } = this.options;
    if (!isRead(request)) await beforeWrite?.();
    const repaired = new Set<string | undefined>();
    for (;;) {
      try {
        return await track(() => this.#sendWithRetries(request));
      } catch (thrown) {
        const error = toCliError(thrown);
        const { requiredScope } = error.details;
        const isRefusal = error.exit === Exit.signIn || error.exit === Exit.denied;
        if (!onRefusal || !isRefusal || repaired.has(requiredScope)) throw error;
        const explained = await onRefusal(error);
        if (explained) throw explained;
        repaired.add(requiredScope);
      }
    }
  }

  async #sendWithRetries(request: ApiRequest): Promise<ApiResponse> {
    const { clock, signal, tries = MAX_TRIES } = this.options;
    // Once one try of a write may have landed, no later failure can say that it did not.
    let doubt: CliError | undefined;
    // What a download has passed on cannot be taken back.
    let isStreaming = false;
    const download = (headers: Headers): Sink | undefined => {
      const sink = request.download?.(headers);
      isStreaming = !!sink;
      return sink;
    };
    for (let tried = 1; ; tried++) {
      const result = await this.#tryOnce({ ...request, download });
      if ("response" in result) return { ...result.response, isAfterDoubt: !!doubt };
      const { error, mayHaveActed } = result;
      if (mayHaveActed && !isRead(request)) doubt = error;
      const safe = !mayHaveActed || (isRead(request) ? !isStreaming : request.repeatable);
      if (!safe || error.exit !== Exit.temporary || error.code === "retry_later" || tried >= tries) {
        throw doubt ? outcomeUnknown(doubt) : error;
      }
      await clock.sleep(FIRST_BACKOFF_MS * 2 ** (tried - 1) * (0.5 + Math.random() / 2), signal);
    }
  }

  async #tryOnce(request: ApiRequest): Promise<{ response: HttpResponse } | Refusal> {
    const { transport, clock, token, secrets = [] } = this.options;
    const http = this.#toHttp(request);
    let response: HttpResponse;
    try {
      await this.#waitOutPause();
      response = await transport.send(http);
    } catch (error) {
      return { error: toCliError(error), mayHaveActed: error instanceof NetworkError && error.sent };
    }
    if (response.status < 300 || request.expected?.(parseJson(response.body.toString()))) return { response };

    const { error: said, mayHaveActed } = refusal(http, response, token ? [token, ...secrets] : secrets);
    const error = said.with(
      withoutSecrets(
        { message: said.message + certificateHint(http, response), hint: said.details.hint },
        secretsIn(request.body),
      ),
    );
    const wait = error.exit === Exit.temporary ? retryAfterMs(response, clock.now()) : undefined;
    if (wait === undefined) return { error, mayHaveActed };
    this.pause.until = Math.max(this.pause.until, clock.now() + wait);
    return { error: wait > MAX_RETRY_AFTER_MS ? retryLater(wait, response.status) : error, mayHaveActed };
  }

  async #waitOutPause(): Promise<void> {
    const { clock, signal } = this.options;
    for (;;) {
      if (signal?.aborted) throw interruption();
      const wait = this.pause.until - clock.now();
      if (wait <= 0) return;
      if (wait > MAX_RETRY_AFTER_MS) throw retryLater(wait);
      await clock.sleep(wait, signal);
    }
  }

  #toHttp(request: ApiRequest): HttpRequest {
    const { baseUrl, tls, token, pin, signal, isExempt } = this.options;
    const { method, path, query = {}, body, download, onHead } = request;
    const url = new URL(baseUrl + API_PREFIX + path);
    for (const [name, values] of Object.entries(query)) {
      for (const value of [values ?? []].flat()) url.searchParams.append(name, String(value));
    }
    const headers: Headers = {
      accept: "application/json",
      "user-agent": USER_AGENT,
      ...(takesGzip(request) && { "accept-encoding": "gzip" }),
      ...(body !== undefined && { "content-type": "application/json" }),
      ...request.headers,
      ...(pin && { [pin.header]: pin.id }),
      ...(token && { authorization: `Bearer ${token}` }),
    };
    const bytes = body === undefined || Buffer.isBuffer(body) ? body : toJsonText(body);
    return {
      method,
      url,
      tls,
      headers,
      body: bytes,
      download,
      onHead,
      isExempt,
      signal: isRead(request) ? signal : undefined,
    };
  }
}

/**
 * The answer to a write may hold a secret, which the length of a compressed one could give away. Headers that are
 * shown, and a range of bytes, must be those of the plain body.
 */
function takesGzip({ method, headers = {}, onHead }: ApiRequest): boolean {
  return (
    method === "GET" &&
    !onHead &&
    !Object.keys(headers).some((name) => /^(range|accept-encoding)$/i.test(name))
  );
}

/** An answer that cannot be read says nothing of whether a write was made. */
export function decodeAnswer<T>(request: ApiRequest, response: HttpResponse, schema: v.GenericSchema<T>): T {
  try {
    return decode(response, schema);
  } catch (error) {
    if (isRead(request)) throw error;
    throw outcomeUnknown(toCliError(error).with({ unreadAnswer: response.body }));
  }
}

export function unlessFailed<T>(answer: T, kind?: AnswerKind): T {
  const failure = failureIn(answer, kind);
  if (failure === undefined) return answer;
  const message = `the platform took the request, but its answer reports a failure (${failure})`;
  throw outcomeUnknown(new CliError(Exit.failure, "bad_response", message));
}

function outcomeUnknown(cause: CliError): CliError {
  const message = `the change may or may not have been made: ${cause.message}`;
  return Object.assign(cause.with({ exit: Exit.unknownOutcome, code: "outcome_unknown", message }), {
    cause,
  });
}

function retryLater(waitMs: number, status?: number): CliError {
  const message = `the platform asks for a pause of ${Math.ceil(waitMs / 1000)} s, and we wait at most 60 s`;
  return new CliError(Exit.temporary, "retry_later", message, { status, fix: "run it again after that" });
}
