import { createHmac } from "node:crypto";
import * as v from "valibot";
import type { Api } from "../../http/client.ts";
import { CacheFile } from "../../storage/cache-file.ts";
import type { Env } from "../../system.ts";
import { hashOf } from "../vulnerabilities/fingerprints.ts";

// A stored format: docs/stored-data.md.

const Note = v.object({ at: v.string(), seal: v.string() });
const File = v.object({ version: v.literal(1), secrets: v.record(v.string(), Note) });

/** The secret of one record and key, and the variable that holds it. */
export interface Secret {
  id: string | undefined;
  /** When the record was last changed. Any later change may have been to the secret. */
  changedAt: unknown;
  key: string;
  variable: string;
}

/**
 * The platform never gives a password back, so only a note of what was sent spares sending it again. The notes are
 * keyed with the token, without which no guess at a password can be tested.
 */
export class SentSecrets {
  readonly #token: string;
  readonly #file: CacheFile<v.InferOutput<typeof File>>;
  readonly #seals: Map<string, v.InferOutput<typeof Note>>;
  #hasChanged = false;

  constructor(
    configFolder: string,
    { options: { baseUrl, token = "" } }: Api,
    private readonly env: Env,
  ) {
    this.#token = token;
    this.#file = new CacheFile(configFolder, `sent-${hashOf(`${baseUrl} ${token}`)}.json`, File);
    this.#seals = new Map(Object.entries(this.#file.read()?.secrets ?? {}));
  }

  /** Whether its variable holds another secret than the record has. */
  differs(secret: Secret): boolean | "cannot tell" {
    const note = this.#seals.get(placeOf(secret));
    const isKnown = this.env[secret.variable] && note?.at === String(secret.changedAt);
    return isKnown ? note.seal !== this.#seal(secret) : "cannot tell";
  }

  isSet({ variable }: Secret): boolean {
    return this.env[variable] !== undefined;
  }

  /** Call it before they are sent, so that no kill or lost answer leaves a note that is no longer true. */
  forget(secrets: Secret[]): Promise<void> {
    for (const secret of secrets) this.#hasChanged = this.#seals.delete(placeOf(secret)) || this.#hasChanged;
    return this.save();
  }

  note(secret: Secret): void {
    if (!this.isSet(secret)) return;
    this.#seals.set(placeOf(secret), { at: String(secret.changedAt), seal: this.#seal(secret) });
    this.#hasChanged = true;
  }

  async save(): Promise<void> {
    if (this.#hasChanged) await this.#file.write({ version: 1, secrets: Object.fromEntries(this.#seals) });
    this.#hasChanged = false;
  }

  #seal(secret: Secret): string {
    return createHmac("sha256", this.#token)
      .update(`${placeOf(secret)} ${this.env[secret.variable]}`)
      .digest("hex");
  }
}

const placeOf = ({ id, key }: Secret): string => `${id} ${key}`;
