import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import pLimit, { type LimitFunction } from "p-limit";
import type { Context } from "../../../cli/context.ts";
import { type Envelope, parseEnvelope } from "../../../domain/webhooks/events.ts";
import { isSignedWith, MAX_BODY_BYTES, timeProblem } from "../../../domain/webhooks/signature.ts";
import { reasonOf } from "../../../errors.ts";
import type { LiveSecrets } from "../signing/secret-sources.ts";
import { headerPrefix } from "../signing/sender.ts";
import { RequestBodies } from "./request-bodies.ts";
import { type EventSink, NotStarted, type Rejection } from "./sink.ts";

const BODY_TIMEOUT_MS = 10_000;
/** Leaves the target most of the 10 s or so that a sender waits for its answer. */
const FORWARD_QUEUE_MS = 3000;
/** Headers that belong to one connection, and so are not forwarded. */
const HOP_BY_HOP =
  /^(host|connection|keep-alive|content-length|transfer-encoding|te|trailer|upgrade|expect|proxy-.*)$/;
/** What all verified deliveries together may hold until they are handled, and what each costs beyond its body. */
const BACKLOG = { bytes: 16 * 1024 * 1024, overhead: 8 * 1024 };

const REJECTIONS = {
  wrong_method: [405, "deliveries are POST requests"],
  too_large: [413, "the body is over the limit of 1 MiB"],
  too_slow: [408, "the body did not arrive in time"],
  aborted: [400, "the sender hung up before the body was complete"],
  missing_headers: [401, "the signature or timestamp header is missing"],
  bad_timestamp: [401, "the timestamp is not a date"],
  stale_timestamp: [401, "the timestamp is over 5 minutes from this machine's clock"],
  bad_signature: [401, "the signature matches no secret"],
  not_an_envelope: [400, "the body is signed, but is not an event with id, event and data"],
  not_handled: [502, "it could not be printed or forwarded"],
  busy: [503, "too many deliveries are waiting, so this one was not handled"],
  shutting_down: [503, "the receiver is stopping"],
} as const;

export type Verdict =
  (Rejection & { status: number }) | { type: "delivery" | "duplicate" | "filtered"; envelope: Envelope };

function reject(reason: keyof typeof REJECTIONS, detail?: string): Verdict {
  const [status, message] = REJECTIONS[reason];
  return { type: "rejected", reason, status, message: detail ? `${message}: ${detail}` : message };
}

/** Verifies each request, and gives the genuine events to the sink. The sender gets a 2xx only after that. */
export class Receiver {
  #backlogBytes = 0;
  readonly #prefix: string;
  readonly #bodies: RequestBodies;
  readonly #forwarding: LimitFunction;

  constructor(
    private readonly context: Context,
    private readonly secrets: LiveSecrets,
    private readonly sink: EventSink,
  ) {
    const { concurrency, timeoutMs } = context.settings;
    this.#prefix = headerPrefix(context).toLowerCase();
    this.#bodies = new RequestBodies(Math.min(BODY_TIMEOUT_MS, timeoutMs));
    this.#forwarding = pLimit(concurrency);
  }

  async receive(request: IncomingMessage): Promise<Verdict> {
    const { headers } = request;
    if (request.method !== "POST") return reject("wrong_method");
    if (Number(headers["content-length"]) > MAX_BODY_BYTES) return reject("too_large");
    const body = await this.#bodies.read(request);
    if (typeof body === "string") return reject(body);

    const signature = headers[`${this.#prefix}-signature`];
    const timestamp = headers[`${this.#prefix}-timestamp`];
    if (typeof signature !== "string" || typeof timestamp !== "string") return reject("missing_headers");
    const problem = timeProblem(timestamp, this.context.clock.now());
    if (problem) return reject(problem);
    const isGenuine = await this.secrets.anyMatch((keys) =>
      isSignedWith(keys, { timestamp, signature, body }),
    );
    if (!isGenuine) return reject("bad_signature");

    const envelope = parseEnvelope(body);
    if (!envelope) return reject("not_an_envelope");
    this.#compareWithBody(headers, `${this.#prefix}-delivery`, envelope.id);
    this.#compareWithBody(headers, `${this.#prefix}-event`, envelope.event);
    if (!this.sink.wants(envelope.event)) return { type: "filtered", envelope };
    return await this.#handle(envelope, headers, body);
  }

  /** These headers are not signed, so anyone who replays a delivery can change them. The body decides. */
  #compareWithBody(headers: IncomingHttpHeaders, name: string, signed: string): void {
    const claimed = headers[name] ?? signed;
    if (claimed === signed) return;
    this.context.say.warn(
      `the header ${name} says ${claimed}, but the signed body says ${signed}; going by the body`,
    );
  }

  async #handle(envelope: Envelope, received: IncomingHttpHeaders, body: Buffer): Promise<Verdict> {
    const cost = body.length + BACKLOG.overhead;
    if (this.#backlogBytes + cost > BACKLOG.bytes) return reject("busy");
    this.#backlogBytes += cost;
    try {
      const isNew = await this.sink.handle(envelope, async (to) => {
        const headers = Object.fromEntries(
          Object.entries(received).filter(([name]) => !HOP_BY_HOP.test(name)),
        );
        const release = await this.#forwardingSlot();
        await this.sink.forward(to, { headers, body }).finally(release);
      });
      return { type: isNew ? "delivery" : "duplicate", envelope };
    } catch (error) {
      return error instanceof NotStarted ? reject(error.reason) : reject("not_handled", reasonOf(error));
    } finally {
      this.#backlogBytes -= cost;
    }
  }

  /** Resolves with the function that frees the slot. In the connection pool, the wait would use up the time-out. */
  #forwardingSlot(): Promise<() => void> {
    return new Promise((grant, refuse) => {
      let isLate = false;
      const timer = setTimeout(
        () => {
          isLate = true;
          refuse(new NotStarted("busy"));
        },
        Math.min(FORWARD_QUEUE_MS, this.context.settings.timeoutMs),
      );
      this.#forwarding(async () => {
        clearTimeout(timer);
        if (!isLate) await new Promise<void>((release) => grant(release));
      });
    });
  }
}
