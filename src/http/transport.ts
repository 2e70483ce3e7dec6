import type { Readable } from "node:stream";
import type { Dispatcher } from "undici";
import { CliError, Exit, interruption } from "../errors.ts";
import { type Env, skipWasmOptimiser } from "../system.ts";
import { proxyFor } from "./address.ts";
import { type BodyReader, readBody, type Sink } from "./body.ts";
import { explainNetworkError } from "./network-error.ts";

/** Node's own 250 ms for each address of a host is too short for a distant one. */
const EVERY_ADDRESS = { autoSelectFamily: true, autoSelectFamilyAttemptTimeout: 2500 };

export type Headers = Record<string, string | string[] | undefined>;

export interface HttpRequest {
  method: string;
  url: URL;
  headers: Headers;
  body?: Buffer | string;
  /** A body that is streamed, to an address whose query is a secret. The time-out then limits silence, not the whole. */
  upload?: AsyncIterable<Buffer>;
  signal?: AbortSignal;
  /** Sees the status and the headers of the answer before its body. */
  onHead?(status: number, headers: Headers): void;
  /** It may leave in read-only mode. */
  isExempt?: boolean;
  /** Takes the body of a 2xx answer as it arrives. The time-out then limits silence, not the whole. */
  download?: (headers: Headers) => Sink | undefined;
}

export interface HttpResponse {
  status: number;
  headers: Headers;
  body: Buffer;
}

export interface TransportOptions {
  env: Env;
  timeoutMs: number;
  connections: number;
  trace?: (line: string) => void;
  /** Set in read-only mode: makes the error for a request that may not leave. */
  refuseWrite?: (request: HttpRequest) => CliError;
}

export function isRead({ method }: Pick<HttpRequest, "method">): boolean {
  return method === "GET" || method === "HEAD";
}

/** Sends single HTTP requests: no retries and no redirects. The only code that knows undici. */
export class Transport {
  /** Whether anything but a read has been sent. */
  hasWritten = false;
  readonly #dispatchers = new Map<string, Promise<Dispatcher>>();

  constructor(private readonly options: TransportOptions) {}

  /** Rejects with a `NetworkError` unless a whole answer arrives, of whatever status. */
  async send(request: HttpRequest): Promise<HttpResponse> {
    const { env, timeoutMs, trace, refuseWrite } = this.options;
    if (refuseWrite && !isRead(request) && !request.isExempt) throw refuseWrite(request);
    const proxy = proxyFor(request.url, env);
    const dispatcher = await this.#dispatcher(request.url.origin, proxy);
    const started = Date.now();
    this.hasWritten ||= !isRead(request);
    // Bodies and header values are where secrets travel, so a trace leaves them out or masks them.
    const address = request.upload ? request.url.origin + request.url.pathname : request.url;
    trace?.(`> ${request.method} ${address}${proxy ? ` (through ${proxy.host})` : ""}`);
    for (const [name, value] of trace ? Object.entries(request.headers) : []) {
      trace?.(
        `>   ${name}: ${/auth|signature|cookie|secret|token|api-?key/i.test(name) ? "********" : value}`,
      );
    }
    try {
      const response = await exchange(dispatcher, request, timeoutMs, proxy);
      trace?.(`< ${response.status} ${request.url.pathname} in ${Date.now() - started} ms`);
      return response;
    } catch (error) {
      if (error instanceof CliError) trace?.(`! ${error.message}`);
      throw error;
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#dispatchers.values()].map(async (opened) => (await opened).destroy()));
  }

  #dispatcher(origin: string, proxy: URL | undefined): Promise<Dispatcher> {
    const dispatcher = this.#dispatchers.get(origin) ?? openDispatcher(origin, proxy, this.options);
    this.#dispatchers.set(origin, dispatcher);
    return dispatcher;
  }
}

