import { withRequirements } from "../../../cli/requirements.ts";
import { Exit, toCliError } from "../../../errors.ts";
import { reflects } from "../../../http/read-back.ts";
import type { Row } from "../../../http/rows.ts";
import { textOf } from "../../../terminal/view.ts";
import { explainPlanLimit } from "../../assets/flags/business-unit.ts";
import { nameKeyOf } from "../file.ts";
import type { Step } from "../resources/kind.ts";
import { isEmpty } from "./comparing.ts";
import { type Job, keyOf, respelled } from "./job.ts";

// The requests of one step.

/** `replacedWithin` are its own records that are replaced along with it. */
export async function write(job: Job, step: Step, replacedWithin: Step[] = []): Promise<void> {
  const { kind, action, changes } = step;
  try {
    if (action === "create") await create(job, step);
    else if (action === "replace") await replace(job, step, replacedWithin);
    else if (action === "delete") await kind.delete?.(job, step);
    else
      await send(
        job,
        step,
        changes.map(({ key }) => key),
        (body) => kind.update(job, step, body),
      );
    if (step.entry) job.noteSentSecrets(step);
  } catch (thrown) {
    const error = withRequirements(toCliError(thrown), kind.key, kind.requires);
    // Exit 2 would say that nothing was changed.
    throw error.exit === Exit.usage && step.id !== step.record?.id
      ? error.with({ exit: Exit.failure })
      : error;
  }
}

function bodyOf(job: Job, step: Step, keys: string[]): Row {
  const parts = Object.entries(step.kind.fields).map(([key, { field, send }]) => {
    const value = step.wanted[key];
    return value === undefined || !keys.includes(key) ? {} : (send?.(value, step, job) ?? { [field]: value });
  });
  return Object.assign({}, ...parts);
}

function send<T>(job: Job, step: Step, keys: string[], request: (body: Row) => Promise<T>): Promise<T> {
  const body = bodyOf(job, step, keys);
  return request(body).catch(explainPlanLimit(textOf(body.business_unit), "business_unit"));
}

async function create(job: Job, step: Step): Promise<void> {
  const { kind, wanted } = step;
  const keys = Object.keys(wanted).filter((key) => !isEmpty(wanted[key]));
  const isLater = (key: string): boolean => !!kind.fields[key]?.isLater;
  const made = await send(
    job,
    step,
    keys.filter((key) => !isLater(key)),
    (body) => job.ledger.creating(keyOf(step), async () => (await kind.create?.(job, step, body)) ?? {}),
  );
  step.id = textOf(made.id) || step.id;
  const name = made[kind.fields[nameKeyOf(kind) ?? ""]?.field ?? ""];
  if (typeof name === "string" && kind.spelling(name) !== kind.spelling(step.name))
    throw respelled(kind, textOf(made.id), name);
  const rest = keys.filter((key) => isLater(key) && !reflects(made, bodyOf(job, step, [key])));
  if (rest.length > 0) await send(job, step, rest, (body) => kind.update(job, step, body));
}

/** The old record goes first, since the platform refuses a second asset of one name, and two schedules would both spend. */
async function replace(job: Job, step: Step, within: Step[]): Promise<void> {
  const going = step.parent?.action === "replace" ? [] : [...within, step];
  for (const one of [...within, step]) if (one.former) await job.ledger.replacing(keyOf(one), one.former);
  for (const one of going) {
    await one.kind.delete?.(job, one);
    one.id = undefined;
  }
  await create(job, step).catch((thrown: unknown) => {
    const error = toCliError(thrown);
    throw step.id
      ? error
      : error.with({ message: `the old one is deleted, and the new one is still missing: ${error.message}` });
  });
}
