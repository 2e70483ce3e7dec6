import { CliError, Exit } from "../../../errors.ts";
import { toJsonText } from "../../../input/json.ts";
import { type Change, discreet, isChange, isNew, labelOf, type Step } from "../resources/kind.ts";
import { compareSettled } from "./comparing.ts";
import { isSameValue } from "./deciding.ts";
import type { Job } from "./job.ts";

/** Compares the file with the platform again, and corrects the steps that were taken: a change that is left did not hold. */
export async function readBack(job: Job, steps: Step[]): Promise<void> {
  const taken = steps.filter((step) => isChange(step) && (!step.problem || step.problem === "unknown"));
  if (taken.length === 0) return;
  const subjectOf = ({ entry, kind, record }: Step): unknown => entry ?? `${kind.key} ${record?.id}`;
  const after = new Map((await compareSettled(job)).steps.map((step) => [subjectOf(step), step]));
  for (const step of taken) Object.assign(step, verdictOn(step, after.get(subjectOf(step))));
}

const DONE = { problem: undefined, error: undefined };

const failed = (error: CliError | undefined): Partial<Step> => ({ problem: "failed", error });

const notApplied = (message: string): Partial<Step> =>
  failed(new CliError(Exit.failure, "not_applied", `the platform took the request, but ${message}`));

function verdictOn(step: Step, now: Step | undefined): Partial<Step> {
  const { kind, error } = step;
  const isInDoubt = step.problem === "unknown";
  if (!now) return DONE;
  if (now.action === "delete") return isInDoubt ? {} : notApplied(`it still has the ${labelOf(step)}`);

  if (!now.record) {
    if (now.obstacle) return failed(now.obstacle);
    if (!isInDoubt) return notApplied(`it does not list the ${labelOf(step)}`);
    const message = `its request got no proper answer, and no ${kind.noun} has come of it`;
    return failed(error?.with({ exit: Exit.temporary, code: "not_created", message }));
  }
  const found = { id: now.id, result: now.record };
  if (isInDoubt && isNew(step) && kind.secrets) {
    // Where an answer came, the error says where that is saved.
    const message = error?.details.unreadAnswer
      ? error.message
      : "it was created, but the answer with its secret was lost";
    return { ...found, problem: "secret_lost", error: error?.with({ message }) };
  }
  const unheld = unheldOf(step, now);
  if (unheld.length > 0 && !isInDoubt)
    return {
      ...found,
      ...notApplied(`in the ${labelOf(step)}, ${unheld.map((one) => stateOf(step, one)).join(", and ")}`),
    };
  // A new record shows that its request arrived. An update of what cannot be seen shows nothing.
  const isProven =
    unheld.length === 0 && (isNew(step) || !isInDoubt || !now.changes.some(({ isUnseen }) => isUnseen));
  return isProven ? { ...found, ...DONE } : found;
}

/** What still differs from the file, and from what the plan added to it, such as the test users that it took off. */
function unheldOf({ kind, wanted }: Step, now: Step): Change[] {
  const added = Object.keys(wanted).filter((key) => !(key in now.wanted) && now.old[key] !== undefined);
  const lost = added
    .map((key) => ({ key, old: now.old[key], new: wanted[key] }))
    .filter((one) => !isSameValue(one.old, one.new));
  return [...now.changes, ...lost].filter(
    (change: Change) => !change.isUnseen && !kind.fields[change.key]?.isRespelled?.(change),
  );
}

const stateOf = (step: Step, { key, old }: Change): string =>
  `${key} is ${old === undefined ? "missing" : toJsonText(discreet(step, key, old))}`;
