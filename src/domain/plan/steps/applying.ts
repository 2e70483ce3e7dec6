import pLimit, { type LimitFunction } from "p-limit";
import { afterChange, type CliError, Exit, failedWith, interruption, toCliError } from "../../../errors.ts";
import { outcomeOfFailure, runBatch, stopsBatch } from "../../../http/batch.ts";
import { distinctBy, groupBy } from "../../../input/grouping.ts";
import {
  hasBegun,
  isChange,
  isNew,
  type Kind,
  type Step,
  secretsOf,
  secretsSentBy,
} from "../resources/kind.ts";
import type { Job } from "./job.ts";
import { explainMissing, needsUser } from "./outcome.ts";
import { readBack } from "./reading-back.ts";
import { write } from "./writing.ts";

/** After this many failures in a row for each request under way, the next would fail too, and may cost a secret. */
const MAX_FAILURES_IN_A_ROW = 3;

/**
 * Takes the steps, and notes on each how it went. It deletes only if all else has worked, so that a successor works
 * before a record goes. Resolves with what kept some steps from being tried, or read back.
 */
export async function applySteps(job: Job, steps: Step[]): Promise<CliError | undefined> {
  const run = new Run(job, steps);
  await job.sent.forget(steps.flatMap(secretsSentBy));
  let due = steps.filter((step) => step.entry && isChange(step));
  while (due.length > 0) {
    const heldBack = await run.round(due);
    // Reading back may have shown that a record whose answer was lost is there after all.
    due = !run.stop && heldBack.some((step) => !lacksRecord(step)) ? heldBack : [];
    for (const step of due) step.problem = undefined;
  }

  for (const step of steps.filter(hasBegun)) explainMissing(step, run.stop);
  for (const step of steps.filter(({ result, problem }) => result && !problem))
    for (const secret of secretsOf(step, step.result)) job.sent.note(secret);

  const deletions = steps.filter(({ action }) => action === "delete");
  for (const [kind, some] of groupBy(deletions, ({ kind }) => kind)) {
    if (steps.some(({ problem }) => problem)) skip(some);
    else await run.each("Deleting", kind, some);
  }
  await run.unlessStopped(() => readBack(job, deletions));
  return run.stop;
}

/** The records that it names, or stands within. */
const neededBy = ({ parent, refers }: Step): Step[] => [
  ...(parent ? [parent] : []),
  ...Object.values(refers).flatMap((targets) => [...targets.values()]),
];

const lacksRecord = (step: Step): boolean => neededBy(step).some((one) => isNew(one) && one.problem);

function skip(steps: Step[]): void {
  for (const step of steps) step.problem = "skipped";
}

class Run {
  stop: CliError | undefined;
  readonly #replacedWithin: Map<Step, Step[]>;
  /** Kinds that do not need each other go side by side, and share the requests that may be under way. */
  readonly #limit: LimitFunction;

  constructor(
    private readonly job: Job,
    steps: Step[],
  ) {
    this.#limit = pLimit(job.context.settings.concurrency);
    this.#replacedWithin = groupBy(steps, ({ action, parent }) =>
      action === "replace" ? parent : undefined,
    );
  }

  /** Takes the steps, each kind after those that it needs, and reads them back. Resolves with those that lacked a record. */
  async round(steps: Step[]): Promise<Step[]> {
    const heldBack = new Map<Kind, Promise<Step[]>>();
    for (const [kind, some] of groupBy(steps, ({ kind }) => kind)) {
      const needed = distinctBy(some.flatMap(neededBy).filter(isChange), (one) => one.kind);
      const ready = Promise.all(needed.map((one) => heldBack.get(one.kind)));
      heldBack.set(
        kind,
        ready.then(() => this.#takeKind(kind, some)),
      );
    }
    const all = await Promise.all(heldBack.values());
    await this.unlessStopped(() => readBack(this.job, steps));
    return all.flat();
  }

  async #takeKind(kind: Kind, steps: Step[]): Promise<Step[]> {
    const heldBack = steps.filter(lacksRecord);
    skip(heldBack);
    await this.unlessStopped(() => kind.start?.(this.job, steps));
    const due = steps.filter(({ problem }) => !problem || problem === "secret_lost");
    const updates = due.filter(({ action }) => action === "update");
    const fresh = due.filter((step) => isNew(step) && !hasBegun(step));
    await this.each("Updating", kind, updates);
    await this.each("Creating", kind, due.filter(hasBegun));
    await this.each("Creating", kind, fresh);
    return heldBack;
  }

  async unlessStopped(work: () => Promise<void> | undefined): Promise<void> {
    try {
      if (!this.stop) await work();
    } catch (thrown) {
      this.stop = afterChange(toCliError(thrown));
    }
  }

  async each(doing: string, kind: Kind, steps: Step[]): Promise<void> {
    const { job } = this;
    if (this.stop && !steps.some(hasBegun)) return skip(steps);
    // Secrets are handed over one at a time, so that a place which fails costs only one.
    const concurrency = kind.secrets && steps.some(isNew) ? 1 : job.context.settings.concurrency;
    let failures = 0;
    const stopsAt = (error: CliError): boolean =>
      needsUser(error) || error.code.startsWith("state_") || failures >= MAX_FAILURES_IN_A_ROW * concurrency;
    const take = async (step: Step): Promise<void> => {
      try {
        await this.#limit(() => {
          if (job.context.signal.aborted && !hasBegun(step)) throw interruption();
          return write(job, step, this.#replacedWithin.get(step));
        });
        failures = 0;
      } catch (error) {
        // A refusal is about that one entry.
        if (!failedWith(error, Exit.usage, Exit.denied)) failures++;
        throw error;
      }
    };
    const items = await job.context.progress.counting(`${doing} ${kind.plural}:`, (onProgress) =>
      runBatch(steps, { concurrency, stopsAt, onProgress }, take),
    );
    for (const { input: step, error, started } of items) {
      if (!error) continue;
      Object.assign(step, { problem: outcomeOfFailure(error, started), error: started ? error : undefined });
      if (stopsBatch(error)) this.stop ??= error;
    }
  }
}
