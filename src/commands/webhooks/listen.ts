import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { cannotListen, interruption, outputClosed } from "../../errors.ts";
import type { Envelope } from "../../features/webhooks/envelope.ts";
import { EVENT_NAMES, TEST_EVENT } from "../../features/webhooks/events.ts";
import { type Incoming, Receiver, type Verdict } from "../../features/webhooks/receiver/receiver.ts";
import { LiveSecrets } from "../../features/webhooks/receiver/secrets.ts";
import { serve } from "../../features/webhooks/receiver/server.ts";
import { Slots } from "../../features/webhooks/receiver/slots.ts";
import { forwardable, isAccepted, post } from "../../features/webhooks/sender.ts";
import { parseHttpUrl } from "../../input/address.ts";
import { LiveList } from "../../terminal/live.ts";
import { eventColumns } from "./parts/event-line.ts";
import { headerPrefix, SECRET_FLAGS, secretSources } from "./parts/signing.ts";

const BODY_TIMEOUT_MS = 10_000;
/** Leaves the target most of the 10 s or so that a sender waits for its answer. */
const FORWARD_QUEUE_MS = 3000;

export default defineCommand({
  summary: "Receive, verify and print or forward deliveries",
  about:
    "A real HTTP receiver. It verifies each delivery, drops duplicates, and answers 2xx only once the event " +
    "is printed or forwarded. A rotated secret is picked up without a restart. The sandbox reaches it " +
    "directly; a real platform needs your own tunnel or public host in front of it.",
  effect: "local",
  scopes: [],
  operations: [],
  input: {
    ...SECRET_FLAGS,
    host: flag.withDefault(flag.text("host", "The address to listen on"), "127.0.0.1"),
    port: flag.withDefault(flag.integer("The port; 0 takes a free one", 0, 65_535), 8471),
    events: flag.choices("event", "Handle only these events", [...EVENT_NAMES, TEST_EVENT, "*"]),
    forwardTo: flag.single(
      "url",
      "Pass each delivery on to this URL, byte for byte, --concurrency at a time",
      parseHttpUrl,
      { notReadOnly: "sends events to a receiver" },
    ),
    count: flag.integer("Stop after this many deliveries", 1, 1e9),
  },
  examples: [
    "pentestctl webhooks listen --secret-file hook.secret",
    "pentestctl webhooks listen --webhook wh_af9e3081 --forward-to http://localhost:3000/hooks",
    "pentestctl webhooks listen --secret-file hook.secret --events scan.completed --count 1 --json",
  ],

  async run(context, { host, port, events, forwardTo, count, ...secretInput }) {
    const { out, say, clock, settings, transport } = context;
    const secrets = await LiveSecrets.open(await secretSources(context, secretInput), clock, (message) =>
      say.line(message),
    );
    const lines = await LiveList.open(out, eventColumns(out.listFormat === "table"));
    const finished = new AbortController();
    let failure: unknown;

    const print = async (envelope: Envelope): Promise<void> => {
      try {
        const isPrinted = await lines.add(
          envelope,
          Object.assign({ type: "" }, envelope, { type: "delivery" }),
        );
        if (!isPrinted) throw outputClosed("stdout was closed, so events can no longer be printed");
      } catch (error) {
        failure ??= error;
        // A forwarded event has been handled, and a retry would handle it twice.
        if (!forwardTo) throw error;
      }
    };
    // Deliveries wait here and not in the connection pool, where the wait would use up their time-out.
    const slots = new Slots(settings.concurrency, Math.min(FORWARD_QUEUE_MS, settings.timeoutMs));
    const handle = async ({ envelope, headers, body }: Incoming): Promise<void> => {
      const answer =
        forwardTo &&
        (await slots.run(() => post(transport, forwardTo, { headers: forwardable(headers), body })));
      if (answer && !isAccepted(answer)) throw new Error(`${forwardTo.host} answered ${answer.status}`);
      await print(envelope);
    };
    const receiver = new Receiver({
      prefix: headerPrefix(context),
      secrets,
      clock,
      bodyTimeoutMs: Math.min(BODY_TIMEOUT_MS, settings.timeoutMs),
      events: events?.includes("*") ? undefined : events,
      count,
      handle,
      warn: (message) => say.warn(message),
    });
    const onVerdict = (verdict: Verdict): Promise<unknown> | undefined => {
      if (failure || receiver.handled === count) finished.abort();
      return verdict.type === "delivery" ? undefined : report(context, lines, verdict);
    };

    context.holdInterrupts();
    const { url, stop } = await serve(receiver, host, port, onVerdict).catch((error: unknown) => {
      throw cannotListen(`${host}:${port}`, error);
    });
    try {
      if (out.isJson) await lines.addJson({ type: "ready", url });
      else {
        say.done(
          `Listening on ${url}${forwardTo ? `, and forwarding to ${forwardTo.host}` : ""}. Ctrl-C stops.`,
        );
      }
      await context.interrupted(finished.signal);
    } finally {
      await stop();
    }
    if (failure) throw failure;
    if (count && receiver.handled < count) {
      throw interruption(`stopped after ${receiver.handled} of ${count} deliveries`);
    }
  },
});

/** Tells of a request that was not handled. */
async function report({ out, say }: Context, lines: LiveList<Envelope>, verdict: Verdict): Promise<unknown> {
  if (verdict.type === "rejected") {
    if (out.isJson) return lines.addJson(verdict);
    say.line(`Rejected with ${verdict.status}: ${verdict.message}`, "bad");
  } else {
    const {
      type,
      envelope: { id, event },
    } = verdict;
    if (out.isJson) return type === "duplicate" && lines.addJson({ type, id, event });
    say.line(
      `${type === "duplicate" ? "Dropped a duplicate" : "Left out by --events"}: ${event} ${id}`,
      "muted",
    );
  }
  return say.flush();
}
