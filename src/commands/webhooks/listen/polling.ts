import { type Delivery, getWebhook, isEnabled } from "../../../api/webhooks.ts";
import type { Context } from "../../../cli/context.ts";
import { connect } from "../../../cli/session.ts";
import { findRecord } from "../../../cli/steps/naming.ts";
import { CliError, Exit, interruption } from "../../../errors.ts";
import { textOf } from "../../../terminal/view.ts";
import { parseEnvelope } from "../events/envelope.ts";
import { signedNow } from "../events/sender.ts";
import { Poller } from "../log/poller.ts";
import { LogTail } from "../log/reading.ts";
import { deliveryCount } from "../log/views.ts";
import { webhooks } from "../resource.ts";
import { headerPrefix, localSecret } from "../secret/signing.ts";
import { Once } from "./once.ts";
import { type Handling, Outlet } from "./outlet.ts";
import { LiveSecrets } from "./secrets.ts";

const nameOf = (row: Delivery): string => `${textOf(row.event_type)} ${row.id}`.trim();

/** `listen` as a reader of a webhook's log, which needs no public address. */
export async function pollEvents(
  context: Context,
  handling: Handling,
  { webhook, since, secretFile }: { webhook: string; since?: number; secretFile?: string },
): Promise<void> {
  const { say, clock } = context;
  const { events, forwardTo, count } = handling;
  const session = await connect(context);
  const { id, record } = await findRecord(context, session.api, webhooks.catalog, webhook);
  // Only forwarding signs anything.
  const source = forwardTo && (await localSecret(context, session, { path: secretFile, webhookId: id }));
  const secrets = source && (await LiveSecrets.open([source], clock, (message) => say.line(message)));
  const prefix = headerPrefix(context);
  const outlet = await Outlet.open(context, handling);
  if (!isEnabled(record ?? (await getWebhook(session.api, id)))) {
    say.warn(
      `${id} is disabled, so no new event will be logged`,
      session.command("webhooks", "update", id, "--enable"),
    );
  }

  const once = new Once();
  const tally = { handled: 0, read: 0, unreadable: 0 };
  const wants = ({ event_type }: Delivery): boolean =>
    !events || typeof event_type !== "string" || events.includes(event_type);
  const reject = (row: Delivery, reason: string, message: string): Promise<unknown> =>
    outlet.rejected({ type: "rejected", reason, message, delivery_id: row.id }, `${nameOf(row)}: ${message}`);

  const handle = async (row: Delivery, body: Buffer | undefined): Promise<unknown> => {
    if (!wants(row)) return outlet.passedOver("filtered", { id: row.id, event: textOf(row.event_type) });
    const envelope = body && parseEnvelope(body);
    tally[envelope ? "read" : "unreadable"]++;
    if (!body) return reject(row, "no_payload", "the log has no payload for it");
    if (!envelope)
      return reject(row, "not_an_envelope", "its payload is not an event with id, event and data");
    if (events && !events.includes(envelope.event)) return outlet.passedOver("filtered", envelope);
    const isNew = await once.run(envelope.id, async () => {
      if (forwardTo && secrets) {
        await outlet.forward(
          forwardTo,
          signedNow(body, envelope, { prefix, secret: await secrets.first(), now: clock.now() }),
        );
      }
      await outlet.print(envelope);
      tally.handled++;
    });
    return isNew || outlet.passedOver("duplicate", envelope);
  };
  const noPayloads = (fix?: string): CliError => {
    const message = `the log of ${id} has no usable payload for ${deliveryCount(tally.unreadable)}, which could not be handed on`;
    return new CliError(Exit.failure, "no_payload", message, { fix });
  };

  const tail = since === undefined ? await LogTail.atEnd(session.api, id) : new LogTail(id, since);
  const backlog = since === undefined ? [] : await tail.next(session.api);
  // A spinner for every slow poll would only flicker.
  const poller = new Poller(session.api.with({ track: undefined }), id, tail, {
    wants,
    handle,
    isDone: () => !!outlet.failure || tally.handled === count,
    onFailure: (row, { message }) =>
      reject(row, "not_handled", `not handed on, and will be tried again: ${message}`),
    onSetAside: (row) =>
      say.warn(`${nameOf(row)} keeps failing, so later events go first; it is still being tried`),
    onPlatform: (error) =>
      error
        ? say.warn(`will keep trying, and miss nothing: ${error.message}`)
        : say.line("The platform answers again."),
    onRest() {
      if (tally.read === 0 && tally.unreadable > 0) {
        throw noPayloads(
          "if it keeps only recent payloads, leave out --since; otherwise put a tunnel in front of `webhooks listen`",
        );
      }
    },
  });
  context.holdInterrupts();
  await outlet.ready(`Reading the log of ${id}`, { webhook_id: id });
  await poller.run(backlog);

  outlet.finish(tally.handled);
  const waiting = tally.handled === count ? [] : poller.waiting.filter(wants);
  if (waiting[0]) {
    const fix = `to go on from there, run it again with --since ${textOf(waiting[0].created_at)}`;
    throw interruption(`stopped with ${deliveryCount(waiting.length)} not handed on`, fix);
  }
  if (tally.unreadable > 0) throw noPayloads();
}
