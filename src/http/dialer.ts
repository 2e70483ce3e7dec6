import { connect, isIP, type Socket } from "node:net";
import { connect as connectTls } from "node:tls";
import type { Tls } from "./tls.ts";

/** Node's own 250 ms for each address of a host is too short for a distant one. */
export const EVERY_ADDRESS = { autoSelectFamily: true, autoSelectFamilyAttemptTimeout: 2500 };
/** A server may close a connection that stays idle, and a write on it would then be in doubt. */
const FRESH_MS = 2000;

interface Call {
  socket: Socket;
  /** Resolves, with the time, once the socket is ready or has failed. */
  ended: Promise<{ at: number; error?: Error }>;
}

/** Makes direct connections to one origin. The first starts at once, while the program still has other things to load. */
export class Dialer {
  #ahead: Call | undefined;
  #session: Buffer | undefined;

  constructor(
    private readonly url: URL,
    private readonly tls: Tls | undefined,
    private readonly timeoutMs: number,
  ) {
    this.#ahead = this.#call();
  }

  async next(): Promise<Socket> {
    const ahead = this.#ahead;
    this.#ahead = undefined;
    const { socket, ended } = ahead ?? this.#call();
    const { at, error } = await ended;
    if (ahead && (Date.now() - at > FRESH_MS || (!error && !socket.readable))) {
      socket.destroy();
      return this.next();
    }
    if (error) throw error;
    return socket;
  }

  close(): void {
    this.#ahead?.socket.destroy();
  }

  #call(): Call {
    const socket = this.#open().setNoDelay().setKeepAlive(true, 60_000);
    const timer = setTimeout(() => socket.destroy(new Error("connecting took too long")), this.timeoutMs);
    const ended: Call["ended"] = new Promise((resolve) => {
      const end = (error?: Error): void => {
        clearTimeout(timer);
        resolve({ at: Date.now(), error });
      };
      socket.once(this.tls ? "secureConnect" : "connect", () => end());
      socket.on("error", (error) => {
        socket.destroy();
        end(error);
      });
      socket.once("close", () => end(new Error("the connection was closed")));
    });
    return { socket, ended };
  }

  #open(): Socket {
    const { url, tls } = this;
    const host = url.hostname.replace(/^\[|\]$/g, "");
    const target = {
      host,
      port: Number(url.port) || (tls ? 443 : 80),
      highWaterMark: 64 * 1024,
      ...EVERY_ADDRESS,
    };
    if (!tls) return connect(target);
    const { secureContext, loadAuthorities } = tls;
    const servername = isIP(host) ? undefined : host;
    return (
      connectTls({
        ...target,
        servername,
        secureContext,
        session: this.#session,
        ALPNProtocols: ["http/1.1"],
      })
        // At this event, the handshake's first message has just left.
        .once("connect", loadAuthorities)
        .on("session", (session) => {
          this.#session = session;
        })
    );
  }
}
