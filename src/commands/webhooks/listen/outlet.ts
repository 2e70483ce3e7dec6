import type { Context } from "../../../cli/context.ts";
import { interruption, outputClosed } from "../../../errors.ts";
import { LiveList } from "../../../terminal/live.ts";
import type { Envelope } from "../events/envelope.ts";
import { isAccepted, type Outgoing, post } from "../events/sender.ts";
import { eventColumns } from "./event-line.ts";

/** What `listen` is to do with events, wherever they come from. */
export interface Handling {
  /** Unset for all. */
  events?: readonly string[];
  forwardTo?: URL;
  count?: number;
}

/** An event that was not handled, as its line of JSON has it. */
export interface Unhandled {
  type: "rejected";
  reason: string;
  status?: number;
  message: string;
  delivery_id?: string;
}

/** Where `listen` puts events: to the target, and then on stdout. */
export class Outlet {
  /** Set once stdout has failed, which ends the run. */
  failure: unknown;

  static async open(context: Context, handling: Handling): Promise<Outlet> {
    const { out } = context;
    return new Outlet(context, handling, await LiveList.open(out, eventColumns(out.listFormat === "table")));
  }

  private constructor(
    private readonly context: Context,
    private readonly handling: Handling,
    private readonly lines: LiveList<Envelope>,
  ) {}

  /** `doing` starts a sentence. */
  async ready(doing: string, fields: object): Promise<void> {
    const { out, say } = this.context;
    const { forwardTo } = this.handling;
    if (out.isJson) await this.lines.addJson({ type: "ready", ...fields });
    else say.done(`${doing}${forwardTo ? `, and forwarding to ${forwardTo.host}` : ""}. Ctrl-C stops.`);
  }

  /** Rejects unless the target accepts it. */
  async forward(to: URL, delivery: Outgoing): Promise<void> {
    const answer = await post(this.context.transport, to, delivery);
    if (!isAccepted(answer)) throw new Error(`${to.host} answered ${answer.status}`);
  }

  async print(envelope: Envelope): Promise<void> {
    try {
      const isPrinted = await this.lines.add(
        envelope,
        Object.assign({ type: "" }, envelope, { type: "delivery" }),
      );
      if (!isPrinted) throw outputClosed("stdout was closed, so events can no longer be printed");
    } catch (error) {
      this.failure ??= error;
      // A forwarded event has been handled, and a retry would handle it twice.
      if (!this.handling.forwardTo) throw error;
    }
  }

  async passedOver(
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

  /** `words` are for a person. */
  async rejected(line: Unhandled, words: string): Promise<unknown> {
    const { out, say } = this.context;
    if (out.isJson) return this.lines.addJson(line);
    say.line(words, "bad");
    return say.flush();
  }

  /** Fails if the run did not end as it was asked to. */
  finish(handled: number): void {
    const { count } = this.handling;
    if (this.failure) throw this.failure;
    if (count && handled < count) throw interruption(`stopped after ${handled} of ${count} deliveries`);
  }
}
