import { existsSync } from "node:fs";
import * as v from "valibot";
import type { Webhook, WebhookFields } from "../../api/webhooks.ts";
import { Exit, interruption, toCliError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { distinct } from "../../input/grouping.ts";
import { toJsonText } from "../../input/json.ts";
import { timeOf } from "../../input/time.ts";
import { normalUrl } from "../../input/url.ts";
import { StateFile } from "../../storage/state-file.ts";

/** How long after its connection broke a request is taken to be able to land. */
export const LANDS_WITHIN_MS = 30_000;
const LOOK_EVERY_MS = 2000;

const Prefix = v.nullable(v.string());

/** A rotation, with the prefix that it replaces, or a create, with the webhooks that had its URL already. */
const Subject = v.union([
  v.looseObject({ kind: v.literal("rotation"), id: v.string(), secret_prefix: Prefix }),
  v.looseObject({
    kind: v.literal("create"),
    url: v.string(),
    business_unit: v.nullable(v.string()),
    workspace: v.nullable(v.string()),
    others: v.array(v.string()),
  }),
]);
type Subject = v.InferInput<typeof Subject>;

const Request = v.looseObject({ key: v.string(), unsure_until: v.string(), subject: Subject });
type Request = v.InferInput<typeof Request>;

const Notes = v.looseObject({
  /** Requests for a secret that was never seen to be handed over. */
  requests: v.array(Request),
  /** Secrets that nobody has. Each stays lost for as long as its webhook shows that prefix. */
  lost: v.array(v.looseObject({ id: v.string(), secret_prefix: Prefix })),
});
type Notes = v.InferInput<typeof Notes>;

const File = v.looseObject({ version: v.literal(1), platforms: v.record(v.string(), Notes) });
type File = v.InferInput<typeof File>;

const textIn = (value: unknown): string | null => (typeof value === "string" ? value : null);
const mayBeSame = (one: unknown, other: unknown): boolean => !one || !other || one === other;

export function rotationOf(id: string, before: Webhook | undefined): Subject {
  return { kind: "rotation", id, secret_prefix: textIn(before?.secret_prefix) };
}

/** An API token does not tell its workspace, so the webhooks that it sees are asked. */
export function createOf({ url, business_unit = null }: WebhookFields, before: Webhook[], api: Api): Subject {
  return {
    kind: "create",
    url: normalUrl(url),
    business_unit,
    workspace: api.options.pin?.id ?? textIn(before[0]?.organization_id),
    others: before.filter((webhook) => normalUrl(webhook.url) === normalUrl(url)).map(({ id }) => id),
  };
}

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
  async during<T>(subject: Subject, work: () => Promise<T>): Promise<T> {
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
      await noteIfAble((notes) => withSecretOf(subject, notes));
      return result;
    } catch (error) {
      const { exit, code } = toCliError(error);
      if (code === "secret_not_delivered") await noteIfAble((notes) => withSecretOf(subject, notes));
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
      if (!requests.some(mayLand)) return webhooks;
      if (looks === 0) onWait();
      await clock.sleep(LOOK_EVERY_MS, signal);
      if (signal?.aborted) throw interruption();
    }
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
        if (notes.requests.length + notes.lost.length > 0) platforms[baseUrl] = notes;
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

/** Once a secret is handed over, earlier requests for the same one no longer matter. */
function withSecretOf(done: Subject, notes: Notes): Notes {
  const isSame = ({ subject }: Request): boolean =>
    done.kind === "rotation"
      ? subject.id === done.id
      : subject.url === done.url &&
        subject.business_unit === done.business_unit &&
        mayBeSame(subject.workspace, done.workspace);
  return {
    ...notes,
    requests: notes.requests.filter((request) => !isSame(request)),
    lost: notes.lost.filter(({ id }) => id !== done.id),
  };
}

/** Whether a webhook shows that a request has landed. A rotation that no prefix can show is taken to have. */
function showsLanded(webhook: Webhook, subject: Subject): boolean {
  if (subject.kind === "rotation") {
    return webhook.id === subject.id && webhook.secret_prefix !== subject.secret_prefix;
  }
  return (
    normalUrl(webhook.url) === subject.url &&
    !subject.others.includes(webhook.id) &&
    (webhook.business_unit === undefined || webhook.business_unit === subject.business_unit) &&
    mayBeSame(webhook.organization_id, subject.workspace)
  );
}

/** The notes, as these webhooks leave them: a request that landed has lost its secret, and a new prefix ends that. */
function reviewed(notes: Notes, webhooks: Webhook[]): Notes {
  const landed = (subject: Subject): Webhook[] => webhooks.filter((webhook) => showsLanded(webhook, subject));
  const newlyLost = distinct(notes.requests.flatMap(({ subject }) => landed(subject)));
  const stillLost = notes.lost.filter(({ id, secret_prefix }) => {
    const webhook = webhooks.find((one) => one.id === id);
    return !webhook || (!newlyLost.includes(webhook) && mayBeSame(webhook.secret_prefix, secret_prefix));
  });
  return {
    ...notes,
    // Without a prefix to compare, a rotation may be still to come.
    requests: notes.requests.filter(
      ({ subject }) => subject.secret_prefix === null || landed(subject).length === 0,
    ),
    lost: [
      ...stillLost,
      ...newlyLost.map(({ id, secret_prefix }) => ({ id, secret_prefix: textIn(secret_prefix) })),
    ],
  };
}
