import { type CliError, Exit, interruption, toCliError } from "../errors.ts";
import type { Api } from "./client.ts";

export const DEFAULT_MAX_WAIT_MS = 12 * 3_600_000;

/** How long reads may keep failing. Until one has worked, the address itself may be wrong. */
const MAX_OUTAGE_MS = { atFirst: 60_000, later: 15 * 60_000 };

export interface Pace {
  /** The length of each pause, counted from 0. `undefined` gives up. */
  pauseMs(index: number): number | undefined;
  startsWithPause?: boolean;
  /** Gives up after the first check that ends later than this. */
  deadline?: number;
}

/**
 * The one loop that waits. Repeats `check` until it returns something truthy, and resolves with that, or with
 * `undefined` if it gives up. Ctrl-C cuts a pause short, and rejects unless one last check succeeds.
 */
export async function poll<T>(
  api: Api,
  { pauseMs, startsWithPause, deadline = Infinity }: Pace,
  check: () => Promise<T | false | undefined>,
): Promise<T | undefined> {
  const { clock, signal } = api.options;
  let result = startsWithPause ? undefined : await check();
  for (let index = 0; !result; index++) {
    const pause = pauseMs(index);
    if (pause === undefined || clock.now() >= deadline) return undefined;
    await clock.sleep(Math.min(pause, deadline - clock.now()), signal);
    result = await check();
    if (!result && signal?.aborted) throw interruption();
  }
  return result;
}

/** Work on the platform that may take hours, such as a scan. */
export interface LongJob<T> {
  read(api: Api): Promise<T>;
  hasEnded(state: T): boolean;
  deadline: number;
  slowestMs?: number;
  /** Called with the first error of each outage. */
  onTrouble(error: CliError): void;
}

/** Polls ever more slowly, and through short outages. Resolves with `undefined` if the deadline passes first. */
export function pollUntilEnded<T>(api: Api, job: LongJob<T>): Promise<T | undefined> {
  const { read, hasEnded, deadline, slowestMs = 15_000, onTrouble } = job;
  const { clock } = api.options;
  let hasWorked = false;
  let failingSince: number | undefined;
  return poll(api, { pauseMs: (index) => Math.min(1000 * 1.25 ** index, slowestMs), deadline }, async () => {
    try {
      const state = await read(api.with({ tries: 1 }));
      hasWorked = true;
      failingSince = undefined;
      return hasEnded(state) && state;
    } catch (thrown) {
      const error = toCliError(thrown);
      if (error.exit !== Exit.temporary && !(hasWorked && error.code === "bad_response")) throw error;
      if (failingSince === undefined) onTrouble(error);
      failingSince ??= clock.now();
      if (clock.now() - failingSince >= MAX_OUTAGE_MS[hasWorked ? "later" : "atFirst"]) throw error;
      return false;
    }
  });
}
