import { Exit, failedWith } from "../errors.ts";
import type { Api } from "./client.ts";

/** A write can land after its connection broke, so one look is not enough. */
const LOOK_AFTER_MS = [250, 1000, 2000, 4000];

/** Returns what the write made, or `undefined` while nothing proves that it happened. */
export type Look<T> = (api: Api) => Promise<T | undefined>;

/** Looks for the effect of a write whose answer was lost. After Ctrl-C it still looks once. */
export async function readBack<T>(api: Api, look: Look<T>): Promise<T | undefined> {
  const { clock, signal } = api.options;
  for (const delay of LOOK_AFTER_MS) {
    await clock.sleep(delay, signal);
    try {
      const found = await look(api.quietly.with({ signal: undefined, tries: 1 }));
      if (found !== undefined) return found;
    } catch (error) {
      if (!failedWith(error, Exit.temporary) || error.code === "timeout") break;
    }
    if (signal?.aborted) break;
  }
  return undefined;
}

/** Settles a write: by its answer, else by `look`, else as exit 8 with the command that finds out. */
export async function settle<T>(api: Api, write: Promise<T>, look: Look<T>, fix: string): Promise<T> {
  try {
    return await write;
  } catch (error) {
    if (!failedWith(error, Exit.unknownOutcome)) throw error;
    const found = await readBack(api, look);
    if (found === undefined) throw error.with({ fix });
    return found;
  }
}

/** Whether a record holds every value that a change asked for. Lists may come back in another order. */
export function reflects(record: Record<string, unknown>, changes: object): boolean {
  const plain = (value: unknown): string =>
    JSON.stringify(Array.isArray(value) ? value.toSorted() : (value ?? null));
  return Object.entries(changes).every(
    ([name, value]) => value === undefined || plain(record[name]) === plain(value),
  );
}
