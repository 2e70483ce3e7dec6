import pMap from "p-map";
import { CliError, Exit, toCliError } from "../errors.ts";

export interface BatchItem<I, T> {
  input: I;
  value?: T;
  error?: CliError;
  /** False if the batch had stopped before this item was started; `error` is then what stopped it. */
  started: boolean;
}

export interface BatchOptions {
  concurrency: number;
  onProgress?: (done: number, total: number) => void;
  /** Picks more failures after which nothing new starts. */
  stopsAt?: (error: CliError) => boolean;
}

/** Whether every later request would fail the same way, or the user wants no more. */
export function stopsBatch({ exit, code }: CliError): boolean {
  return (
    exit === Exit.signIn ||
    exit === Exit.interrupted ||
    code === "insufficient_scope" ||
    code === "retry_later"
  );
}

export const wasStopped = (items: readonly { error?: CliError }[]): boolean =>
  items.some(({ error }) => error && stopsBatch(error));

/** Runs `work` side by side and keeps the order. One item's failure does not hide the others. */
export function runBatch<I, T>(
  inputs: readonly I[],
  { concurrency, onProgress, stopsAt }: BatchOptions,
  work: (input: I) => Promise<T>,
): Promise<BatchItem<I, T>[]> {
  let stop: CliError | undefined;
  let done = 0;
  const runOne = async (input: I): Promise<BatchItem<I, T>> => {
    if (stop) return { input, error: stop, started: false };
    try {
      return { input, value: await work(input), started: true };
    } catch (thrown) {
      const error = toCliError(thrown);
      if (stopsBatch(error) || stopsAt?.(error)) stop ??= error;
      return { input, error, started: true };
    } finally {
      onProgress?.(++done, inputs.length);
    }
  };
  return pMap(inputs, runOne, { concurrency });
}

/** The one failure that stands for a batch, if any item has one. `noun` is plural. */
export function failureOf(items: readonly { error?: CliError }[], noun: string): CliError | undefined {
  const errors = items.flatMap(({ error }) => error ?? []);
  const [first] = errors;
  if (!first || items.length === 1) return first;

  const unknown = errors.filter(({ exit }) => exit === Exit.unknownOutcome);
  const message = `the outcome of ${unknown.length} of ${items.length} ${noun} is unknown`;
  const decisive = unknown[0]?.with({ message }) ?? errors.find(stopsBatch);
  if (decisive) return decisive;
  if (errors.length === items.length && errors.every(({ exit }) => exit === first.exit)) {
    return first.with({ message: `all ${items.length} ${noun} failed; the first: ${first.message}` });
  }
  return new CliError(Exit.failure, "partial_failure", `${errors.length} of ${items.length} ${noun} failed`);
}

export function throwIfAnyFailed(items: readonly { error?: CliError }[], noun: string): void {
  const failure = failureOf(items, noun);
  if (failure) throw failure;
}

/** What a write that failed in a batch comes to. */
export function outcomeOfFailure({ exit }: CliError, started: boolean): "skipped" | "failed" | "unknown" {
  if (!started || exit === Exit.interrupted) return "skipped";
  return exit === Exit.unknownOutcome ? "unknown" : "failed";
}
