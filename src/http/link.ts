import type { buildConnector, Dispatcher, Pool } from "undici";
import { proxyFor } from "./address.ts";
import { closedOnError, Dialer, EVERY_ADDRESS } from "./dialer.ts";
import type { TlsContexts, TlsFiles } from "./tls.ts";
import type { TransportOptions } from "./transport.ts";

export type Controller = Dispatcher.DispatchController;
type Connector = buildConnector.connector;

export interface Handshake {
  /** Whether the server asked for a client certificate. */
  asksForCertificate: boolean;
  /** When the client certificate expires. */
  ownExpiry?: string;
}

/** The connections to one origin, direct or through a proxy. The only code that knows undici. */
export class Link {
  /** Unknown before a TLS handshake, and through a SOCKS proxy. */
  handshake: Handshake | undefined;
  dispatcher!: Dispatcher;
  #dialer: Dialer | undefined;

  private constructor(
    private readonly url: URL,
    readonly proxy: URL | undefined,
    readonly caFile: string | undefined,
  ) {}

  static async open(url: URL, files: TlsFiles, options: TransportOptions): Promise<Link> {
    const link = new Link(url, proxyFor(url, options.env), files.caFile);
    link.dispatcher = await (link.proxy
      ? link.#through(link.proxy, files, options)
      : link.#direct(files, options));
    return link;
  }

  async close(): Promise<void> {
    this.#dialer?.close();
    await this.dispatcher.destroy();
  }

  async #direct(files: TlsFiles, options: TransportOptions): Promise<Dispatcher> {
    const { connectTimeout, ...limits } = limitsOf(options);
    const contexts = await contextsFor(this.url, files, options);
    const host = this.url.hostname.replace(/^\[|\]$/g, "");
    const dialer = new Dialer(host, Number(this.url.port) || (contexts ? 443 : 80), contexts, connectTimeout);
    this.#dialer = dialer;
    await dialer.start();
    const { Pool } = loadUndici();
    const connect: Connector = (_, done) =>
      void dialer.next().then(
        (socket) => done(null, socket),
        (error) => done(error, null),
      );
    return new Pool(this.url.origin, { ...limits, connect: this.#observed(connect) });
  }

  async #through(proxy: URL, files: TlsFiles, options: TransportOptions): Promise<Dispatcher> {
    const { Pool, ProxyAgent } = loadUndici();
    const toOrigin = await contextsFor(this.url, files, options);
    const toProxy = await contextsFor(proxy, { caFile: files.caFile }, options);
    const proxyTls = { ...EVERY_ADDRESS, port: Number(proxy.port), secureContext: toProxy?.full() };
    return new ProxyAgent({
      ...limitsOf(options),
      ...EVERY_ADDRESS,
      uri: proxy.href,
      requestTls: { secureContext: toOrigin?.full() },
      // Given `proxyTls`, undici would speak TLS to a SOCKS proxy.
      proxyTls: proxy.protocol.startsWith("http") ? proxyTls : undefined,
      // undici would send even an IP address as an https proxy's server name, which TLS forbids.
      clientFactory: (origin, { connect }: Pool.Options) =>
        new Pool(origin, {
          connect: (target, done) =>
            (connect as Connector)({ ...target, servername: undefined, host: proxy.host }, done),
        }),
      factory: (origin, pool: Pool.Options) =>
        new Pool(origin, { ...pool, connect: this.#observed(pool.connect as Connector) }),
    });
  }

  /** Records what each TLS handshake shows, for the advice on client certificates. */
  #observed(connect: Connector): Connector {
    return (target, done) =>
      connect(target, (...outcome) => {
        const [, socket] = outcome;
        if (socket && "encrypted" in socket) {
          // A client learns the server's signature algorithms only from a request for its certificate.
          const asksForCertificate =
            this.handshake?.asksForCertificate || socket.getSharedSigalgs().length > 0;
          this.handshake = { asksForCertificate, ownExpiry: socket.getX509Certificate()?.validTo };
          closedOnError(socket);
        }
        done(...outcome);
      });
  }
}

/**
 * As it loads, undici reads the global `Headers`, if there is one. That makes Node load its own copy of
 * undici too, which costs a tenth of a short run. So the global is hidden for that moment.
 */
function loadUndici(): typeof import("undici") {
  const descriptor = Object.getOwnPropertyDescriptor(globalThis, "Headers");
  Reflect.deleteProperty(globalThis, "Headers");
  try {
    return require("undici");
  } finally {
    if (descriptor) Object.defineProperty(globalThis, "Headers", descriptor);
  }
}

/** `exchange` enforces `--timeout`. `connectTimeout` only frees a socket that is still connecting after that. */
function limitsOf({ connections, timeoutMs }: TransportOptions): Pool.Options & { connectTimeout: number } {
  const timeouts = { headersTimeout: 0, bodyTimeout: 0, connectTimeout: timeoutMs + 1000 };
  return { connections, maxHeaderSize: 64 * 1024, ...timeouts };
}

async function contextsFor(
  { protocol }: URL,
  files: TlsFiles,
  { env }: TransportOptions,
): Promise<TlsContexts | undefined> {
  return protocol === "https:" ? (await import("./tls.ts")).readTlsFiles(files, env) : undefined;
}
