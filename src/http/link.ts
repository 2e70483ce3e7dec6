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
    const dialer = new Dialer(this.url, await contextsFor(this.url, files, options), connectTimeout);
    this.#dialer = dialer;
    await dialer.start();
    const { Pool } = loadUndici();
    const connect: Connector = (_, done) =>
      void dialer.next().then(
        (socket) => done(null, socket),
        (error) => done(error, null),
      );
    return new Pool(this.url.origin, { ...limits, connect: this.#watched(connect) });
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
      // For a SOCKS proxy, undici takes `proxyTls` as a wish for TLS.
      proxyTls: proxy.protocol.startsWith("http") ? proxyTls : undefined,
      // undici names even an IP address to an https proxy, which TLS forbids and Node warns of.
      clientFactory: (origin, { connect }: Pool.Options) =>
        new Pool(origin, {
          connect: (target, done) =>
            (connect as Connector)({ ...target, servername: undefined, host: proxy.host }, done),
        }),
      factory: (origin, pool: Pool.Options) =>
        new Pool(origin, { ...pool, connect: this.#watched(pool.connect as Connector) }),
    });
  }

  #watched(connect: Connector): Connector {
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
 * As it loads, undici looks whether there is a global `Headers`. That look makes Node load its own copy of
 * undici, with TLS and HTTP/2, which nothing here uses. So the global is hidden for that moment.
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

/** `exchange` keeps the one deadline. The limit here only frees a socket that is still connecting after it. */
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
