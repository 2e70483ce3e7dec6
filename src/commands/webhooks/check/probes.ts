import type { Context } from "../../../cli/context.ts";
import { TOLERANCE_MS } from "../../../domain/webhooks/signature.ts";
import { NetworkError } from "../../../http/network-error.ts";
import { sampleEvent } from "../events/samples.ts";
import { headerPrefix, isAccepted, type Outgoing, post, signerFor } from "../signing/sender.ts";

export interface CheckResult {
  check: string;
  expected: "accept" | "refuse";
  /** Null if no answer came. */
  status: number | null;
  passed: boolean;
  /** What to change, for a check that failed. */
  fix?: string;
}

interface Probe {
  check: string;
  expected: CheckResult["expected"];
  /** Called just before it is sent, so that a slow receiver does not age the timestamp. */
  make(): Outgoing;
  fix: string;
  mustNotThrow?: boolean;
}

const expecting =
  (expected: Probe["expected"]) =>
  (check: string, make: Probe["make"], fix: string): Probe => ({ check, expected, make, fix });
const [accept, refuse] = [expecting("accept"), expecting("refuse")];

function probes(context: Context, secret: string): Probe[] {
  const { clock } = context;
  const [sign, prefix] = [signerFor(context), headerPrefix(context)];
  const at = (offsetMs: number): string => new Date(clock.now() + offsetMs).toISOString();
  // Each has an id of its own, or a receiver could pass by dropping it as a duplicate.
  const delivery = (
    changes: { secret?: string; timestamp?: string } = {},
    write: (envelope: object) => string = JSON.stringify,
  ): Outgoing => {
    const envelope = sampleEvent("scan.completed", clock.now());
    return sign(Buffer.from(write(envelope)), envelope, changes.secret ?? secret, changes.timestamp);
  };
  const withHeaders = (changes: Record<string, string | undefined>) => (): Outgoing => {
    const { headers, body } = delivery();
    for (const [name, value] of Object.entries(changes)) headers[`${prefix}-${name}`] = value;
    return { headers, body };
  };
  const unusual = (envelope: object): string =>
    `${JSON.stringify(envelope, null, "\t").replaceAll('": ', '" :  ').replace("Sample", "認証 naïve \\u00e9 👩‍💻")}\n`;
  const tampered = (): Outgoing => {
    const { headers, body } = delivery();
    return { headers, body: Buffer.from(body.toString().replace("scan_sample", "scan_forged")) };
  };
  const first = delivery();
  const needsHeaders = "Refuse a delivery unless it has both the signature and the timestamp header.";

  return [
    accept(
      "valid delivery",
      () => first,
      'Answer 2xx when the signature is the hex HMAC-SHA256 of timestamp + "." + body. Is the secret the same?',
    ),
    accept(
      "duplicate",
      () => first,
      "Answer 2xx to an id that was handled already, or the platform keeps retrying it.",
    ),
    accept(
      "non-ASCII text, unusual spacing",
      () => delivery({}, unusual),
      "Verify the raw bytes of the body, not JSON that was parsed and written again.",
    ),
    refuse(
      "wrong signature",
      () => delivery({ secret: `not ${secret}` }),
      "Compute the signature, and compare it before doing anything else.",
    ),
    refuse("changed body", tampered, "Compute the signature over the body that arrived."),
    refuse(
      "timestamp too old",
      () => delivery({ timestamp: at(-2 * TOLERANCE_MS) }),
      "Refuse a timestamp that is over 5 minutes old, or a captured delivery can be replayed.",
    ),
    refuse(
      "timestamp too far ahead",
      () => delivery({ timestamp: at(2 * TOLERANCE_MS) }),
      "Apply the 5 minutes in both directions.",
    ),
    refuse(
      "timestamp is no date",
      () => delivery({ timestamp: "soon" }),
      "Refuse a timestamp that does not parse; every comparison with NaN is false.",
    ),
    // These come last, because they may end a receiver that throws.
    refuse("no signature header", withHeaders({ Signature: undefined }), needsHeaders),
    refuse("no timestamp header", withHeaders({ Timestamp: undefined }), needsHeaders),
    {
      ...refuse(
        "signature of the wrong length",
        withHeaders({ Signature: "0123abcd" }),
        "Compare the lengths first and answer 4xx; a constant-time comparison may throw on unequal ones.",
      ),
      mustNotThrow: true,
    },
  ];
}

/** Tests a receiver, one delivery at a time. It throws only if the receiver cannot be reached at all. */
export async function checkReceiver(context: Context, url: URL, secret: string): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const { check, expected, make, fix, mustNotThrow } of probes(context, secret)) {
    try {
      const answer = await post(context.transport, url, make());
      const { status } = answer;
      const passed =
        expected === "accept" ? isAccepted(answer) : status >= 400 && !(mustNotThrow && status >= 500);
      const advice = status >= 300 && status < 400 ? "Answer at this URL itself, without a redirect." : fix;
      results.push({ check, expected, status, passed, fix: passed ? undefined : advice });
    } catch (error) {
      if (!(error instanceof NetworkError) || (results.length === 0 && !error.sent)) throw error;
      const advice = error.sent
        ? `No answer: ${error.message}. ${fix}`
        : "Not sent: the receiver went down during an earlier check.";
      results.push({ check, expected, status: null, passed: false, fix: advice });
    }
  }
  return results;
}
