import type { Context } from "../../../cli/context.ts";
import { cannotListen } from "../../../errors.ts";
import { forwardable } from "../events/sender.ts";
import { headerPrefix } from "../secret/signing.ts";
import { type Handling, Outlet } from "./outlet.ts";
import { type Incoming, Receiver, type Verdict } from "./receiver.ts";
import { LiveSecrets, type SecretSource } from "./secrets.ts";
import { serve } from "./server.ts";
import { Slots } from "./slots.ts";

const BODY_TIMEOUT_MS = 10_000;
/** Leaves the target most of the 10 s or so that a sender waits for its answer. */
const FORWARD_QUEUE_MS = 3000;

/** `listen` as a receiver that the platform posts to. */
export async function serveEvents(
  context: Context,
  handling: Handling,
  { host, port, sources }: { host: string; port: number; sources: SecretSource[] },
): Promise<void> {
  const { say, clock, settings } = context;
  const { events, forwardTo, count } = handling;
  const secrets = await LiveSecrets.open(sources, clock, (message) => say.line(message));
  const outlet = await Outlet.open(context, handling);
  const finished = new AbortController();

  // Deliveries wait here and not in the connection pool, where the wait would use up their time-out.
  const slots = new Slots(settings.concurrency, Math.min(FORWARD_QUEUE_MS, settings.timeoutMs));
  const handle = async ({ envelope, headers, body }: Incoming): Promise<void> => {
    if (forwardTo) await slots.run(() => outlet.forward(forwardTo, { headers: forwardable(headers), body }));
    await outlet.print(envelope);
  };
  const receiver = new Receiver({
    prefix: headerPrefix(context),
    secrets,
    clock,
    bodyTimeoutMs: Math.min(BODY_TIMEOUT_MS, settings.timeoutMs),
    events,
    count,
    handle,
    warn: (message) => say.warn(message),
  });
  const onVerdict = (verdict: Verdict): Promise<unknown> | undefined => {
    if (outlet.failure || receiver.handled === count) finished.abort();
    if (verdict.type === "delivery") return undefined;
    return verdict.type === "rejected"
      ? outlet.rejected(verdict, `Rejected with ${verdict.status}: ${verdict.message}`)
      : outlet.passedOver(verdict.type, verdict.envelope);
  };

  context.holdInterrupts();
  const { url, stop } = await serve(receiver, host, port, onVerdict).catch((error: unknown) => {
    throw cannotListen(`${host}:${port}`, error);
  });
  try {
    await outlet.ready(`Listening on ${url}`, { url });
    await context.interrupted(finished.signal);
  } finally {
    await stop();
  }
  outlet.finish(receiver.handled);
}
