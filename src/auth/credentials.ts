import * as v from "valibot";
import { CliError, Exit, reasonOf } from "../errors.ts";
import { isRecord, parseJson } from "../input/json.ts";
import { union } from "../input/sets.ts";
import { findUnlistedWebhookSecrets } from "../migrations/unlisted-webhook-secrets.ts";
import { StateFile } from "../storage/state-file.ts";
import type { Vault } from "../system.ts";

const ENTRY_VERSION = 1;
const Entry = v.looseObject({ version: v.literal(ENTRY_VERSION), origin: v.string(), secret: v.string() });
const CredentialFile = v.looseObject({ version: v.literal(1), entries: v.record(v.string(), v.string()) });

/** A vault that can say what it is: "the keychain". */
export type NamedVault = Vault & { name: string };

/** What `--storage file` uses in place of the keychain. */
export function fileVault(folder: string): NamedVault {
  const file = new StateFile<v.InferInput<typeof CredentialFile>>(folder, {
    name: "credentials",
    schema: CredentialFile,
    empty: () => ({ version: 1, entries: {} }),
  });
  return {
    name: file.path,
    get: async (key) => file.read().entries[key] ?? null,
    keys: async () => Object.keys(file.read().entries),
    set: (key, value) => file.update(({ entries }) => void Object.assign(entries, { [key]: value })),
    delete: (key) => file.update(({ entries }) => void Reflect.deleteProperty(entries, key)),
  };
}

/** Which webhooks an account keeps a secret for. */
export interface SecretIndex {
  read(): { ids: string[]; isComplete: boolean };
  note(id: string, isKept: boolean): Promise<void>;
}

export interface Erasure {
  webhookSecrets: number;
  /** Says what may be left, where the vault had to be searched and could not be. */
  doubt?: string;
}

/** One account's secrets: its token, and the secrets of the webhooks that it made. */
export class Credentials {
  constructor(
    readonly vault: NamedVault,
    /** The account's name and instance id. The id keeps two config folders apart in the one keychain. */
    private readonly key: string,
    private readonly origin: string,
    private readonly index: SecretIndex,
  ) {}

  token(): Promise<string | undefined> {
    return this.#read(this.key);
  }

  saveToken(token: string): Promise<void> {
    return this.#write(this.key, token);
  }

  webhookSecret(id: string): Promise<string | undefined> {
    return this.#read(this.#webhookKey(id));
  }

  /** The id is listed first, so that a killed run cannot leave a secret that `logout` does not know of. */
  async saveWebhookSecret(id: string, secret: string): Promise<void> {
    await this.index.note(id, true);
    await this.#write(this.#webhookKey(id), secret);
  }

  async eraseWebhookSecret(id: string): Promise<void> {
    await this.#use((vault) => vault.delete(this.#webhookKey(id)));
    await this.index.note(id, false);
  }

  /** Tries every entry, and fails with the names of those that remain. */
  async eraseAll(): Promise<Erasure> {
    const { keys, doubt } = await this.#webhookKeys();
    const failures = new Map<string, CliError>();
    for (const key of [...keys, this.key]) {
      await this.#use((vault) => vault.delete(key)).catch((error: CliError) => failures.set(key, error));
    }
    const [first] = failures.values();
    if (first)
      throw first.with({ message: `${first.message}; still there: ${[...failures.keys()].join(", ")}` });
    return { webhookSecrets: keys.length, doubt };
  }

  /** For a change of storage. The old copies go only once the new ones are written. */
  async moveWebhookSecretsTo(other: Credentials): Promise<Erasure> {
    for (const key of (await this.#webhookKeys()).keys) {
      const entry = await this.#use((vault) => vault.get(key));
      if (entry) await other.#use((vault) => vault.set(key, entry));
    }
    return this.eraseAll();
  }

  /** A locked keychain reads as empty, so only a write shows that one works. */
  prove(): Promise<void> {
    return this.#use(async (vault) => {
      await vault.set(`${this.key}/probe`, "probe");
      await vault.delete(`${this.key}/probe`);
    });
  }

  #webhookKey(id: string): string {
    return `${this.key}/webhook/${id}`;
  }

  async #webhookKeys(): Promise<{ keys: string[]; doubt?: string }> {
    const { ids, isComplete } = this.index.read();
    const keys = ids.map((id) => this.#webhookKey(id));
    if (isComplete) return { keys };
    const unlisted = await findUnlistedWebhookSecrets(this.vault, this.#webhookKey(""));
    return { keys: union(keys, unlisted.keys), doubt: unlisted.doubt };
  }

  async #read(key: string): Promise<string | undefined> {
    const text = await this.#use((vault) => vault.get(key));
    if (text === null) return undefined;
    const entry = parseJson(text);
    // The origin is kept with the secret, so that an edited config cannot send it elsewhere.
    if (v.is(Entry, entry) && entry.origin === this.origin) return entry.secret;
    const isNewer = isRecord(entry) && Number(entry.version) > ENTRY_VERSION;
    const why = v.is(Entry, entry)
      ? `belongs to ${entry.origin}`
      : isNewer
        ? "is from a newer pentestctl"
        : "is damaged";
    throw new CliError(Exit.signIn, "credential_unusable", `the entry ${key} in ${this.vault.name} ${why}`);
  }

  #write(key: string, secret: string): Promise<void> {
    const entry = JSON.stringify({ version: ENTRY_VERSION, origin: this.origin, secret });
    return this.#use((vault) => vault.set(key, entry));
  }

  async #use<T>(work: (vault: Vault) => Promise<T>): Promise<T> {
    try {
      return await work(this.vault);
    } catch (error) {
      if (error instanceof CliError) throw error;
      throw new CliError(
        Exit.signIn,
        "keychain_unavailable",
        `cannot use ${this.vault.name}: ${reasonOf(error)}`,
      );
    }
  }
}
