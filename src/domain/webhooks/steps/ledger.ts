import { existsSync } from "node:fs";
import * as v from "valibot";
import { listWebhooks, peekWebhook, type Webhook } from "../../../api/webhooks.ts";
import type { Context } from "../../../cli/context.ts";
import { Exit, toCliError } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { poll } from "../../../http/polling.ts";
import { MAX_DELAY_MS } from "../../../http/read-back.ts";
import type { Issued } from "../../../http/response.ts";
import { toJsonText } from "../../../input/json.ts";
import { timeOf } from "../../../input/time.ts";
import { normalUrl } from "../../../input/url.ts";
import { StateFile } from "../../../storage/state-file.ts";
import { Notes, type Request, reconciled, type Subject, withoutRequestsFor } from "../pending.ts";

const File = v.looseObject({ version: v.literal(1), platforms: v.record(v.string(), Notes) });
type File = v.InferInput<typeof File>;

const NOTHING: Notes = { requests: [], lost: [] };

/**
 * Records each request for a secret until the secret is handed over. After a kill or a lost answer, a later run
 * can then tell that a secret is gone, and does not repeat a request that may still take effect.
 */
export class SecretLedger {
  readonly #file: StateFile<File>;

  /** If it is "optional", a file that cannot be read or written does not stop the command. */
  constructor(
    private readonly context: Context,
    private readonly api: Api,
    private readonly mode: "required" | "optional",
  ) {
    const empty = (): File => ({ version: 1, platforms: {} });
    this.#file = new StateFile(context.settings.configFolder, { name: "lost-secrets", schema: File, empty });
  }

  /** Runs `work`, which requests a secret and hands it over. */
  async during<T extends Issued>(subject: Subject, work: () => Promise<T>): Promise<T> {
    const { clock, settings } = this.context;
    const key = crypto.randomUUID();
    const forget = (notes: Notes): Notes => ({
      ...notes,
      requests: notes.requests.filter((one) => one.key !== key),
    });
    const pendingFor = (ms: number) => (notes: Notes) => {
      const unsure_until = new Date(clock.now() + ms + MAX_DELAY_MS).toISOString();
      return { ...notes, requests: [...forget(notes).requests, { key, unsure_until, subject }] };
    };
    // If the outcome cannot be recorded, a later run takes the secret for lost, which is the safe side.
    const tryToRecord = (change: (notes: Notes) => Notes): Promise<unknown> =>
      this.#change(change).catch(() => {});

    // A run with only a token leaves no folder behind unless something has gone wrong.
    if (this.mode === "required" || existsSync(settings.configFolder))
      await this.#change(pendingFor(settings.longTimeoutMs));
    try {
      const result = await work();
      await tryToRecord((notes) => withoutRequestsFor(subject, result.record.id, notes));
      return result;
    } catch (error) {
      const { exit, code } = toCliError(error);
      if (code === "secret_not_delivered")
        await tryToRecord((notes) => withoutRequestsFor(subject, undefined, notes));
      else await tryToRecord(exit === Exit.unknownOutcome ? pendingFor(0) : forget);
      throw error;
    }
  }

  /** Those of the webhooks whose secret is gone. It writes nothing. */
  lostAmong(webhooks: Webhook[]): Webhook[] {
    const lost = new Set(reconciled(this.#read(), webhooks).lost.map(({ id }) => id));
    return webhooks.filter(({ id }) => lost.has(id));
  }

  /** Lists the webhooks, once no unanswered create for one of `urls` can still take effect. */
  listAfterPendingCreates(urls: string[]): Promise<Webhook[]> {
    const wanted = new Set(urls.map(normalUrl));
    const matters = (subject: Subject): boolean => subject.kind === "create" && wanted.has(subject.url);
    return this.#waitOut("An earlier create", matters, () => listWebhooks(this.api));
  }

  /** Reads a webhook if the scopes allow, once no unanswered rotation of its secret can still take effect. */
  async getAfterPendingRotations(id: string): Promise<Webhook | undefined> {
    const matters = (subject: Subject): boolean => subject.kind === "rotation" && subject.id === id;
    const read = async (): Promise<Webhook[]> => [(await peekWebhook(this.api, id)) ?? []].flat();
    return (await this.#waitOut(`An earlier rotation of ${id}`, matters, read))[0];
  }

  async #waitOut(
    what: string,
    matters: (subject: Subject) => boolean,
    read: () => Promise<Webhook[]>,
  ): Promise<Webhook[]> {
    const { clock, say } = this.context;
    // A killed run could not record when its connection broke, but that was before now.
    const latest = clock.now() + MAX_DELAY_MS;
    let webhooks: Webhook[] = [];
    let pending: Request[] | undefined;
    await poll(this.api, { pauseMs: () => 2000 }, async () => {
      const [readAt, isFirst] = [clock.now(), !pending];
      webhooks = await read();
      const { requests } = await this.#change((notes) => reconciled(notes, webhooks));
      pending = requests.filter(({ subject }) => matters(subject));
      const isOver = pending.every(
        ({ unsure_until }) => readAt >= Math.min(latest, timeOf(unsure_until) ?? latest),
      );
      if (isFirst && !isOver)
        say.line(
          `${what} got no answer. Waiting up to ${MAX_DELAY_MS / 1000} s, in case it still takes effect.`,
        );
      return isOver;
    });
    // A rotation is only overdue if its webhook could be read.
    const isOverdue = ({ key, subject }: Request): boolean =>
      !!pending?.some((one) => one.key === key) && (subject.kind === "create" || webhooks.length > 0);
    await this.#change((notes) => ({
      ...notes,
      requests: notes.requests.map((one) => (isOverdue(one) ? { ...one, overdue: true } : one)),
    }));
    return webhooks;
  }

  /** The ids of the webhooks that release 0.2.0 made for a URL, and that the platform lists under another. */
  respelled(): Map<string, string> {
    return new Map(
      this.#read()
        .respelled?.toReversed()
        .map(({ url, id }) => [url, id]),
    );
  }

  #read(): Notes {
    return this.#file.read().platforms[this.api.options.baseUrl] ?? NOTHING;
  }

  /** Resolves with the notes afterwards. If nothing changes, nothing is written. */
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
      if (this.mode === "required") throw error;
      return NOTHING;
    }
  }
}
