import pMap from "p-map";
import { type Delivery, getDelivery } from "../../api/webhooks.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { findRecord } from "../../cli/steps/naming.ts";
import { type Envelope, parseEnvelope } from "../../domain/webhooks/events.ts";
import { webhooks } from "../../domain/webhooks/resources.ts";
import { CliError, Exit, interruption } from "../../errors.ts";
import { type BatchItem, outcomeOfFailure, runBatch } from "../../http/batch.ts";
import type { ListView } from "../../terminal/view.ts";
import { firstIds } from "../../terminal/words.ts";
import { deliveryArguments } from "./log/flags.ts";
import { oldestFirst, payloadIn } from "./log/reader.ts";
import { localSecret, receiverFlag, SECRET_VARIABLE } from "./signing/secret-sources.ts";
import { type Answer, isAccepted, post, signerFor } from "./signing/sender.ts";

interface Logged {
  delivery: Delivery;
  body: Buffer;
  envelope: Envelope;
}

type Item = BatchItem<Logged, Answer>;

export default defineCommand({
  summary: "Replay past deliveries to a receiver of your own",
  about:
    "Reads each payload from the webhook's log, whatever its status, signs it again and sends it from this " +
    "machine, oldest first. Nothing changes on the platform. Fails unless the receiver answers 2xx to each.",
  effect: "read",
  operations: ["deliveries.get", "webhooks.get"],
  notReadOnly: "sends events to a receiver",
  input: {
    id: flag.required(webhooks.argument),
    deliveries: { ...deliveryArguments("The deliveries, from `webhooks deliveries`"), required: "always" },
    to: receiverFlag,
    secretFile: flag.file(
      "The file that holds the secret to sign with. Without it or the variable, the account's copy is used",
      { variable: SECRET_VARIABLE },
    ),
  },
  examples: [
    "pentestctl webhooks replay wh_af9e3081 5f0c2e9a-7b1d-4c58-9a36-d2e8b4f71c03 --forward-to http://localhost:3000/hooks --secret-file hook.secret",
  ],

  async run(context, input) {
    const { out, settings, transport, progress, signal } = context;
    const session = await connect(context);
    const { api } = session;
    const { id } = await findRecord(context, api, webhooks.catalog, input.id);
    const source = await localSecret(context, session, id, input.secretFile);
    const [secret, sign] = [await source.read(), signerFor(context)];
    const deliveries = await pMap(input.deliveries, (one) => getDelivery(api, id, one), {
      concurrency: settings.concurrency,
    });
    const logged = withPayloads(oldestFirst(deliveries));

    context.holdInterrupts("Starting nothing new.");
    const items = await progress.counting("Replaying", (onProgress) =>
      // Without an answer the receiver is most likely down, and the later events must not overtake this one.
      runBatch(logged, { concurrency: 1, onProgress, stopsAt: () => true }, async ({ body, envelope }) => {
        if (signal.aborted) throw interruption();
        return post(transport, input.to, sign(body, envelope, secret));
      }),
    );
    await out.list(items, VIEW, (item: Item) => ({
      delivery_id: item.input.delivery.id,
      id: item.input.envelope.id,
      event: item.input.envelope.event,
      outcome: outcomeOf(item),
      response_status: item.value?.status ?? null,
      response_body: item.value?.body ?? null,
      error: item.error,
    }));
    const unanswered = items.find(({ error }) => error)?.error;
    if (unanswered) throw unanswered;
    const refused = items.flatMap(({ value }) => (value && !isAccepted(value) ? value.status : []));
    if (refused.length === 0) return;
    const message = `the receiver refused ${refused.length} of ${items.length}; it answered ${refused[0]} to the first`;
    throw new CliError(Exit.failure, "delivery_failed", message);
  },
});

/** Nothing is sent unless all can be. */
function withPayloads(deliveries: Delivery[]): Logged[] {
  const logged: Logged[] = [];
  const lacking: Delivery[] = [];
  for (const delivery of deliveries) {
    const body = payloadIn(delivery);
    const envelope = body && parseEnvelope(body);
    if (envelope) logged.push({ delivery, body, envelope });
    else lacking.push(delivery);
  }
  if (lacking.length === 0) return logged;
  const what = lacking.some(payloadIn) ? "payload with id, event and data" : "payload";
  const message = `the log has no ${what} for ${firstIds(lacking)}, so nothing was sent`;
  throw new CliError(Exit.failure, "no_payload", message, {
    fix: "send a sample instead: pentestctl webhooks trigger --help",
  });
}

function outcomeOf({ value, error, started }: Item): string {
  if (value) return isAccepted(value) ? "accepted" : "refused";
  return error ? outcomeOfFailure(error, started) : "skipped";
}

const VIEW: ListView<Item> = {
  columns: [
    { header: "ID", value: ({ input }) => input.delivery.id, kind: "id" },
    { header: "Outcome", value: outcomeOf, kind: "state" },
    { header: "Event", value: ({ input }) => input.envelope.event },
    { header: "HTTP", value: ({ value }) => value?.status },
    { header: "Answer", value: ({ value }) => value?.body.trim(), optional: true },
  ],
};
