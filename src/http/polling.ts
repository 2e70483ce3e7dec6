import { type CliError, Exit, toCliError } from "../errors.ts";
import type { Api } from "./client.ts";

export const DEFAULT_MAX_WAIT_MS = 12 * 3_600_000;

const FIRST_POLL_MS = 1000;
const SLOWEST_POLL_MS = 15_000;
/** How long polls may fail in a row. Before any has worked, the address itself may be wrong. */
const PATIENCE_MS = { atFirst: 60_000, later: 15 * 60_000 };

export interface Poll<T> {
  read(api: Api): Promise<T>;
  hasEnded(state: T): boolean;
  /** Gives up after the first poll that ends later than this. */
  deadline: number;
  slowestMs?: number;
  onState?(state: T): void | Promise<void>;
  /** The first of a run of failed polls. */
  onTrouble(error: CliError): void;
}

/** Reads, ever more slowly, until the state is final. Resolves with `undefined` if the time runs out first. */
export async function poll<T>(api: Api, options: Poll<T>): Promise<T | undefined> {
  const { read, hasEnded, deadline, slowestMs = SLOWEST_POLL_MS, onState, onTrouble } = options;
  const { clock, signal } = api.options;
  let hasWorked = false;
  let failingSince: number | undefined;
  for (let pause = FIRST_POLL_MS; ; pause = Math.min(pause * 1.25, slowestMs)) {
    try {
      const state = await read(api.with({ tries: 1 }));
      hasWorked = true;
      failingSince = undefined;
      await onState?.(state);
      if (hasEnded(state)) return state;
    } catch (thrown) {
      const error = toCliError(thrown);
      if (error.exit !== Exit.temporary && !(hasWorked && error.code === "bad_response")) throw error;
      if (failingSince === undefined) onTrouble(error);
      failingSince ??= clock.now();
      if (clock.now() - failingSince >= PATIENCE_MS[hasWorked ? "later" : "atFirst"]) throw error;
    }
    if (clock.now() >= deadline) return undefined;
    await clock.sleep(Math.min(pause, deadline - clock.now()), signal);
  }
}
