import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Context } from "../../../cli/context.ts";
import { cannotListen } from "../../../errors.ts";
import { LiveSecrets, type SecretSource } from "../signing/secret-sources.ts";
import { Receiver, type Verdict } from "./receiver.ts";
import { EventSink, type SinkOptions } from "./sink.ts";

const MAX_CONNECTIONS = 1024;
const HEADERS_TIMEOUT_MS = 10_000;
/** How long, and for how many bytes, a refused sender may go on sending. */
const LINGER = { ms: 1000, bytes: 2 * 1024 * 1024 };

/** `listen` as an HTTP server that the platform posts to. */
export async function serveEvents(
  context: Context,
  options: SinkOptions,
  { host, port, sources }: { host: string; port: number; sources: SecretSource[] },
): Promise<void> {
  const secrets = await LiveSecrets.open(context, sources);
  const sink = await EventSink.open(context, options);
  const receiver = new Receiver(context, secrets, sink);
  const finished = new AbortController();
  let underWay = 0;
  let onIdle: (() => void) | undefined;
  const timeouts = { headersTimeout: HEADERS_TIMEOUT_MS, connectionsCheckingInterval: 1000 };
  const server = createServer(timeouts, async (request, response) => {
    underWay++;
    const verdict = await receiver.receive(request);
    if (sink.isDone) finished.abort();
    // The report is awaited, so that a slow reader of our output slows the senders.
    await report(sink, verdict)?.catch(() => {});
    if (onIdle) response.shouldKeepAlive = false;
    answer(request, response, verdict);
    if (--underWay === 0) onIdle?.();
  });
  server.maxConnections = MAX_CONNECTIONS;

  context.holdInterrupts();
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw cannotListen(`${host}:${port}`, error);
  });
  const url = `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
  try {
    await sink.reportReady(`Listening on ${url}`, { url });
    await context.interrupted(finished.signal);
  } finally {
    // No new connection is taken, and the deliveries under way are still answered.
    const closed = once(server.close(), "close");
    await new Promise<void>((resolve) => {
      onIdle = resolve;
      if (underWay === 0) resolve();
    });
    // Answers get a moment to leave; then connections that never sent a request are ended.
    const timer = setTimeout(() => server.closeAllConnections(), 250);
    await closed;
    clearTimeout(timer);
  }
  sink.finish();
}

function report(sink: EventSink, verdict: Verdict): Promise<unknown> | undefined {
  if (verdict.type === "rejected") return sink.reportRejected(`Rejected with ${verdict.status}`, verdict);
  return verdict.type === "delivery" ? undefined : sink.reportSkipped(verdict.type, verdict.envelope);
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
