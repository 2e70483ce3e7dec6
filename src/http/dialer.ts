import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { connect as connectTls, type SecureContext, type TLSSocket } from "node:tls";
import type { TlsContexts } from "./tls.ts";

/** Node's default of 250 ms for each address of a host is too short for a distant one. */
export const EVERY_ADDRESS = { autoSelectFamily: true, autoSelectFamilyAttemptTimeout: 2500 };
/** A server may close a connection that stays idle, and a write on it would then be in doubt. */
const MAX_IDLE_MS = 2000;
/** A slow look-up or TCP handshake holds up the rest of the start for this long at most. */
const HEAD_START_MS = 250;

/**
 * Makes direct connections to one origin. Unlike undici's connector, it can start the first one before
 * undici has loaded and before the keychain has answered.
 */
export class Dialer {
  #early: { tcp: Socket; ready: Promise<Socket | undefined> } | undefined;
  #earlySettledAt = Infinity;
  #session: Buffer | undefined;
  #needsFullContext = false;

  constructor(
    private readonly host: string,
    private readonly port: number,
    private readonly contexts: TlsContexts | undefined,
    private readonly timeoutMs: number,
  ) {}

  /** Starts the first connection. Resolves once it only waits for the server, so other work cannot delay it. */
  start(): Promise<void> {
    return new Promise((resolve) => {
      setTimeout(resolve, HEAD_START_MS).unref();
      const onSettled = (): void => {
        this.#earlySettledAt = Date.now();
        resolve();
      };
      const tcp = this.#openTcp();
      this.#early = { tcp, ready: this.#handshake(tcp, resolve) };
      this.#early.ready.then(onSettled, onSettled);
    });
  }

  async next(): Promise<Socket> {
    const early = this.#early;
    this.#early = undefined;
    const socket = Date.now() - this.#earlySettledAt <= MAX_IDLE_MS ? await early?.ready : undefined;
    if (socket?.readable) return socket;
    early?.tcp.destroy();
    return (await this.#handshake(this.#openTcp())) ?? this.next();
  }

  close(): void {
    this.#early?.tcp.destroy();
  }

  #openTcp(): Socket {
    const options = { host: this.host, port: this.port, highWaterMark: 64 * 1024, ...EVERY_ADDRESS };
    return closedOnError(connect(options).setNoDelay().setKeepAlive(true, 60_000));
  }

  /** Resolves with nothing if `--ca-file` alone does not vouch for the server. The next try adds Node's roots. */
  async #handshake(tcp: Socket, onWaiting?: () => void): Promise<Socket | undefined> {
    const caFileOnly = this.#needsFullContext ? undefined : this.contexts?.caFileOnly;
    const timer = setTimeout(
      () => tcp.destroy(new Error("connecting took too long")),
      this.timeoutMs,
    ).unref();
    let tls: TLSSocket | undefined;
    try {
      const connected = once(tcp, "connect");
      // Once the SYN has left, making the TLS context fills the wait for its answer.
      await Promise.race([once(tcp, "connectionAttempt"), connected]);
      const secureContext = caFileOnly?.() ?? this.contexts?.full();
      if (secureContext) {
        await connected;
        tls = this.#startTls(tcp, secureContext);
      }
      onWaiting?.();
      await (tls ? once(tls, "secureConnect") : connected);
      return tls ?? tcp;
    } catch (error) {
      tcp.destroy();
      if (!caFileOnly || !tls?.authorizationError) throw error;
      this.#needsFullContext = true;
      return undefined;
    } finally {
      clearTimeout(timer);
    }
  }

  #startTls(socket: Socket, secureContext: SecureContext): TLSSocket {
    const { host } = this;
    const names = { host, servername: isIP(host) ? undefined : host, ALPNProtocols: ["http/1.1"] };
    const tls = closedOnError(connectTls({ socket, secureContext, session: this.#session, ...names }));
    return tls.on("session", (session) => {
      this.#session = session;
    });
  }
}

/** Node leaves a socket open after a TLS alert, and undici would then report only that it ended. */
export const closedOnError = <T extends Socket>(socket: T): T => socket.on("error", () => socket.destroy());
