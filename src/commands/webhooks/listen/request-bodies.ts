import type { IncomingMessage } from "node:http";
import { MAX_BODY_BYTES } from "../../../domain/webhooks/signature.ts";

/** What all unfinished bodies together may hold. */
const BUDGET_BYTES = 8 * 1024 * 1024;
/** Each chunk costs memory beyond its bytes, which a sender of single bytes would otherwise get for free. */
const CHUNK_OVERHEAD_BYTES = 256;

type BodyProblem = "too_large" | "too_slow" | "aborted";

/** Reads request bodies from senders that are not yet verified, in bounded memory and time. */
export class RequestBodies {
  /** For each unfinished body, oldest first, the function that gives it up, and when that is due. */
  readonly #reading = new Map<(problem: BodyProblem) => void, number>();
  #held = 0;
  /** One timer serves all bodies. Nearly all end at once, so a timer each would only cost time. */
  #timer: NodeJS.Timeout | undefined;

  constructor(private readonly timeoutMs: number) {}

  read(request: IncomingMessage): Promise<Buffer | BodyProblem> {
    return new Promise((resolve) => {
      const chunks: Buffer[] = [];
      let [size, cost] = [0, 0];
      const finish = (result: Buffer | BodyProblem): void => {
        if (!this.#reading.delete(finish)) return;
        request.off("data", take);
        this.#held -= cost;
        chunks.length = 0;
        resolve(result);
      };
      const take = (chunk: Buffer): void => {
        size += chunk.length;
        chunks.push(chunk);
        cost += chunk.length + CHUNK_OVERHEAD_BYTES;
        this.#held += chunk.length + CHUNK_OVERHEAD_BYTES;
        if (size > MAX_BODY_BYTES) finish("too_large");
        // The oldest make room, so that stalled bodies cannot keep new deliveries out.
        for (const giveUp of this.#held > BUDGET_BYTES ? this.#reading.keys() : []) {
          if (this.#held > BUDGET_BYTES) giveUp("too_slow");
        }
      };
      this.#reading.set(finish, performance.now() + this.timeoutMs);
      this.#timer ??= this.#expireIn(this.timeoutMs);
      request.on("data", take);
      request.on("end", () => finish(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks)));
      request.on("error", () => finish("aborted"));
    });
  }

  #expireIn(ms: number): NodeJS.Timeout {
    return setTimeout(() => {
      const now = performance.now();
      for (const [giveUp, due] of this.#reading) if (due <= now) giveUp("too_slow");
      const [next] = this.#reading.values();
      this.#timer = next === undefined ? undefined : this.#expireIn(next - now);
    }, ms).unref();
  }
}
