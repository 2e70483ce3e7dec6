import * as v from "valibot";
import { type Delivery, resendDelivery } from "../../api/webhooks.ts";
import { CliError, Exit, failedWith } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { StateFile } from "../../storage/state-file.ts";
import { deliveriesSince, isFinished } from "./deliveries.ts";

/** By platform and webhook, then by delivery: when it was resent. */
const Times = v.record(v.string(), v.record(v.string(), v.string()));

const Ledger = v.looseObject({
  version: v.literal(1),
  resent: Times,
  /** Those of `resent` for which no answer has come. */
  unconfirmed: v.optional(Times),
});
type Ledger = v.InferInput<typeof Ledger>;

type State = "new" | "unconfirmed" | "resent";

export interface Backlog {
  /** Oldest first. */
  due: Delivery[];
  /** An earlier run began to resend these, and never learnt the outcome. */
  unconfirmed: Delivery[];
  alreadyResent: number;
  stillRetrying: number;
}

/** Resends one webhook's deliveries. An original stays `failed` for good, so a ledger remembers which are done. */
export class Resender {
  readonly #ledger: StateFile<Ledger>;
  readonly #key: string;

  constructor(
    private readonly api: Api,
    private readonly webhookId: string,
    configFolder: string,
  ) {
    this.#ledger = new StateFile<Ledger>(configFolder, {
      name: "resent",
      schema: Ledger,
      empty: () => ({ version: 1, resent: {} }),
    });
    this.#key = `${api.options.baseUrl} ${webhookId}`;
  }

  async backlog(since: number): Promise<Backlog> {
    const ledger = this.#ledger.read();
    const log = await deliveriesSince(this.api, this.webhookId, since);
    const failed = (state: State): Delivery[] =>
      log.filter(({ id, status }) => status === "failed" && this.#stateIn(ledger, id) === state);
    return {
      due: failed("new"),
      unconfirmed: failed("unconfirmed"),
      alreadyResent: failed("resent").length,
      stillRetrying: log.filter((delivery) => !isFinished(delivery)).length,
    };
  }

  /** Resolves with false if it had been resent, unless `again`. Call it only in this webhook's turn. */
  async resend(id: string, again: boolean): Promise<boolean> {
    // Noted first: a kill must neither send it twice, nor leave it looking done.
    const before = await this.#note(id, (state) => (state === "new" || again ? "unconfirmed" : state));
    if (before === "resent" && !again) return false;
    if (before === "unconfirmed" && !again) throw neverConfirmed(id);
    try {
      await resendDelivery(this.api, this.webhookId, id);
    } catch (error) {
      if (!failedWith(error, Exit.unknownOutcome)) await this.#note(id, () => before);
      throw error;
    }
    // It was sent, whether or not that can be noted. The next run then calls it unknown.
    await this.#note(id, () => "resent").catch(() => {});
    return true;
  }

  #stateIn({ resent, unconfirmed }: Ledger, id: string): State {
    if (Object.hasOwn(unconfirmed?.[this.#key] ?? {}, id)) return "unconfirmed";
    return Object.hasOwn(resent[this.#key] ?? {}, id) ? "resent" : "new";
  }

  /** Resolves with the state before. */
  #note(id: string, next: (state: State) => State): Promise<State> {
    const now = new Date(this.api.options.clock.now()).toISOString();
    const mark = (times: Ledger["resent"], isIn: boolean): Ledger["resent"] => {
      const { [id]: _, ...others } = times[this.#key] ?? {};
      return { ...times, [this.#key]: isIn ? { ...others, [id]: now } : others };
    };
    return this.#ledger.update((ledger) => {
      const before = this.#stateIn(ledger, id);
      const state = next(before);
      ledger.resent = mark(ledger.resent, state !== "new");
      ledger.unconfirmed = mark(ledger.unconfirmed ?? {}, state === "unconfirmed");
      return before;
    });
  }
}

function neverConfirmed(id: string): CliError {
  const message = `an earlier run began to resend ${id}, and whether that arrived is unknown`;
  return new CliError(Exit.unknownOutcome, "outcome_unknown", message);
}
