import * as v from "valibot";
import type { Api } from "../api/client.ts";
import { type Delivery, resendDelivery } from "../api/webhooks.ts";
import { Exit, failedWith } from "../errors.ts";
import { StateFile } from "../storage/state-file.ts";
import { deliveriesSince, isFinished } from "./deliveries.ts";

/** By platform and webhook, then by delivery: when it was resent. */
const Ledger = v.looseObject({
  version: v.literal(1),
  resent: v.record(v.string(), v.record(v.string(), v.string())),
});

export interface Backlog {
  /** Oldest first. */
  due: Delivery[];
  alreadyResent: number;
  stillRetrying: number;
}

/** Resends one webhook's deliveries. An original stays `failed` for good, so a ledger remembers which are done. */
export class Resender {
  readonly #ledger: StateFile<v.InferInput<typeof Ledger>>;
  readonly #key: string;

  constructor(
    private readonly api: Api,
    private readonly webhookId: string,
    configFolder: string,
  ) {
    this.#ledger = new StateFile(configFolder, {
      name: "resent",
      schema: Ledger,
      empty: () => ({ version: 1 as const, resent: {} }),
    });
    this.#key = `${api.options.baseUrl} ${webhookId}`;
  }

  async backlog(since: number): Promise<Backlog> {
    const resent = this.#ledger.read().resent[this.#key] ?? {};
    const log = await deliveriesSince(this.api, this.webhookId, since);
    const failed = log.filter(({ status }) => status === "failed");
    const due = failed.filter(({ id }) => !Object.hasOwn(resent, id));
    return {
      due,
      alreadyResent: failed.length - due.length,
      stillRetrying: log.filter((delivery) => !isFinished(delivery)).length,
    };
  }

  /** Resolves with false if it had been resent, unless `again`. */
  async resend(id: string, again: boolean): Promise<boolean> {
    // Noted first: a crash or a second run at the same time must not send it twice.
    const now = new Date(this.api.options.clock.now()).toISOString();
    const isFirst = await this.#ledger.update(({ resent }) => {
      const known = resent[this.#key] ?? {};
      resent[this.#key] = { ...known, [id]: now };
      return !Object.hasOwn(known, id);
    });
    if (!isFirst && !again) return false;
    try {
      await resendDelivery(this.api, this.webhookId, id);
      return true;
    } catch (error) {
      if (isFirst && !failedWith(error, Exit.unknownOutcome)) {
        await this.#ledger.update(({ resent }) => delete resent[this.#key]?.[id]);
      }
      throw error;
    }
  }
}
