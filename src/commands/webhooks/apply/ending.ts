import { Exit, failedWith } from "../../../errors.ts";
import { failureOf, stopsBatch } from "../../../http/batch.ts";
import { plural } from "../../../terminal/words.ts";
import { type Applied, needsUser } from "./changing.ts";
import type { Job } from "./job.ts";
import { isChange } from "./views.ts";

/** Ends with what needs the user most, since only one error can. */
export function throwIfUnfinished(job: Job, { rows, lost, stop }: Applied): void {
  const changes = rows.filter(isChange);
  const errors = changes.flatMap(({ error }) => error ?? []);
  const left = changes.filter(({ setback }) => setback && setback !== "secret_lost").length;
  const rest = left > 0 ? `. ${plural(left, "change")} must wait for the next \`webhooks apply\`` : "";
  const urgent = errors.find(needsUser);
  if (lost.length > 0) {
    const loss = job.secretsLost(lost, urgent ? "" : rest);
    if (!urgent) throw loss;
    job.context.say.warn(loss.message, loss.details.fix);
  }
  if (urgent)
    throw urgent.with({ message: urgent.message + (left > 1 ? ". Later changes were not made" : "") });

  const failure = failureOf(changes, "changes") ?? stop;
  if (!failure) return;
  const mayPass = [...errors, stop].every(
    (error) => !error || failedWith(error, Exit.temporary, Exit.unknownOutcome, Exit.interrupted),
  );
  if (mayPass || (failure.exit === Exit.unknownOutcome && !failure.details.fix))
    throw failure.with({ fix: job.applyCommand });
  // A run in which only some failed has no reason of its own to show.
  const [first] = errors.filter((error) => !stopsBatch(error));
  throw failure.code === "partial_failure" && first
    ? failure.with({ message: `${failure.message}; the first: ${first.message}`, fix: first.details.fix })
    : failure;
}
