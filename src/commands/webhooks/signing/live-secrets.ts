import { createSecretKey, type KeyObject } from "node:crypto";
import type { Context } from "../../../cli/context.ts";
import { reasonOf } from "../../../errors.ts";

export interface SecretSource {
  /** For messages: a file's path, or "the keychain". */
  name: string;
  read(): Promise<string>;
  /** How long a secret is trusted before it is read again. Unset for one that cannot change. */
  freshForMs?: number;
}

interface Loaded {
  source: SecretSource;
  secret: string;
  readAt: number;
  reading?: Promise<void>;
  problem?: string;
}

const keysOf = (secrets: Loaded[]): KeyObject[] =>
  secrets.map(({ secret }) => createSecretKey(secret, "utf8"));

/** A receiver's secrets, reloaded from their sources so that a rotation needs no restart. */
export class LiveSecrets {
  #keys: KeyObject[];

  /** Fails if any source has no secret now. */
  static async open(context: Context, sources: SecretSource[]): Promise<LiveSecrets> {
    const secrets: Loaded[] = [];
    for (const source of sources)
      secrets.push({ source, secret: await source.read(), readAt: context.clock.now() });
    return new LiveSecrets(context, secrets);
  }

  private constructor(
    private readonly context: Context,
    private readonly secrets: Loaded[],
  ) {
    this.#keys = keysOf(secrets);
  }

  /** The first secret as it is now, to sign with. */
  async first(): Promise<string> {
    await this.#refresh(this.#outdated());
    return (this.secrets[0] as Loaded).secret;
  }

  /** Whether `matches` holds for the secrets. A miss may mean a rotation, so the sources are read again first. */
  async anyMatch(matches: (keys: readonly KeyObject[]) => boolean): Promise<boolean> {
    const outdated = this.#outdated();
    if (outdated.length > 0) await this.#refresh(outdated);
    if (matches(this.#keys)) return true;
    await this.#refresh(
      this.secrets.filter((loaded) => loaded.source.freshForMs !== undefined && !outdated.includes(loaded)),
    );
    return matches(this.#keys);
  }

  #outdated(): Loaded[] {
    const now = this.context.clock.now();
    return this.secrets.filter(
      ({ source, readAt }) => Math.abs(now - readAt) > (source.freshForMs ?? Infinity),
    );
  }

  async #refresh(secrets: Loaded[]): Promise<void> {
    for (const loaded of secrets) loaded.reading ??= this.#reread(loaded);
    await Promise.all(secrets.map(({ reading }) => reading));
  }

  async #reread(loaded: Loaded): Promise<void> {
    try {
      const secret = await loaded.source.read();
      if (secret !== loaded.secret) this.context.say.line(`Using the new secret from ${loaded.source.name}`);
      Object.assign(loaded, { secret, problem: undefined });
      this.#keys = keysOf(this.secrets);
    } catch (error) {
      // A file is empty for a moment while some programs rewrite it.
      if (loaded.problem !== reasonOf(error)) {
        this.context.say.line(`Keeping the last secret from ${loaded.source.name}: ${reasonOf(error)}`);
      }
      loaded.problem = reasonOf(error);
    }
    Object.assign(loaded, { readAt: this.context.clock.now(), reading: undefined });
  }
}
