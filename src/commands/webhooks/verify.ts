import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { parseEnvelope } from "../../domain/webhooks/events.ts";
import { isSignedWith, type Signed, timeProblem } from "../../domain/webhooks/signature.ts";
import { CliError, Exit } from "../../errors.ts";
import { findHeader } from "../../input/headers.ts";
import { parseIso } from "../../input/time.ts";
import { span } from "../../terminal/words.ts";
import { BODY_LIMIT, readSecrets, SECRET_FLAGS } from "./signing/secret-sources.ts";
import { headerPrefix } from "./signing/sender.ts";
import { likelyCause } from "./verify/diagnose.ts";

export default defineCommand({
  summary: "Check the signature of a captured delivery",
  about:
    "Exits 0 for a valid delivery, and 3 with the likely cause for any other. The body is taken byte for " +
    "byte. A delivery is valid for 5 minutes, so an older capture needs --at.",
  effect: "local",
  input: {
    ...SECRET_FLAGS,
    bodyFile: flag.required(flag.file("The file that holds the body, exactly as it arrived")),
    timestamp: flag.requiredUnless(
      ["headersFile"],
      flag.id("timestamp", "The value of the timestamp header"),
    ),
    signature: flag.requiredUnless(
      ["headersFile"],
      flag.id("signature", "The value of the signature header"),
    ),
    headersFile: flag.file("The file that holds the headers, as from a log or curl -v", {
      conflicts: ["timestamp", "signature"],
    }),
    at: flag.time("When the delivery arrived, if not just now"),
  },
  examples: [
    "pentestctl webhooks verify --secret-file hook.secret --body-file body.json --headers-file headers.txt --at 2h",
  ],

  async run(context, input) {
    const { out, clock } = context;
    const secrets = await readSecrets(context, input);
    const body = await context.read(input.bodyFile, BODY_LIMIT);
    const headers =
      input.headersFile && (await context.read(input.headersFile, { ...BODY_LIMIT, what: "the headers" }));
    const prefix = headers ? headerPrefix(context) : "";
    const timestamp = headers ? findHeader(headers, `${prefix}-Timestamp`) : input.timestamp;
    const signature = headers ? findHeader(headers, `${prefix}-Signature`) : input.signature;

    const problem =
      timestamp && signature
        ? examine(secrets, { timestamp, signature, body }, input.at ?? clock.now())
        : invalid(
            "missing_headers",
            `the headers lack ${prefix}-${timestamp ? "Signature" : "Timestamp"}`,
            "if the platform names them otherwise, give --header-prefix",
          );
    if (problem) {
      if (out.isJson) await out.record({ valid: false, reason: problem.code, cause: problem.message });
      throw problem;
    }
    const { id, event } = parseEnvelope(body) ?? {};
    await out.record(
      { valid: true, id, event },
      {
        title: "The delivery is valid",
        tone: "good",
        fields: [
          ["Event", event],
          ["ID", id, "id"],
          ["Signed", timestamp, "time"],
        ],
      },
    );
  },
});

const invalid = (reason: string, message: string, fix?: string): CliError =>
  new CliError(Exit.checkFailed, reason, message, { fix });

function examine(secrets: string[], signed: Signed, now: number): CliError | undefined {
  const { timestamp } = signed;
  const timing = timeProblem(timestamp, now);
  if (timing === "bad_timestamp") {
    return invalid(timing, `the timestamp "${timestamp}" is not an ISO 8601 date`);
  }
  if (!isSignedWith(secrets, signed)) {
    return invalid("bad_signature", `the signature does not match: ${likelyCause(secrets, signed)}`);
  }
  if (!timing) return undefined;
  const age = now - (parseIso(timestamp) ?? 0);
  const message = `the signature matches, but the timestamp is ${span(age)} ${age > 0 ? "behind" : "ahead of"} the clock, past the limit of 5 minutes`;
  return invalid(timing, message, `check the receiver's clock; for an old capture, add --at ${timestamp}`);
}
