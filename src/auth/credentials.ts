import * as v from "valibot";
import { isRecord, parseJson } from "../api/response.ts";
import { CliError, Exit, reasonOf } from "../errors.ts";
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

/** One account's secrets: its token, and the secrets of the webhooks that it made. */
export class Credentials {
  constructor(
    readonly vault: NamedVault,
    /** The account's name and instance id. The id keeps two config folders apart in the one keychain. */
    private readonly key: string,
    private readonly origin: string,
  ) {}

  token(): Promise<string | undefined> {
    return this.#read(this.key);
  }

  saveToken(token: string): Promise<void> {
    return this.#write(this.key, token);
  }

  webhookSecret(id: string): Promise<string | undefined> {
    return this.#read(`${this.key}/webhook/${id}`);
  }

  saveWebhookSecret(id: string, secret: string): Promise<void> {
    return this.#write(`${this.key}/webhook/${id}`, secret);
  }

  eraseWebhookSecret(id: string): Promise<void> {
    return this.#use((vault) => vault.delete(`${this.key}/webhook/${id}`));
  }

  /** Resolves with how many webhook secrets went with the token. */
  eraseAll(): Promise<number> {
    return this.#use(async (vault) => {
      const secrets = await this.#webhookKeys();
      for (const key of [...secrets, this.key]) await vault.delete(key);
      return secrets.length;
    });
  }

  /** For a change of storage. The old copies go only once the new ones are written. */
  async moveWebhookSecretsTo(other: Credentials): Promise<void> {
    for (const key of await this.#use(() => this.#webhookKeys())) {
      const entry = await this.#use((vault) => vault.get(key));
      if (entry) await other.#use((vault) => vault.set(key, entry));
    }
    await this.eraseAll();
  }

  /** A locked keychain reads as empty, so only a write shows that one works. */
  prove(): Promise<void> {
    return this.#use(async (vault) => {
      await vault.set(`${this.key}/probe`, "probe");
      await vault.delete(`${this.key}/probe`);
    });
  }

  async #webhookKeys(): Promise<string[]> {
    return (await this.vault.keys()).filter((key) => key.startsWith(`${this.key}/webhook/`));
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
