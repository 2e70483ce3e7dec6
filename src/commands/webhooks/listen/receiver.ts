import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { isSignedWith, MAX_BODY_BYTES, timeProblem } from "../../../domain/webhooks/signature.ts";
import { reasonOf } from "../../../errors.ts";
import type { Clock } from "../../../system.ts";
import { type Envelope, parseEnvelope } from "../events/envelope.ts";
import { Intake } from "./intake.ts";
import { Once } from "./once.ts";
import type { LiveSecrets } from "./secrets.ts";
import { Busy } from "./slots.ts";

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
  not_handled: [502, "it could not be handed on"],
  busy: [503, "too many deliveries are waiting, so this one was not handed on"],
  shutting_down: [503, "the receiver is stopping"],
} as const;

export interface Rejection {
  type: "rejected";
  reason: keyof typeof REJECTIONS;
  status: number;
  message: string;
}

export type Verdict = Rejection | { type: "delivery" | "duplicate" | "filtered"; envelope: Envelope };

export interface Incoming {
  envelope: Envelope;
  body: Buffer;
  headers: IncomingHttpHeaders;
}

export interface ReceiverOptions {
  prefix: string;
  secrets: LiveSecrets;
  clock: Clock;
  bodyTimeoutMs: number;
  /** Unset for all. */
  events?: readonly string[];
  /** How many deliveries to handle at most. */
  count?: number;
  /** The sender gets a 2xx only once this has resolved. It rejects with `Busy` if it did not start. */
  handle(delivery: Incoming): Promise<void>;
  warn(message: string): void;
}

function reject(reason: Rejection["reason"], detail?: string): Rejection {
  const [status, message] = REJECTIONS[reason];
  return { type: "rejected", reason, status, message: detail ? `${message}: ${detail}` : message };
}

/** Decides what becomes of each request: verify, filter, drop duplicates, handle. */
export class Receiver {
  handled = 0;
  /** Handled, or being handled. */
  #admitted = 0;
  #backlogBytes = 0;
  readonly #once = new Once();
  readonly #intake: Intake;
  readonly #names: Record<"signature" | "timestamp" | "delivery" | "event", string>;

  constructor(private readonly options: ReceiverOptions) {
    this.#intake = new Intake(options.bodyTimeoutMs);
    const name = (part: string): string => `${options.prefix}-${part}`.toLowerCase();
    this.#names = {
      signature: name("signature"),
      timestamp: name("timestamp"),
      delivery: name("delivery"),
      event: name("event"),
    };
  }

  async receive(request: IncomingMessage): Promise<Verdict> {
    const { secrets, clock, events } = this.options;
    const { headers } = request;
    if (request.method !== "POST") return reject("wrong_method");
    if (Number(headers["content-length"]) > MAX_BODY_BYTES) return reject("too_large");
    const body = await this.#intake.read(request);
    if (typeof body === "string") return reject(body);

    const [signature, timestamp] = [headers[this.#names.signature], headers[this.#names.timestamp]];
    if (typeof signature !== "string" || typeof timestamp !== "string") return reject("missing_headers");
    const problem = timeProblem(timestamp, clock.now());
    if (problem) return reject(problem);
    if (!(await secrets.satisfy((known) => isSignedWith(known, { timestamp, signature, body })))) {
      return reject("bad_signature");
    }

    const envelope = parseEnvelope(body);
    if (!envelope) return reject("not_an_envelope");
    this.#compareWithBody(headers, "delivery", envelope.id);
    this.#compareWithBody(headers, "event", envelope.event);
    if (events && !events.includes(envelope.event)) return { type: "filtered", envelope };
    return await this.#handleOnce({ envelope, body, headers });
  }

  /** These headers are not signed, so anyone who replays a delivery can change them. The body decides. */
  #compareWithBody(headers: IncomingHttpHeaders, part: "delivery" | "event", signed: string): void {
    const name = this.#names[part];
    const claimed = headers[name];
    if (claimed !== undefined && claimed !== signed) {
      this.options.warn(
        `the header ${name} says ${claimed}, but the signed body says ${signed}; going by the body`,
      );
    }
  }

  async #handleOnce(delivery: Incoming): Promise<Verdict> {
    const { envelope } = delivery;
    const { count = Infinity, handle } = this.options;
    const cost = delivery.body.length + BACKLOG.overhead;
    if (this.#backlogBytes + cost > BACKLOG.bytes) return reject("busy");
    this.#backlogBytes += cost;
    let isFull = false;
    try {
      const isNew = await this.#once.run(envelope.id, async () => {
        isFull = this.#admitted >= count;
        if (isFull) throw new Error("the receiver is stopping");
        this.#admitted++;
        try {
          await handle(delivery);
        } catch (error) {
          this.#admitted--;
          throw error;
        }
        this.handled++;
      });
      return { type: isNew ? "delivery" : "duplicate", envelope };
    } catch (error) {
      if (error instanceof Busy) return reject("busy");
      return isFull ? reject("shutting_down") : reject("not_handled", reasonOf(error));
    } finally {
      this.#backlogBytes -= cost;
    }
  }
}
