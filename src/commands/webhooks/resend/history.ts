import { createHash } from "node:crypto";
import { join } from "node:path";
import * as v from "valibot";
import { resendDelivery } from "../../../api/webhooks.ts";
import { Exit, failedWith } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { Journal } from "../../../storage/journal.ts";
import { StateFile } from "../../../storage/state-file.ts";

/** By platform and webhook, then by delivery: when it was resent. */
const Times = v.record(v.string(), v.record(v.string(), v.string()));

const File = v.looseObject({
  version: v.literal(1),
  resent: Times,
  /** Those of `resent` for which no answer has come. */
  unconfirmed: v.optional(Times),
});
type File = v.InferInput<typeof File>;

const Entry = v.looseObject({
  id: v.string(),
  state: v.picklist(["new", "unconfirmed", "resent"]),
  at: v.string(),
});
type Entry = v.InferInput<typeof Entry>;

type ResendState = Entry["state"];

/**
 * Resends one webhook's deliveries, and remembers which: an original stays `failed` for good. A run notes each in a
 * journal, and moves them to the state file at its end. To resend, hold the webhook's lock before opening it.
 */
export class ResendHistory {
  readonly #file: StateFile<File>;
  readonly #journal: Journal<Entry>;
  readonly #key: string;
  readonly #entries: Map<string, Entry>;
  #isSaved: boolean;

  constructor(
    private readonly api: Api,
    private readonly webhookId: string,
    configFolder: string,
  ) {
    const empty = (): File => ({ version: 1, resent: {} });
    this.#key = `${api.options.baseUrl} ${webhookId}`;
    this.#file = new StateFile(configFolder, { name: "resent", schema: File, empty });
    const name = createHash("sha256").update(this.#key).digest("hex").slice(0, 16);
    this.#journal = new Journal(join(configFolder, `resending-${name}.jsonl`), Entry);

    // The journal is read first, so that no entry is missed if another run moves it to the state file meanwhile.
    const recent = this.#journal.read();
    const { resent, unconfirmed } = this.#file.read();
    const saved = (times: File["resent"] | undefined, state: ResendState): Entry[] =>
      Object.entries(times?.[this.#key] ?? {}).map(([id, at]) => ({ id, state, at }));
    const entries = [...saved(resent, "resent"), ...saved(unconfirmed, "unconfirmed"), ...recent];
    this.#entries = new Map(entries.map((entry) => [entry.id, entry]));
    this.#isSaved = recent.length === 0;
  }

  stateOf(id: string): ResendState {
    return this.#entries.get(id)?.state ?? "new";
  }

  /** Resolves with the id of the new delivery, if the answer has one. */
  async resend(id: string): Promise<string | undefined> {
    const before = this.stateOf(id);
    // Noted first: a kill must neither send it twice, nor leave it looking done.
    await this.#note(id, "unconfirmed");
    const copyId = await resendDelivery(this.api, this.webhookId, id).catch(async (error: unknown) => {
      if (!failedWith(error, Exit.unknownOutcome)) await this.#note(id, before);
      throw error;
    });
    // It was sent, whether or not that can be noted. At worst, the next run calls it unknown.
    await this.#note(id, "resent").catch(() => {});
    return copyId;
  }

  /** Moves the journal into the state file. If this fails, the journal stays, so nothing is forgotten. */
  async save(): Promise<void> {
    this.#journal.close();
    if (this.#isSaved) return;
    const entries = [...this.#entries.values()];
    const timesOf = (...states: ResendState[]): File["resent"] => ({
      [this.#key]: Object.fromEntries(
        entries.filter(({ state }) => states.includes(state)).map(({ id, at }) => [id, at]),
      ),
    });
    await this.#file.update((file) => {
      file.resent = { ...file.resent, ...timesOf("resent", "unconfirmed") };
      file.unconfirmed = { ...file.unconfirmed, ...timesOf("unconfirmed") };
    });
    this.#journal.remove();
    this.#isSaved = true;
  }

  async #note(id: string, state: ResendState): Promise<void> {
    const entry = { id, state, at: new Date(this.api.options.clock.now()).toISOString() };
    await this.#journal.append(entry, { durable: state === "unconfirmed" });
    this.#entries.set(id, entry);
    this.#isSaved = false;
  }
}