async function openDispatcher(
  origin: string,
  proxy: URL | undefined,
  { connections, timeoutMs }: TransportOptions,
): Promise<Dispatcher> {
  // `exchange` keeps the one deadline; this only frees a socket that is still connecting after it.
  const timeouts = { headersTimeout: 0, bodyTimeout: 0, connectTimeout: timeoutMs + 1000 };
  const options = { connections, ...timeouts, ...EVERY_ADDRESS };
  // For a SOCKS proxy, undici takes `proxyTls` as a wish for TLS.
  const proxyTls = proxy?.protocol.startsWith("http")
    ? { ...EVERY_ADDRESS, port: Number(proxy.port) }
    : undefined;
  // The private path is why undici's version is pinned: its index takes several times as long to load.
  const dispatcher = proxy
    ? new (await import("undici")).ProxyAgent({ ...options, uri: proxy.href, proxyTls })
    : new (await import("undici/lib/dispatcher/pool.js")).default(origin, options);
  if (origin.startsWith("https:")) await import("node:tls");
  await skipWasmOptimiser();
  return dispatcher;
}

function exchange(
  dispatcher: Dispatcher,
  { method, url, headers, body, upload, signal, download, onHead }: HttpRequest,
  timeoutMs: number,
  proxy: URL | undefined,
): Promise<HttpResponse> {
  return new Promise((resolve, reject) => {
    let controller: Dispatcher.DispatchController | undefined;
    let failure: CliError | undefined;
    let head = { status: 0, headers: {} as Headers };
    let reader: BodyReader;
    let isDownload = false;
    let draining: Promise<void> = Promise.resolve();
    let timer: NodeJS.Timeout | undefined;

    const release = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", interrupt);
    };
    const fail = (cause: unknown): void => {
      if (failure) return;
      failure = explainNetworkError(cause, controller !== undefined, url, proxy);
      if (head.status >= 200 && head.status < 300) failure.details.unreadAnswer = reader.soFar();
      release();
      controller?.abort(failure);
      reject(failure);
    };
    const interrupt = (): void => fail(interruption());
    const startTimer = (): void => {
      const what = head.status ? "finish its answer" : "answer";
      const message = `${url.host} did not ${what} within ${timeoutMs / 1000} s (--timeout)`;
      clearTimeout(timer);
      timer = setTimeout(() => fail(new CliError(Exit.temporary, "timeout", message)), timeoutMs);
    };

    async function* paced(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
      for await (const chunk of chunks) {
        if (failure || head.status) return;
        startTimer();
        yield chunk;
      }
    }
    // undici takes any async iterable, although its types name only streams.
    const payload = upload ? (paced(upload) as unknown as Readable) : body;

    if (signal?.aborted) return interrupt();
    signal?.addEventListener("abort", interrupt);
    startTimer();
    dispatcher.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method, headers, body: payload },
      {
        // Called just before the first byte is written, so aborting here still sends nothing.
        onRequestStart(started) {
          controller = started;
          if (failure) started.abort(failure);
        },
        onResponseStart(_, status, responseHeaders) {
          head = { status, headers: responseHeaders };
          onHead?.(status, responseHeaders);
          const sink = status >= 200 && status < 300 ? download?.(responseHeaders) : undefined;
          isDownload = !!sink;
          reader = readBody(responseHeaders["content-encoding"], sink);
        },
        onResponseData(flow, chunk) {
          // undici passes an empty chunk on every resume; pausing for that would never end.
          if (chunk.length === 0) return;
          try {
            const written = reader.write(chunk);
            if (!written) return;
            flow.pause();
            if (isDownload) clearTimeout(timer);
            draining = written.then(() => {
              if (failure) return;
              if (isDownload) startTimer();
              flow.resume();
            }, fail);
          } catch (error) {
            fail(error);
          }
        },
        onResponseEnd() {
          draining
            .then(() => (failure ? undefined : reader.end()))
            .then((body = Buffer.alloc(0)) => {
              release();
              resolve({ ...head, body });
            }, fail);
        },
        onResponseError: (_, error) => fail(error),
      },
    );
  });
}
