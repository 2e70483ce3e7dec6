export const REMEMBERED_IDS = 100_000;

/** Runs work at most once for each id, as long as it succeeds and the id is among the latest. */
export class Deduplicator {
  readonly #runs = new Map<string, Promise<void> | "done">();
  /** The ids that are done, in a ring, so that the oldest is found at once. */
  readonly #done: string[] = [];
  #next = 0;

  /**
   * Resolves with false for a duplicate. A copy that arrives while the work is under way waits for it and
   * shares its failure, after which the id is forgotten.
   */
  async run(id: string, work: () => Promise<void>): Promise<boolean> {
    const earlier = this.#runs.get(id);
    if (earlier) {
      await earlier;
      return false;
    }
    const running = work();
    this.#runs.set(id, running);
    try {
      await running;
    } catch (error) {
      this.#runs.delete(id);
      throw error;
    }
    this.#runs.set(id, "done");
    const oldest = this.#done[this.#next];
    if (oldest !== undefined) this.#runs.delete(oldest);
    this.#done[this.#next] = id;
    this.#next = (this.#next + 1) % REMEMBERED_IDS;
    return true;
  }
}
