import { existsSync } from "node:fs";
import * as v from "valibot";
import type { Webhook } from "../../../api/webhooks.ts";
import { Exit, interruption, toCliError } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import type { Issued } from "../../../http/response.ts";
import { distinct, groupBy } from "../../../input/grouping.ts";
import { toJsonText } from "../../../input/json.ts";
import { timeOf } from "../../../input/time.ts";
import { normalUrl } from "../../../input/url.ts";
import { StateFile } from "../../../storage/state-file.ts";
import { Notes, type Request, reviewed, type Subject, withSecretOf } from "./secret-notes.ts";

/** How long after its connection broke a request is taken to be able to land. */
export const LANDS_WITHIN_MS = 30_000;
const LOOK_EVERY_MS = 2000;

const File = v.looseObject({ version: v.literal(1), platforms: v.record(v.string(), Notes) });
type File = v.InferInput<typeof File>;

export interface LedgerOptions {
  configFolder: string;
  timeoutMs: number;
  /** The command works without the ledger, so a file that cannot be read or written does not stop it. */
  isOptional?: boolean;
}

/**
 * Remembers each request for a secret until that is handed over. After a kill or a lost answer, a later run
 * can then tell that a secret is gone, and does not repeat a request that may still land.
 */
export class SecretLedger {
  readonly #file: StateFile<File>;

  constructor(
    private readonly api: Api,
    private readonly options: LedgerOptions,
  ) {
    const empty = (): File => ({ version: 1, platforms: {} });
    this.#file = new StateFile(options.configFolder, { name: "lost-secrets", schema: File, empty });
  }

  /** Runs `work`, which requests a secret and hands it over. */
  async during<T extends Issued>(subject: Subject, work: () => Promise<T>): Promise<T> {
    const key = crypto.randomUUID();
    const unsureFor = (ms: number): Request => {
      const unsure_until = new Date(this.api.options.clock.now() + ms + LANDS_WITHIN_MS).toISOString();
      return { key, unsure_until, subject };
    };
    const replaceWith =
      (...own: Request[]) =>
      (notes: Notes): Notes => ({
        ...notes,
        requests: [...notes.requests.filter((request) => request.key !== key), ...own],
      });
    // Whatever is not noted afterwards errs on the safe side: a later run takes the secret for lost.
    const noteIfAble = (change: (notes: Notes) => Notes): Promise<unknown> =>
      this.#change(change).catch(() => {});

    const { isOptional, configFolder, timeoutMs } = this.options;
    // A run with only a token leaves no folder behind unless something has gone wrong.
    if (!isOptional || existsSync(configFolder)) await this.#change(replaceWith(unsureFor(timeoutMs)));
    try {
      const result = await work();
      await noteIfAble((notes) => withSecretOf(subject, result.record.id, notes));
      return result;
    } catch (error) {
      const { exit, code } = toCliError(error);
      if (code === "secret_not_delivered")
        await noteIfAble((notes) => withSecretOf(subject, undefined, notes));
      else await noteIfAble(exit === Exit.unknownOutcome ? replaceWith(unsureFor(0)) : replaceWith());
      throw error;
    }
  }

  /** Those of the webhooks whose secret is gone. It writes nothing. */
  lostAmong(webhooks: Webhook[]): Webhook[] {
    const lost = new Set(reviewed(this.#read(), webhooks).lost.map(({ id }) => id));
    return webhooks.filter(({ id }) => lost.has(id));
  }

  /** Reads the webhooks until each request that `matters` has landed, or no longer can. Resolves with the last read. */
  async settle(
    read: () => Promise<Webhook[]>,
    matters: (subject: Subject) => boolean,
    onWait: () => void,
  ): Promise<Webhook[]> {
    const { clock, signal } = this.api.options;
    // A killed run could not note when its connection broke, but that was before now.
    const latest = clock.now() + LANDS_WITHIN_MS;
    for (let looks = 0; ; looks++) {
      const readAt = clock.now();
      const webhooks = await read();
      const { requests } = await this.#change((notes) => reviewed(notes, webhooks));
      const mayLand = ({ subject, unsure_until }: Request): boolean =>
        matters(subject) && readAt < Math.min(latest, timeOf(unsure_until) ?? latest);
      if (!requests.some(mayLand)) {
        // A rotation is only overdue if its webhook could be read.
        const isOverdue = ({ subject }: Request): boolean =>
          matters(subject) && (subject.kind === "create" || webhooks.length > 0);
        const keys = requests.filter(isOverdue).map(({ key }) => key);
        await this.#change((notes) => ({
          ...notes,
          requests: notes.requests.map((one) => (keys.includes(one.key) ? { ...one, overdue: true } : one)),
        }));
        return webhooks;
      }
      if (looks === 0) onWait();
      await clock.sleep(LOOK_EVERY_MS, signal);
      if (signal?.aborted) throw interruption();
    }
  }

  /** The first of the webhooks that was made for one of `urls`, and that the platform lists under another. */
  respelledAmong(webhooks: Webhook[], urls: string[]): Webhook | undefined {
    const byUrl = groupBy(this.#read().respelled ?? [], ({ url }) => url);
    const madeFor = (url: string): Webhook[] => {
      const made = byUrl.get(normalUrl(url));
      return made ? webhooks.filter(({ id }) => made.some((one) => one.id === id)) : [];
    };
    return urls.flatMap(madeFor)[0];
  }

  async noteRespelled(id: string, url: string): Promise<void> {
    await this.#change((notes) => ({
      ...notes,
      respelled: distinct([{ id, url: normalUrl(url) }, ...(notes.respelled ?? [])]),
    }));
  }

  #read(): Notes {
    return this.#file.read().platforms[this.api.options.baseUrl] ?? NOTHING;
  }

  /** Resolves with the notes afterwards. Where nothing changes, nothing is written. */
  async #change(change: (notes: Notes) => Notes): Promise<Notes> {
    const { baseUrl } = this.api.options;
    try {
      const before = this.#read();
      if (toJsonText(change(before)) === toJsonText(before)) return before;
      return await this.#file.update(({ platforms }) => {
        const notes = change(platforms[baseUrl] ?? NOTHING);
        if (notes.requests.length + notes.lost.length > 0 || notes.respelled) platforms[baseUrl] = notes;
        else delete platforms[baseUrl];
        return notes;
      });
    } catch (error) {
      if (!this.options.isOptional) throw error;
      return NOTHING;
    }
  }
}

const NOTHING: Notes = { requests: [], lost: [] };
