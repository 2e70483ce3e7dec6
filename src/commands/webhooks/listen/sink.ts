import type { Context } from "../../../cli/context.ts";
import type { Envelope } from "../../../domain/webhooks/events.ts";
import { interruption, outputClosed } from "../../../errors.ts";
import { LiveList } from "../../../terminal/live.ts";
import { isAccepted, type Outgoing, post } from "../signing/sender.ts";
import { Deduplicator } from "./deduplicator.ts";
import { eventColumns } from "./views.ts";

export interface SinkOptions {
  /** Unset for all. */
  events?: readonly string[];
  forwardTo?: URL;
  /** How many events to handle at most. */
  count?: number;
}

/** Thrown for an event whose handling never began, so that a retry cannot handle it twice. */
export class NotStarted extends Error {
  constructor(readonly reason: "busy" | "shutting_down") {
    super(reason);
  }
}

/** The JSON line of an event that was not handled. */
export interface Rejection {
  type: "rejected";
  reason: string;
  status?: number;
  message: string;
  delivery_id?: string;
}

/** What `listen` does with an event, whether it came by HTTP or from the log: forward it, then print it, once. */
export class EventSink {
  handled = 0;
  /** Handled, or being handled. */
  #admitted = 0;
  /** Set once stdout has failed, which ends the run. */
  #outputError: unknown;
  readonly #deduplicator = new Deduplicator();

  static async open(context: Context, options: SinkOptions): Promise<EventSink> {
    const { out } = context;
    return new EventSink(
      context,
      options,
      await LiveList.open(out, eventColumns(out.listFormat === "table")),
    );
  }

  private constructor(
    private readonly context: Context,
    readonly options: SinkOptions,
    private readonly lines: LiveList<Envelope>,
  ) {}

  get isDone(): boolean {
    return !!this.#outputError || this.handled === this.options.count;
  }

  /** An event of unknown type is wanted. */
  wants(event: unknown): boolean {
    return typeof event !== "string" || (this.options.events?.includes(event) ?? true);
  }

  /** Resolves with false for a duplicate. `forward` is called only with `--forward-to`. */
  handle(envelope: Envelope, forward: (to: URL) => Promise<void>): Promise<boolean> {
    const { forwardTo, count = Infinity } = this.options;
    return this.#deduplicator.run(envelope.id, async () => {
      if (this.#admitted >= count) throw new NotStarted("shutting_down");
      this.#admitted++;
      try {
        if (forwardTo) await forward(forwardTo);
        await this.#print(envelope);
        this.handled++;
      } catch (error) {
        this.#admitted--;
        throw error;
      }
    });
  }

  /** Rejects unless the target accepts the delivery. */
  async forward(to: URL, delivery: Outgoing): Promise<void> {
    const answer = await post(this.context.transport, to, delivery);
    if (!isAccepted(answer)) throw new Error(`${to.host} answered ${answer.status}`);
  }

  async #print(envelope: Envelope): Promise<void> {
    try {
      // `type` comes first, and the event cannot override it.
      const json = Object.assign({ type: "" }, envelope, { type: "delivery" });
      if (!(await this.lines.add(envelope, json)))
        throw outputClosed("stdout was closed, so events can no longer be printed");
    } catch (error) {
      this.#outputError ??= error;
      // A forwarded event has been handled, and a retry would handle it twice.
      if (!this.options.forwardTo) throw error;
    }
  }

  /** `doing` starts a sentence. */
  async reportReady(doing: string, fields: object): Promise<void> {
    const { out, say } = this.context;
    const { forwardTo } = this.options;
    if (out.isJson) await this.lines.addJson({ type: "ready", ...fields });
    else say.done(`${doing}${forwardTo ? `, and forwarding to ${forwardTo.host}` : ""}. Ctrl-C stops.`);
  }

  async reportSkipped(
    why: "duplicate" | "filtered",
    { id, event }: Pick<Envelope, "id" | "event">,
  ): Promise<unknown> {
    const { out, say } = this.context;
    if (out.isJson) return why === "duplicate" && this.lines.addJson({ type: why, id, event });
    say.line(
      `${why === "duplicate" ? "Dropped a duplicate" : "Left out by --events"}: ${event} ${id}`,
      "muted",
    );
    return say.flush();
  }

  /** For a person, `label` starts the line. */
  async reportRejected(label: string, rejection: Rejection): Promise<unknown> {
    const { out, say } = this.context;
    if (out.isJson) return this.lines.addJson(rejection);
    say.line(`${label}: ${rejection.message}`, "bad");
    return say.flush();
  }

  /** Fails if stdout did, or if the run was stopped before `--limit` was reached. */
  finish(): void {
    const { count = 0 } = this.options;
    if (this.#outputError) throw this.#outputError;
    if (this.handled < count) throw interruption(`stopped after ${this.handled} of ${count} deliveries`);
  }
}
