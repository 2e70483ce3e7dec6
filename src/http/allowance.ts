const MIB = 2 ** 20;
/** For all answers that are being read. */
const SHARED_BYTES = 32 * MIB;
/** An answer of this size never waits, so a new secret is not held up by a long list. */
const SMALL_BYTES = MIB / 4;

/** What one answer holds in memory. */
export interface Share {
  readonly chunks: Buffer[];
  /** Where it returns a promise, reading waits for that. */
  add(chunk: Buffer): Promise<void> | undefined;
  /** Also empties `chunks`, which the stack of a kept error could hold on to. */
  release(): void;
}

/**
 * Bounds the bytes in flight as a whole. Once the shared room is used up, one answer at a time may go on
 * growing, so large ones that arrive together are slowed, and not refused.
 */
export class Allowance {
  #held = 0;
  #leader: Share | undefined;
  readonly #waiting = new Map<Share, () => void>();

  share(): Share {
    let size = 0;
    let isReleased = false;
    const share: Share = {
      chunks: [],
      add: (chunk) => {
        // A decoder may still have bytes for a request that has failed. This ends it.
        if (isReleased) throw new Error("the answer is no longer wanted");
        share.chunks.push(chunk);
        size += chunk.length;
        this.#held += chunk.length;
        if (size <= SMALL_BYTES || this.#held <= SHARED_BYTES) return undefined;
        this.#leader ??= share;
        return this.#leader === share ? undefined : new Promise((go) => this.#waiting.set(share, go));
      },
      release: () => {
        isReleased = true;
        share.chunks.length = 0;
        this.#held -= size;
        if (this.#leader === share) this.#leader = undefined;
        // Each asks again with its next bytes.
        for (const [other, go] of this.#waiting) {
          if (this.#leader && other !== share) continue;
          this.#waiting.delete(other);
          go();
        }
      },
    };
    return share;
  }
}
