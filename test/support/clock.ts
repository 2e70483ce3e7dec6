/** Time that passes only when somebody sleeps or a test says so. */
export class VirtualClock {
  time = Date.parse("2026-03-01T12:00:00Z");
  slept = [];
  #timers = new Set();

  now = () => this.time;

  after = (ms, work) => {
    const timer = { at: this.time + ms, work };
    this.#timers.add(timer);
    return () => this.#timers.delete(timer);
  };

  sleep = async (ms, signal) => {
    this.slept.push(ms);
    const until = this.time + ms;
    await new Promise(setImmediate);
    this.advance(until - this.time, signal);
  };

  advance(ms, signal) {
    const until = this.time + Math.max(0, ms);
    for (;;) {
      if (signal?.aborted) return;
      const [due] = [...this.#timers].filter(({ at }) => at <= until).sort((a, b) => a.at - b.at);
      if (!due) break;
      this.#timers.delete(due);
      this.time = Math.max(this.time, due.at);
      due.work();
    }
    this.time = until;
  }
}
