/** Thrown for work that was never started, so that trying it again cannot do it twice. */
export class NotStarted extends Error {
  constructor(readonly reason: "busy" | "shutting_down") {
    super(reason);
  }
}

/** Lets a number of tasks run at once. The others wait in their order, but only for a while. */
export class Semaphore {
  readonly #waiting = new Set<() => void>();

  constructor(
    private free: number,
    private readonly maxWaitMs: number,
  ) {}

  async run<T>(task: () => Promise<T>): Promise<T> {
    if (this.free > 0) this.free--;
    else await this.#wait();
    try {
      return await task();
    } finally {
      const [next] = this.#waiting;
      if (next) next();
      else this.free++;
    }
  }

  #wait(): Promise<void> {
    return new Promise((resolve, reject) => {
      const start = (): void => {
        this.#waiting.delete(start);
        clearTimeout(timer);
        resolve();
      };
      const timer = setTimeout(() => {
        this.#waiting.delete(start);
        reject(new NotStarted("busy"));
      }, this.maxWaitMs);
      this.#waiting.add(start);
    });
  }
}
