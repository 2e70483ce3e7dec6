import { CliError, Exit, failedWith } from "../../../errors.ts";
import { failureOf, stopsBatch } from "../../../http/batch.ts";
import { toJsonText } from "../../../input/json.ts";
import { union } from "../../../input/sets.ts";
import { firstOf, plural } from "../../../terminal/words.ts";
import { discreet, isChange, labelOf, type Step } from "../resources/kind.ts";
import { isEmpty } from "./deciding.ts";
import type { Job } from "./job.ts";

/** The record was made, and only the user can put the rest right. */
export const needsUser = ({ code }: CliError): boolean =>
  code === "secret_not_delivered" || code.endsWith("_respelled");

/** For a replacement that stopped halfway. It gives what the old record had, since another machine would not know. */
export function explainMissing(step: Step, stop: CliError | undefined): void {
  const { entry, wanted, error = stop } = step;
  const inherited = Object.entries(wanted).flatMap(([key, value]) =>
    entry?.values[key] === undefined && !isEmpty(value) ? [[key, discreet(step, key, value)]] : [],
  );
  const cause = error ?? new CliError(Exit.temporary, "not_created", "it was not tried");
  const had = inherited.length > 0 ? `. It is to take over ${toJsonText(Object.fromEntries(inherited))}` : "";
  const state = step.problem === "unknown" ? "may be" : "is";
  const message = `the old ${labelOf(step)} is deleted, and the new one ${state} missing: ${cause.message.replace(/\.$/, "")}${had}`;
  const isRefused =
    !!step.error && !!had && !stopsBatch(cause) && !failedWith(cause, Exit.temporary, Exit.unknownOutcome);
  const fix = isRefused
    ? "correct its entry, where null or [] drops a value that it would take over"
    : cause.details.fix;
  Object.assign(step, {
    problem: step.problem === "unknown" ? "unknown" : "failed",
    error: cause.with({ message, fix }),
  });
}

/** The error for the secrets that nobody has, if there are any. `more` ends its message. */
export function lossIn(job: Job, steps: Step[], more = ""): CliError | undefined {
  const lost = steps.filter(({ problem }) => problem === "secret_lost");
  return lost[0]?.kind.secrets?.loss(
    job,
    lost.flatMap(({ id }) => id ?? []),
    more,
  );
}

/** A run ends with one error, so this throws the one that most needs the user. */
export function throwIfUnfinished(job: Job, steps: Step[], stop: CliError | undefined): void {
  const changes = steps.filter(isChange);
  const errors = changes.flatMap(({ error }) => error ?? []);
  const left = changes.filter(({ problem }) => problem && problem !== "secret_lost").length;
  const rest =
    left > 0 ? `. ${plural(left, "change")} must wait for the next \`${job.context.invocation.path}\`` : "";
  const urgent = errors.find(needsUser);
  const loss = lossIn(job, steps, urgent ? "" : rest);
  if (loss && !urgent) throw loss;
  if (loss) job.context.say.warn(loss.message, loss.details.fix);
  if (urgent)
    throw urgent.with({ message: urgent.message + (left > 1 ? ". Later changes were not made" : "") });

  const failure = failureOf(changes, "changes") ?? stop;
  if (!failure) return;
  const isRetryable = [...errors, stop].every(
    (error) => !error || failedWith(error, Exit.temporary, Exit.unknownOutcome, Exit.interrupted),
  );
  if (isRetryable || (failure.exit === Exit.unknownOutcome && !failure.details.fix))
    throw failure.with({ fix: job.applyCommand });
  // A run in which only some failed has no reason of its own to show.
  const [first] = errors.filter((error) => !stopsBatch(error));
  throw failure.code === "partial_failure" && first
    ? failure.with({ message: `${failure.message}; the first: ${first.message}`, fix: first.details.fix })
    : failure;
}

export const waitedFor = (steps: Step[]): Step[] =>
  union(steps.flatMap(({ problem, waitsFor = [] }) => (problem === "waiting" ? waitsFor : [])));

/** For a run in which nothing has failed. */
export function throwIfWaiting(job: Job, steps: Step[]): void {
  const waiting = steps.filter(({ problem }) => problem === "waiting");
  const [first] = waiting;
  if (!first && steps.some(({ problem }) => problem))
    throw new CliError(Exit.temporary, "not_finished", "some changes were not tried", {
      fix: job.applyCommand,
    });
  if (!first) return;
  const names = waitedFor(waiting).map(({ name }) => name);
  const records = plural(waiting.length, `${first.kind.noun} waits`, `${first.kind.plural} wait`);
  const message = `${records} until ${firstOf(names, 5)} ${names.length > 1 ? "are" : "is"} verified`;
  throw new CliError(Exit.checkFailed, "not_verified", message, {
    fix: `put one of the proofs in place, and then run: ${job.applyCommand}`,
  });
}
