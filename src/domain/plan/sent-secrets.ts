import { createHmac } from "node:crypto";
import * as v from "valibot";
import type { Api } from "../../http/client.ts";
import { CacheFile } from "../../storage/cache-file.ts";
import { hashOf } from "../vulnerabilities/fingerprints.ts";

// A stored format: docs/stored-data.md.

const File = v.object({ version: v.literal(1), secrets: v.record(v.string(), v.string()) });

/**
 * The platform never gives a password back, so only a note of what was sent shows that a variable has changed. The
 * notes are keyed with the token, without which no guess at a password can be tested.
 */
export class SentSecrets {
  readonly #file: CacheFile<v.InferOutput<typeof File>>;
  readonly #token: string;
  readonly #seals: Map<string, string>;
  #hasChanged = false;

  constructor(configFolder: string, { options: { baseUrl, token = "" } }: Api) {
    this.#token = token;
    this.#file = new CacheFile(configFolder, `sent-${hashOf(`${baseUrl} ${token}`)}.json`, File);
    this.#seals = new Map(Object.entries(this.#file.read()?.secrets ?? {}));
  }

  /** Whether this is the secret that was last sent to `place`. Unset if none was, from this machine and token. */
  isSame(place: string, secret: string): boolean | undefined {
    const seal = this.#seals.get(place);
    return seal === undefined ? undefined : seal === this.#seal(place, secret);
  }

  note(place: string, secret: string): void {
    this.#seals.set(place, this.#seal(place, secret));
    this.#hasChanged = true;
  }

  async save(): Promise<void> {
    if (this.#hasChanged) await this.#file.write({ version: 1, secrets: Object.fromEntries(this.#seals) });
  }

  #seal(place: string, secret: string): string {
    return createHmac("sha256", this.#token).update(`${place} ${secret}`).digest("hex");
  }
}
