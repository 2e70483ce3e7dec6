export const REMEMBERED_IDS = 100_000;

/** Runs work at most once for each id, as long as it succeeds and the id is among the latest. */
export class Once {
  readonly #done = new Set<string>();
  /** The same ids in a ring, so that the oldest is found at once. */
  readonly #order: string[] = [];
  #next = 0;
  readonly #underWay = new Map<string, Promise<void>>();

  /**
   * Resolves with false for a duplicate. A copy that arrives while the work is under way waits for it and
   * shares its failure, after which the id is forgotten.
   */
  async run(id: string, work: () => Promise<void>): Promise<boolean> {
    const earlier = this.#underWay.get(id);
    if (earlier || this.#done.has(id)) {
      await earlier;
      return false;
    }
    const running = work();
    this.#underWay.set(id, running);
    try {
      await running;
    } finally {
      this.#underWay.delete(id);
    }
    this.#done.delete(this.#order[this.#next] as string);
    this.#done.add(id);
    this.#order[this.#next] = id;
    this.#next = (this.#next + 1) % REMEMBERED_IDS;
    return true;
  }
}
