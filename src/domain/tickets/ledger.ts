import { join } from "node:path";
import * as v from "valibot";
import type { TicketTarget } from "../../api/tickets.ts";
import { Exit, failedWith, reasonOf } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { Journal } from "../../storage/journal.ts";
import type { Clock } from "../../system.ts";
import { hashOf } from "../vulnerabilities/fingerprints.ts";

// A stored format: docs/stored-data.md.

/** A push whose answer was lost is assumed to take effect within this time, or never. */
export const DOUBT_MINUTES = 10;

const Entry = v.object({ id: v.string(), state: v.picklist(["sent", "settled"]), at: v.number() });

/** The new tickets that were asked for and never confirmed, so that a later run files none for the same flaw. */
export class PushLedger {
  readonly #journal: Journal<v.InferInput<typeof Entry>>;
  readonly #clock: Clock;
  /** Why a push in doubt could not be noted, as in a CI job that has no config folder to write to. */
  problem: string | undefined;

  constructor(configFolder: string, api: Api, { provider }: TicketTarget) {
    const name = `pushing-${hashOf(`${api.options.baseUrl} ${provider}`)}.jsonl`;
    this.#journal = new Journal(join(configFolder, name), Entry);
    this.#clock = api.options.clock;
  }

  /** The ids of the findings whose pushes may still create a ticket. */
  inDoubt(): Set<string> {
    const last = new Map(this.#journal.exists ? this.#journal.read().map((entry) => [entry.id, entry]) : []);
    const since = this.#clock.now() - DOUBT_MINUTES * 60_000;
    return new Set(
      [...last.values()].filter(({ state, at }) => state === "sent" && at > since).map(({ id }) => id),
    );
  }

  /** Records a push before it is made, so that a killed run leaves it in doubt. Hold the push lock for this. */
  async recording<T>(id: string, wasInDoubt: boolean, push: () => Promise<T>): Promise<T> {
    const note = (state: "sent" | "settled"): Promise<string | undefined> =>
      this.#journal
        .append({ id, state, at: this.#clock.now() }, { durable: false })
        .then(() => undefined, reasonOf);
    const problem = await note("sent");
    try {
      const result = await push();
      await note("settled");
      return result;
    } catch (error) {
      if (failedWith(error, Exit.unknownOutcome)) this.problem ??= problem;
      // A refusal of this push says nothing of an earlier one.
      else if (!wasInDoubt) await note("settled");
      throw error;
    }
  }

  close(): void {
    if (this.#journal.exists && this.inDoubt().size === 0) this.#journal.remove();
    else this.#journal.close();
  }
}
