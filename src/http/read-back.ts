import { CliError, Exit, failedWith } from "../errors.ts";
import { isRecord, toJsonText } from "../input/json.ts";
import { textOf } from "../terminal/view.ts";
import type { Api, ApiRequest } from "./client.ts";
import { type Pace, poll } from "./polling.ts";

// When the answer to a write is lost, reading back proves the write only if the state has changed.

/** How long after its connection broke a request may still take effect. */
export const MAX_DELAY_MS = 30_000;

/** A write can still take effect after its connection broke, so one read is not enough. */
const PACE: Pace = { pauseMs: (index) => [250, 1000, 2000, 4000][index], startsWithPause: true };

/** How a write shows in what can be read. */
export interface Effect<S> {
  read(api: Api): Promise<S>;
  shows(state: S, before: S): boolean;
  /** The state before the write, where the caller has read it already. */
  before?: S;
  /** What stands for the lost answer, if not the state itself. */
  answer?(state: S, before: S): unknown;
}

/**
 * Call this before the write. After a lost answer, the function that it gives finds the state that proves the write.
 * If the state cannot be read now, or shows the effect already, no later one is proof.
 */
export async function watch<S>(api: Api, effect: Effect<S>): Promise<() => Promise<S | undefined>> {
  const before = effect.before ?? (await readBefore(api, effect.read));
  return () => readBack(api, effect, before);
}

/** For a read that only settles a lost answer. A guard, which decides whether to write at all, must fail when it cannot read. */
export function readBefore<S>(api: Api, read: Effect<S>["read"]): Promise<S | undefined> {
  return read(api.quietly.with({ tries: 1 })).catch((error: unknown) => {
    if (failedWith(error, Exit.interrupted)) throw error;
    return undefined;
  });
}

/** After Ctrl-C it still reads once. A failure that waiting cannot cure leaves the write unproven. */
async function readBack<S>(api: Api, { read, shows }: Effect<S>, before?: S): Promise<S | undefined> {
  if (before === undefined || shows(before, before)) return undefined;
  const proof = await poll(api, PACE, async () => {
    try {
      const state = await read(api.quietly.with({ signal: undefined, tries: 1 }));
      return shows(state, before) && { state };
    } catch (error) {
      if (!failedWith(error, Exit.temporary) || error.code === "timeout") throw error;
      return false;
    }
  }).catch(() => undefined);
  return proof?.state;
}

/** Makes a write, and resolves with its answer, or else with the state that proves it. Otherwise it is exit 8. */
export async function settle<S>(api: Api, request: ApiRequest, effect: Effect<S>): Promise<unknown> {
  const before = effect.before ?? (await readBefore(api, effect.read));
  try {
    return await api.write(request);
  } catch (error) {
    if (!failedWith(error, Exit.unknownOutcome) || before === undefined) throw error;
    const proof = await readBack(api, effect, before);
    if (proof === undefined) throw error;
    return effect.answer ? effect.answer(proof, before) : proof;
  }
}

/** The proof of a create: exactly one new record that `matches`. If there are two, either may be another run's. */
export function oneNew<T extends { id?: unknown }>(
  read: (api: Api) => Promise<T[]>,
  matches: (record: T) => boolean,
): Omit<Effect<T[]>, "answer"> & { answer(now: T[], before: T[]): T | undefined } {
  const madeIn = (now: T[], before: T[]): T[] =>
    now.filter((record) => matches(record) && !before.some(({ id }) => id === record.id));
  return {
    read,
    shows: (now, before) => madeIn(now, before).length === 1,
    answer: (now, before) => madeIn(now, before)[0],
  };
}

/** For a create whose guard has read what exists `before`. After a lost answer, the result finds the new record. */
export function watchForNew<T extends { id: string }>(
  api: Api,
  read: (api: Api) => Promise<T[]>,
  matches: (record: T) => boolean,
  before: T[],
): () => Promise<T | undefined> {
  const effect = oneNew(read, matches);
  return async () => effect.answer((await readBack(api, effect, before)) ?? [], before);
}

/** Whether a record holds every value that a change asked for. Lists may come back in another order. */
export function reflects(record: Record<string, unknown>, changes: object): boolean {
  const plain = (value: unknown): string =>
    toJsonText(Array.isArray(value) ? value.toSorted() : (value ?? null));
  return Object.entries(changes).every(
    ([name, value]) => value === undefined || plain(record[name]) === plain(value),
  );
}

/** A 2xx answer that still has the old value has changed nothing. With `id`, only that record's answer is checked. */
export function requireApplied(
  answer: Record<string, unknown>,
  id: string | undefined,
  changes: object,
): void {
  if (id && answer.id !== id) return;
  for (const [name, value] of Object.entries(changes)) {
    // An object may come back with more fields, and an empty list as null.
    const isComparable = name in answer && ![value].flat().some(isRecord);
    if (
      !isComparable ||
      reflects(answer, { [name]: value }) ||
      (answer[name] === null && textOf(value) === "")
    )
      continue;
    const message = `the platform took the request, but ${id ? `the ${name} of ${id}` : name} is ${toJsonText(answer[name])}`;
    throw new CliError(Exit.failure, "not_applied", message);
  }
}
