import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Receiver, Verdict } from "./receiver.ts";

const MAX_CONNECTIONS = 1024;
const HEADERS_TIMEOUT_MS = 10_000;
/** How long, and for how many bytes, a refused sender is heard out. */
const LINGER = { ms: 1000, bytes: 2 * 1024 * 1024 };

export interface Listening {
  url: string;
  /** Takes no new connection, and resolves when the deliveries under way have been answered. */
  stop(): Promise<void>;
}

/** Serves a receiver over HTTP. `onVerdict` is waited for, so that a slow reader slows the senders. */
export async function serve(
  receiver: Receiver,
  host: string,
  port: number,
  onVerdict: (verdict: Verdict) => Promise<unknown> | undefined,
): Promise<Listening> {
  let underWay = 0;
  let onIdle: (() => void) | undefined;
  const server = createServer(
    { headersTimeout: HEADERS_TIMEOUT_MS, connectionsCheckingInterval: 1000 },
    async (request, response) => {
      underWay++;
      const verdict = await receiver.receive(request);
      await onVerdict(verdict)?.catch(() => {});
      if (onIdle) response.shouldKeepAlive = false;
      answer(request, response, verdict);
      if (--underWay === 0) onIdle?.();
    },
  );
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(port, host), "listening");

  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async stop() {
      const closed = once(server.close(), "close");
      await new Promise<void>((resolve) => {
        onIdle = resolve;
        if (underWay === 0) resolve();
      });
      // Answers get a moment to leave; then connections that never sent a request are ended.
      const timer = setTimeout(() => server.closeAllConnections(), 250);
      await closed;
      clearTimeout(timer);
    },
  };
}

function answer(request: IncomingMessage, response: ServerResponse, verdict: Verdict): void {
  if (verdict.type !== "rejected") return void response.end();
  // The cause of a 502 is about the user's own machine, and stays there.
  const text = `${verdict.status === 502 ? verdict.reason : verdict.message}\n`;
  const headers = { "content-type": "text/plain", "content-length": Buffer.byteLength(text) };
  if (request.complete || request.method !== "POST") {
    return void response.writeHead(verdict.status, { ...headers, connection: "close" }).end(text);
  }

  // Closing while the sender still writes would reset the connection, and it would never see the answer.
  response.writeHead(verdict.status, { ...headers, connection: "close" }).write(text);
  const timer = setTimeout(() => request.socket.destroy(), LINGER.ms);
  let dropped = 0;
  request.on("data", (chunk: Buffer) => {
    dropped += chunk.length;
    if (dropped > LINGER.bytes) request.pause();
  });
  request.on("end", () => response.end());
  response.on("close", () => clearTimeout(timer));
}
