import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import {
  DELIVERED_EVENTS,
  type DeliveredEvent,
  parseEnvelope,
  TEST_EVENT,
} from "../../domain/webhooks/events.ts";
import { eventChoices, eventName } from "../../domain/webhooks/flags.ts";
import { CliError, Exit, usageError } from "../../errors.ts";
import { asRecord, parseJson, toJsonText } from "../../input/json.ts";
import { decodeText } from "../../input/text.ts";
import { parseAssignment, parseChoice } from "../../input/values.ts";
import { override, sampleEvent } from "./events/samples.ts";
import { BODY_LIMIT, readSecrets, receiverFlag, SECRET_FLAGS } from "./signing/secret-sources.ts";
import { fitsHeader, isAccepted, post, signerFor } from "./signing/sender.ts";

export default defineCommand({
  summary: "Send a signed sample event to a receiver",
  about:
    "Sends it straight from this machine, signed as the platform would. Fails unless the receiver answers 2xx.",
  effect: "local",
  notReadOnly: "sends an event to a receiver",
  input: {
    event: {
      ...flag.asked(flag.argument(eventName("The event: one that `webhooks events` lists, or webhook.test"))),
      unless: ["bodyFile"],
    },
    to: receiverFlag,
    ...SECRET_FLAGS,
    set: flag.repeated("field=value", "Override a field, such as data.severity=low or id=…; null is null"),
    bodyFile: flag.file(
      "Send this body, byte for byte, instead of the sample; it names the event, which may be any",
      { conflicts: ["set"] },
    ),
  },
  examples: [
    "pentestctl webhooks trigger vulnerability.created --forward-to http://localhost:3000/hooks --secret-file hook.secret --set data.severity=critical",
  ],

  async run(context, input) {
    const { out, ask, transport } = context;
    const [secret] = await readSecrets(context, input);
    const chosen = async (): Promise<DeliveredEvent> =>
      input.event === undefined
        ? ask.pickOne({ message: "Which event?", flag: "<event>" }, eventChoices)
        : parseChoice(input.event, DELIVERED_EVENTS, "event");
    const body = input.bodyFile
      ? await context.read(input.bodyFile, BODY_LIMIT)
      : sampleBody(context, await chosen(), input.set);
    const event = eventIn(body) ?? (await chosen());
    if (input.bodyFile && input.event && event !== input.event) {
      throw usageError(
        `${input.bodyFile} holds the event ${event}, not ${input.event}`,
        "leave out the event, since the body names it",
      );
    }

    const { id, ...delivery } = signerFor(context)(body, { id: parseEnvelope(body)?.id, event }, secret);
    const answer = await post(transport, input.to, delivery);
    await out.record(
      { id, event, response_status: answer.status, response_body: answer.body },
      {
        title: `Sent ${event} to ${input.to.host}`,
        fields: [
          ["ID", id, "id"],
          ["Receiver's status", answer.status],
        ],
        sections: [["Receiver's answer", answer.body]],
      },
    );
    if (!isAccepted(answer)) {
      throw new CliError(Exit.failure, "delivery_failed", `the receiver answered ${answer.status}`);
    }
  },
});

/** The header must say what the signed body says. */
function eventIn(body: Buffer): string | undefined {
  const { event } = asRecord(parseJson(decodeText(body)));
  if (typeof event !== "string") return undefined;
  if (fitsHeader(event)) return event;
  throw usageError(`the body's event, "${event}", is not valid in an HTTP header`);
}

function sampleBody({ say, clock }: Context, event: DeliveredEvent, assignments: string[]): Buffer {
  const envelope = sampleEvent(event, clock.now());
  for (const [path, value] of assignments.map((typed) => parseAssignment(typed, "--set"))) {
    if (!override(envelope, path, value)) {
      say.warn(
        `${event} has no field ${path}, so it was added`,
        event === TEST_EVENT ? undefined : `see its fields: pentestctl webhooks events ${event}`,
      );
    }
  }
  return Buffer.from(toJsonText(envelope));
}
