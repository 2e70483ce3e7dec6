import type { Delivery } from "../../../api/webhooks.ts";
import { CliError, Exit, isGone, toCliError } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { NetworkError } from "../../../http/network-error.ts";
import { readPayload } from "./payload.ts";
import { type LogTail, POLL_EVERY_MS } from "./reading.ts";

/** After this many failures, a delivery no longer keeps the later ones waiting. */
const PATIENCE = 3;
/** How often those are tried. */
const RETRY_EVERY_MS = 10_000;
const SILENCE_MS = 15_000;

export interface PollerOptions {
  /** Whether a delivery's payload is worth a request. */
  wants(row: Delivery): boolean;
  /** `body` is unset if the log has none. If this rejects, the delivery is tried again. */
  handle(row: Delivery, body: Buffer | undefined): Promise<unknown>;
  isDone(): boolean;
  /** Called when a delivery fails in a new way. */
  onFailure(row: Delivery, error: CliError): Promise<unknown>;
  /** Called when a delivery begins to let the later ones pass. */
  onSetAside(row: Delivery): void;
  /** Called with the first error of an outage, and without one at its end. */
  onPlatform(error?: CliError): void;
  /** Called whenever all that could be handled has been. */
  onRest(): void;
}

interface Waiting {
  row: Delivery;
  body?: Promise<Buffer | undefined>;
  failures: number;
  triedAt?: number;
  lastError?: string;
}

/** Whether waiting can help. During an outage, a proxy may answer anything, 404 too. */
function mayPass({ exit, details }: CliError): boolean {
  return (
    exit === Exit.temporary || exit === Exit.failure || (exit === Exit.notFound && !!details.isMisrouted)
  );
}

/** Hands on each delivery of a log, one at a time and oldest first. It retries in the place of the platform. */
export class Poller {
  readonly #waiting = new Set<Waiting>();
  #isPlatformDown = false;

  constructor(
    private readonly api: Api,
    private readonly webhookId: string,
    private readonly tail: LogTail,
    private readonly options: PollerOptions,
  ) {}

  /** What has been seen in the log and not handled, oldest first. */
  get waiting(): Delivery[] {
    return [...this.#waiting].map(({ row }) => row);
  }

  /** Starts with `backlog`, which was read just now, and goes on until Ctrl-C or `isDone`. */
  async run(backlog: Delivery[]): Promise<void> {
    const { clock, signal } = this.api.options;
    for (let rows = backlog; ; rows = await this.#read()) {
      const readAt = clock.now();
      for (const row of rows) this.#waiting.add({ row, failures: 0 });
      await this.#work();
      if (this.#isOver) return;
      this.options.onRest();
      // A clock that was set back must not stretch the wait.
      await clock.sleep(Math.max(0, POLL_EVERY_MS - Math.max(0, clock.now() - readAt)), signal);
    }
  }

  get #isOver(): boolean {
    return !!this.api.options.signal?.aborted || this.options.isDone();
  }

  async #read(): Promise<Delivery[]> {
    const noteOutage = (error: CliError): void => {
      if (!this.#isPlatformDown) this.options.onPlatform(error);
      this.#isPlatformDown = true;
    };
    // The request's own retries take minutes, in which a hang would look like a quiet webhook.
    const cancel = this.api.options.clock.after(SILENCE_MS, () => {
      const message = `the log has not been read for ${SILENCE_MS / 1000} s`;
      noteOutage(new CliError(Exit.temporary, "timeout", message));
    });
    try {
      const rows = await this.tail.next(this.api);
      if (this.#isPlatformDown) this.options.onPlatform();
      this.#isPlatformDown = false;
      return rows;
    } catch (thrown) {
      const error = toCliError(thrown);
      if (this.#isOver) return [];
      if (!mayPass(error)) throw error;
      noteOutage(error);
      return [];
    } finally {
      cancel();
    }
  }

  /** The oldest that was set aside is tried before any later one, so the order holds if the target mends. */
  async #work(): Promise<void> {
    const { clock, concurrency } = this.api.options;
    const queue = [...this.#waiting];
    let mayHaveMended = queue.some(({ failures }) => failures < PATIENCE);
    for (const [at, one] of queue.entries()) {
      if (this.#isOver) return;
      const isResting =
        one.failures >= PATIENCE && Math.abs(clock.now() - (one.triedAt ?? 0)) < RETRY_EVERY_MS;
      if (isResting && !mayHaveMended) continue;
      for (const next of queue.slice(at, at + concurrency)) this.#fetch(next);
      one.triedAt = clock.now();
      mayHaveMended = await this.#handle(one);
      if (!mayHaveMended && one.failures < PATIENCE) return;
    }
  }

  #fetch(one: Waiting): void {
    if (one.body || !this.options.wants(one.row)) return;
    one.body = readPayload(this.api, this.webhookId, one.row).catch((error: unknown) => {
      // The log may drop a delivery at any time, but its list may also be a little ahead.
      if (isGone(error) && one.failures >= PATIENCE - 1) return undefined;
      one.body = undefined;
      throw isGone(error) ? toCliError(error).with({ exit: Exit.temporary }) : error;
    });
    // One that is read ahead may fail before its turn.
    one.body.catch(() => {});
  }

  async #handle(one: Waiting): Promise<boolean> {
    try {
      await this.options.handle(one.row, await one.body);
      return this.#waiting.delete(one);
    } catch (thrown) {
      const error = toCliError(thrown);
      if (this.#isOver) return false;
      if (!mayPass(error)) throw error;
      if (error.message !== one.lastError) await this.options.onFailure(one.row, error);
      one.lastError = error.message;
      // Where nobody could be reached, the next delivery would fare no better.
      const isItsOwn =
        !(error instanceof NetworkError && !error.sent) && !(this.#isPlatformDown && !one.body);
      if (isItsOwn && ++one.failures === PATIENCE) this.options.onSetAside(one.row);
      return false;
    }
  }
}
