import { join } from "node:path";
import * as v from "valibot";
import { Exit, failedWith } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { MAX_DELAY_MS } from "../../http/read-back.ts";
import type { Row } from "../../http/rows.ts";
import { Journal } from "../../storage/journal.ts";
import { hashOf } from "../vulnerabilities/fingerprints.ts";

// A stored format: docs/stored-data.md.

const Value = v.union([v.string(), v.number(), v.boolean(), v.null(), v.array(v.string())]);

/** A record that is replaced, as it was. `options` are the fields that no key of the file stands for. */
const Former = v.object({
  id: v.string(),
  values: v.record(v.string(), v.optional(Value)),
  options: v.record(v.string(), v.unknown()),
});
export type Former = v.InferInput<typeof Former>;

/** The last line of an entry holds. One with nothing but `entry` says that it is done. */
const Note = v.object({
  entry: v.string(),
  /** Until when a create may still take effect. */
  unsure_until: v.optional(v.number()),
  /** The id that the answer to a create gave. */
  made: v.optional(v.string()),
  former: v.optional(Former),
});

type Note = v.InferInput<typeof Note>;

/**
 * The creates and replacements that were begun, and not yet seen in a list. After a kill or a lost answer, the next run
 * then makes nothing twice, and forgets nothing that a deleted record had.
 */
export class ApplyLedger {
  readonly #journal: Journal<Note>;
  readonly #notes = new Map<string, Note>();

  constructor(
    configFolder: string,
    private readonly api: Api,
    private readonly timeoutMs: number,
  ) {
    // An API token does not tell its workspace, but is in only one.
    const { baseUrl, pin, token } = api.options;
    const name = `applying-${hashOf(`${baseUrl} ${pin?.id ?? token}`)}.jsonl`;
    this.#journal = new Journal<Note>(join(configFolder, name), Note);
    if (this.#journal.exists) for (const note of this.#journal.read()) this.#keep(note);
  }

  /** `entry` is any text that names an entry of the file. Only its hash is stored, as a URL may hold a secret. */
  get(entry: string): Note | undefined {
    return this.#notes.size > 0 ? this.#notes.get(hashOf(entry)) : undefined;
  }

  /** It keeps a note of its own, apart from that of the create. Call it before the old record is deleted. */
  replacing(entry: string, former: Former): Promise<void> {
    return this.#write({ entry: hashOf(entry), former }, true);
  }

  async creating(entry: string, create: () => Promise<Row>): Promise<Row> {
    const { clock } = this.api.options;
    const before = this.get(entry) ?? { entry: hashOf(entry) };
    const unsureFor = (ms: number): Note => ({ ...before, unsure_until: clock.now() + ms + MAX_DELAY_MS });
    // If the outcome cannot be noted, the first note stands, which is the safe side.
    const tryToNote = (note: Note): Promise<void> => this.#write(note).catch(() => {});
    await this.#write(unsureFor(this.timeoutMs));
    try {
      const made = await create();
      await tryToNote({ ...unsureFor(0), made: typeof made.id === "string" ? made.id : undefined });
      return made;
    } catch (error) {
      await tryToNote(failedWith(error, Exit.unknownOutcome) ? unsureFor(0) : before);
      throw error;
    }
  }

  async forget(entry: string): Promise<void> {
    if (this.get(entry)) await this.#write({ entry: hashOf(entry) });
  }

  close(): void {
    const now = this.api.options.clock.now();
    const isLive = ({ former, made, unsure_until = 0 }: Note): boolean =>
      !!(former || made) || unsure_until > now;
    if (this.#journal.exists && ![...this.#notes.values()].some(isLive)) this.#journal.remove();
    else this.#journal.close();
  }

  async #write(note: Note, durable = false): Promise<void> {
    await this.#journal.append(note, { durable });
    this.#keep(note);
  }

  #keep(note: Note): void {
    if (note.former || note.unsure_until) this.#notes.set(note.entry, note);
    else this.#notes.delete(note.entry);
  }
}
