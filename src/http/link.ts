import type { Socket } from "node:net";
import type { buildConnector, Dispatcher, Pool } from "undici";
import { proxyFor } from "./address.ts";
import type { Tls, TlsFiles } from "./tls.ts";
import type { TransportOptions } from "./transport.ts";

export type Controller = Dispatcher.DispatchController;
type Connector = buildConnector.connector;
type Outcome = Parameters<buildConnector.Callback>;

/** Node's own 250 ms for each address of a host is too short for a distant one. */
const EVERY_ADDRESS = { autoSelectFamily: true, autoSelectFamilyAttemptTimeout: 2500 };
/** A server may close a connection that stays idle, and a write on it would then be in doubt. */
const FRESH_MS = 2000;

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
  #connect: Connector | undefined;
  #ahead: Promise<{ outcome: Outcome; at: number }> | undefined;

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

  /** Starts the connection that the first request will use. */
  connectAhead(): void {
    const { host, hostname, protocol, port } = this.url;
    const target = { host, hostname: hostname.replace(/^\[|\]$/g, ""), protocol, port };
    const connect = this.#connect;
    this.#ahead =
      connect &&
      new Promise((resolve) => connect(target, (...outcome) => resolve({ outcome, at: Date.now() })));
  }

  async close(): Promise<void> {
    void this.#ahead?.then(({ outcome: [, socket] }) => socket?.destroy());
    await this.dispatcher.destroy();
  }

  async #direct(files: TlsFiles, options: TransportOptions): Promise<Dispatcher> {
    const { buildConnector, Pool } = await import("./undici-direct.ts");
    const tls = await contextFor(this.url, files, options);
    const { connectTimeout, ...limits } = limitsOf(options);
    const dial = buildConnector({
      ...EVERY_ADDRESS,
      timeout: connectTimeout,
      secureContext: tls?.secureContext,
    });
    const connect = this.#watched((target, done) => {
      // Its types do not say that it returns the socket. At this event, the handshake's first message has just left.
      const socket = dial(target, done) as unknown as Socket;
      if (tls) socket.once("connect", tls.loadAuthorities);
    });
    this.#connect = connect;
    return new Pool(this.url.origin, { ...limits, connect: this.#takingAhead(connect) });
  }

  async #through(proxy: URL, files: TlsFiles, options: TransportOptions): Promise<Dispatcher> {
    const { Pool, ProxyAgent } = await import("undici");
    const toOrigin = await contextFor(this.url, files, options);
    const toProxy = await contextFor(proxy, { caFile: files.caFile }, options);
    for (const tls of [toOrigin, toProxy]) tls?.loadAuthorities();
    const proxyTls = { ...EVERY_ADDRESS, port: Number(proxy.port), secureContext: toProxy?.secureContext };
    return new ProxyAgent({
      ...limitsOf(options),
      ...EVERY_ADDRESS,
      uri: proxy.href,
      requestTls: { secureContext: toOrigin?.secureContext },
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
          // Node leaves the socket open after a TLS alert, and undici would then report only that it ended.
          socket.once("error", () => socket.destroy());
        }
        done(...outcome);
      });
  }

  #takingAhead(connect: Connector): Connector {
    return (target, done) => {
      const ahead = this.#ahead;
      this.#ahead = undefined;
      if (!ahead) return connect(target, done);
      void ahead.then(({ outcome, at }) => {
        const [, socket] = outcome;
        if (Date.now() - at < FRESH_MS && !socket?.destroyed) return done(...outcome);
        socket?.destroy();
        connect(target, done);
      });
    };
  }
}

/** `exchange` keeps the one deadline. The limit here only frees a socket that is still connecting after it. */
function limitsOf({ connections, timeoutMs }: TransportOptions): Pool.Options {
  const timeouts = { headersTimeout: 0, bodyTimeout: 0, connectTimeout: timeoutMs + 1000 };
  return { connections, ...timeouts };
}

async function contextFor(
  { protocol }: URL,
  files: TlsFiles,
  { env }: TransportOptions,
): Promise<Tls | undefined> {
  return protocol === "https:" ? (await import("./tls.ts")).openTls(files, env) : undefined;
}
