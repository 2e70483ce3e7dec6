import { CliError, Exit, usageError } from "../../errors.ts";
import { parseAssignment, parseHttpUrl } from "../../input/values.ts";
import { parseEnvelope } from "../../webhooks/envelope.ts";
import type { EventName } from "../../webhooks/events.ts";
import { override, sampleEvent } from "../../webhooks/samples.ts";
import { isAccepted, post, signed } from "../../webhooks/sender.ts";
import { defineCommand } from "../command.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";
import { eventArgument, eventChoices } from "./shared.ts";
import { BODY_LIMIT, headerPrefix, readSecrets, SECRET_FLAGS } from "./signing.ts";

export default defineCommand({
  about:
    "Sends it straight from this machine, signed as the platform would. Fails unless the receiver answers 2xx.",
  input: {
    event: eventArgument,
    to: flag.required(flag.single("url", "The receiver", parseHttpUrl)),
    ...SECRET_FLAGS,
    set: flag.repeated("field=value", "Override a field, such as data.severity=low or id=…; null is null"),
    bodyFile: flag.file("Send this body, byte for byte, instead of the sample"),
  },
  examples: [
    "pentestctl webhooks trigger vulnerability.created --to http://localhost:3000/hooks --secret-file hook.secret --set data.severity=critical",
  ],

  async run(context, input) {
    const { out, ask, clock, transport } = context;
    if (input.bodyFile && input.set.length > 0) throw usageError("--set and --body-file do not go together");
    const event =
      input.event ?? (await ask.pickOne({ message: "Which event?", flag: "<event>" }, eventChoices));
    const [secret] = await readSecrets(context, input);
    const body = input.bodyFile
      ? await context.read(input.bodyFile, BODY_LIMIT)
      : sampleBody(context, event, input.set);
    const bodyId = parseEnvelope(body)?.id;
    const id = bodyId && /^[!-~]+$/.test(bodyId) ? bodyId : crypto.randomUUID();

    const timestamp = new Date(clock.now()).toISOString();
    const answer = await post(
      transport,
      input.to,
      signed({ prefix: headerPrefix(context), secret, id, event, timestamp, body }),
    );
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

function sampleBody({ say, clock }: Context, event: EventName, assignments: string[]): Buffer {
  const envelope = sampleEvent(event, clock.now());
  for (const [path, value] of assignments.map((typed) => parseAssignment(typed, "--set"))) {
    if (!override(envelope, path, value)) {
      say.warn(
        `${event} has no field ${path}, so it was added`,
        `see its fields: pentestctl webhooks events ${event}`,
      );
    }
  }
  return Buffer.from(JSON.stringify(envelope));
}
