import { CliError } from "../errors.ts";
import { keptIn } from "../input/grouping.ts";
import type { Env } from "../system.ts";
import { Allowance } from "./allowance.ts";
import type { Sink } from "./body.ts";
import { certificateRefusal, withCertificateAdvice } from "./certificate-errors.ts";
import { exchange } from "./exchange.ts";
import { type Handshake, Link } from "./link.ts";
import type { TlsFiles } from "./tls.ts";

export type Headers = Record<string, string | string[] | undefined>;

export interface HttpRequest {
  method: string;
  url: URL;
  headers: Headers;
  body?: Buffer | string;
  /** A body that is streamed, to an address whose query is a secret. The time-out then limits silence, not the whole. */
  upload?: AsyncIterable<Buffer>;
  signal?: AbortSignal;
  /** For this host, in place of the transport's `caFile`. */
  tls?: TlsFiles;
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
  handshake?: Handshake;
}

export interface TransportOptions {
  env: Env;
  timeoutMs: number;
  /** For writes and downloads, if they may take longer. */
  longTimeoutMs?: number;
  connections: number;
  /** More authorities to trust, for any host. */
  caFile?: string;
  trace?: (line: string) => void;
  /** Set in read-only mode: makes the error for a request that may not leave. */
  refuseWrite?: (request: HttpRequest) => CliError;
  /**
   * A slow check of the command line, which remembers its result. A write is sent only after it has passed.
   * A read runs it while waiting for the answer, and fails if it fails.
   */
  pendingCheck?: () => Promise<unknown>;
}

export function isRead({ method }: Pick<HttpRequest, "method">): boolean {
  return method === "GET" || method === "HEAD";
}

/** Sends single HTTP requests: no retries and no redirects. */
export class Transport {
  constructor(
    private readonly options: TransportOptions,
    private readonly shared = {
      links: new Map<string, Promise<Link>>(),
      allowance: new Allowance(),
      hasWritten: false,
    },
  ) {}

  /** Whether anything but a read has been sent. */
  get hasWritten(): boolean {
    return this.shared.hasWritten;
  }

  /** The same connections, with one of the two time limits for every request. */
  waiting(time: "short" | "long"): Transport {
    const { timeoutMs, longTimeoutMs = timeoutMs } = this.options;
    const limit = time === "long" ? longTimeoutMs : timeoutMs;
    return new Transport({ ...this.options, timeoutMs: limit, longTimeoutMs: limit }, this.shared);
  }

  /** Rejects with a `NetworkError` unless a whole answer arrives, of whatever status. */
  async send(request: HttpRequest): Promise<HttpResponse> {
    const { timeoutMs, longTimeoutMs = timeoutMs, trace, refuseWrite, pendingCheck } = this.options;
    if (refuseWrite && !isRead(request) && !request.isExempt) throw refuseWrite(request);
    if (!isRead(request)) await pendingCheck?.();
    const link = await this.#link(request);
    const started = Date.now();
    this.shared.hasWritten ||= !isRead(request);
    // Bodies and header values are where secrets travel, so a trace leaves them out or masks them.
    const address = request.upload ? request.url.origin + request.url.pathname : request.url;
    trace?.(`> ${request.method} ${address}${link.proxy ? ` (through ${link.proxy.host})` : ""}`);
    for (const [name, value] of trace ? Object.entries(request.headers) : []) {
      trace?.(
        `>   ${name}: ${/auth|signature|cookie|secret|token|api-?key/i.test(name) ? "********" : value}`,
      );
    }
    const share = this.shared.allowance.share();
    const limit = isRead(request) ? timeoutMs : longTimeoutMs;
    const onSent = pendingCheck && (() => pendingCheck().catch(() => {}));
    try {
      const answer = await exchange(link, request, limit, share, onSent).catch((error: unknown) => {
        throw withCertificateAdvice(error, request, link.handshake?.asksForCertificate);
      });
      trace?.(`< ${answer.status} ${request.url.pathname} in ${Date.now() - started} ms`);
      const response = { ...answer, handshake: link.handshake };
      const refusal = certificateRefusal(request, response);
      if (refusal) throw refusal;
      return response;
    } catch (error) {
      if (error instanceof CliError) trace?.(`! ${error.message}`);
      throw error;
    } finally {
      share.release();
      await pendingCheck?.();
    }
  }

  /** Makes the connection for a request that is about to follow. That request will tell of any failure. */
  connectAhead(target: Target): void {
    this.#link(target).catch(() => {});
  }

  /** Closes the connections in a moment, which spares that work to a process that exits first. */
  close(): void {
    setImmediate(() =>
      Promise.allSettled([...this.shared.links.values()].map(async (link) => (await link).close())),
    );
  }

  #link({ url, tls = { caFile: this.options.caFile } }: Target): Promise<Link> {
    const key = [url.origin, tls.caFile, tls.clientCert, tls.clientKey].join("\n");
    return keptIn(this.shared.links, key, () => Link.open(url, tls, this.options));
  }
}

type Target = Pick<HttpRequest, "url" | "tls">;
