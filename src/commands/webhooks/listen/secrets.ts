import { createSecretKey, type KeyObject } from "node:crypto";
import { reasonOf } from "../../../errors.ts";
import type { Clock } from "../../../system.ts";

export interface SecretSource {
  /** For messages: a file's path, or "the keychain". */
  name: string;
  read(): Promise<string>;
  /** How long a secret is trusted before it is read again. Unset for one that cannot change. */
  freshForMs?: number;
}

interface Slot {
  source: SecretSource;
  secret: string;
  readAt: number;
  reading?: Promise<void>;
  problem?: string;
}

const keysOf = (slots: Slot[]): KeyObject[] => slots.map(({ secret }) => createSecretKey(secret, "utf8"));

/** A receiver's secrets, kept up with their sources so that a rotation needs no restart. */
export class LiveSecrets {
  #keys: KeyObject[];

  /** Fails if any source has no secret now. */
  static async open(
    sources: SecretSource[],
    clock: Clock,
    tell: (message: string) => void,
  ): Promise<LiveSecrets> {
    const slots: Slot[] = [];
    for (const source of sources) slots.push({ source, secret: await source.read(), readAt: clock.now() });
    return new LiveSecrets(slots, clock, tell);
  }

  private constructor(
    private readonly slots: Slot[],
    private readonly clock: Clock,
    private readonly tell: (message: string) => void,
  ) {
    this.#keys = keysOf(slots);
  }

  /** The first secret as it is now, to sign with. */
  async first(): Promise<string> {
    await this.#refresh(this.#outdated());
    return (this.slots[0] as Slot).secret;
  }

  /** Whether `matches` holds for the secrets. A miss may mean a rotation, so the sources are read again first. */
  async satisfy(matches: (keys: readonly KeyObject[]) => boolean): Promise<boolean> {
    const outdated = this.#outdated();
    if (outdated.length > 0) await this.#refresh(outdated);
    if (matches(this.#keys)) return true;
    await this.#refresh(
      this.slots.filter((slot) => slot.source.freshForMs !== undefined && !outdated.includes(slot)),
    );
    return matches(this.#keys);
  }

  #outdated(): Slot[] {
    const now = this.clock.now();
    return this.slots.filter(
      ({ source, readAt }) => Math.abs(now - readAt) > (source.freshForMs ?? Infinity),
    );
  }

  async #refresh(slots: Slot[]): Promise<void> {
    for (const slot of slots) slot.reading ??= this.#reread(slot);
    await Promise.all(slots.map(({ reading }) => reading));
  }

  async #reread(slot: Slot): Promise<void> {
    try {
      const secret = await slot.source.read();
      if (secret !== slot.secret) this.tell(`Using the new secret from ${slot.source.name}`);
      Object.assign(slot, { secret, problem: undefined });
      this.#keys = keysOf(this.slots);
    } catch (error) {
      // A file is empty for a moment while some programs rewrite it.
      if (slot.problem !== reasonOf(error)) {
        this.tell(`Keeping the last secret from ${slot.source.name}: ${reasonOf(error)}`);
      }
      slot.problem = reasonOf(error);
    }
    Object.assign(slot, { readAt: this.clock.now(), reading: undefined });
  }
}
