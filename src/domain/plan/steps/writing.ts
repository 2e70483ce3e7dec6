import { withRequirements } from "../../../cli/requirements.ts";
import { afterChange, toCliError } from "../../../errors.ts";
import { reflects } from "../../../http/read-back.ts";
import type { Row } from "../../../http/rows.ts";
import { textOf } from "../../../terminal/view.ts";
import { explainPlanLimit } from "../../assets/flags/business-unit.ts";
import { nameIn } from "../pairing.ts";
import type { Field, Step } from "../resources/kind.ts";
import { entryKeyOf, formerKeyOf, respelled } from "./comparing.ts";
import { isEmpty } from "./deciding.ts";
import type { Job } from "./job.ts";

// The requests of one step.

/** `replacedWithin` are its own records that are replaced along with it. */
export async function write(job: Job, step: Step, replacedWithin: Step[] = []): Promise<void> {
  const { kind, action, changes } = step;
  const changed = changes.map(({ key }) => key);
  try {
    if (action === "create") await create(job, step);
    else if (action === "replace") await replace(job, step, replacedWithin);
    else if (action === "delete") await kind.delete?.(job, step);
    else await update(job, step, changed);
  } catch (thrown) {
    const error = withRequirements(toCliError(thrown), kind.key, kind.requires);
    const hasChanged = action === "replace" || step.id !== step.record?.id;
    throw hasChanged ? afterChange(error) : error;
  }
}

/** Its keys that have a value, and pass the test. */
const keysWith = ({ kind, wanted }: Step, test: (field: Field) => unknown): string[] =>
  Object.entries(kind.fields).flatMap(([key, field]) => (!isEmpty(wanted[key]) && test(field) ? key : []));

function bodyOf(job: Job, step: Step, keys: string[]): Row {
  const parts = Object.entries(step.kind.fields).map(([key, { field, send }]) => {
    const value = step.wanted[key];
    return value === undefined || !keys.includes(key) ? {} : (send?.(value, step, job) ?? { [field]: value });
  });
  return Object.assign({}, ...parts);
}

const explained = <T>(body: Row, sent: Promise<T>): Promise<T> =>
  sent.catch(explainPlanLimit(textOf(body.business_unit), "business_unit"));

async function update(job: Job, step: Step, keys: string[]): Promise<void> {
  const body = bodyOf(job, step, keys);
  if (keys.length > 0) await explained(body, step.kind.update(job, step, body));
}

async function create(job: Job, step: Step): Promise<void> {
  const { kind } = step;
  const first = keysWith(step, ({ isLater }) => !isLater);
  const body = bodyOf(job, step, first);
  const request = async (): Promise<Row> => (await kind.create?.(job, step, body)) ?? {};
  const made = await explained(body, job.ledger.creating(entryKeyOf(step), request));
  step.id = textOf(made.id) || step.id;
  const later = keysWith(step, ({ isLater }) => isLater).filter(
    (key) => !reflects(made, bodyOf(job, step, [key])),
  );
  await update(job, step, later);
  await job.ledger.forget(formerKeyOf(step));
  const name = nameIn(kind, made);
  if (name && kind.spelling(name) !== kind.spelling(step.name)) throw respelled(kind, textOf(made.id), name);
}

/** The old record goes first, since the platform refuses a second asset of one name, and two schedules would both spend. */
async function replace(job: Job, step: Step, within: Step[]): Promise<void> {
  if (step.parent?.action !== "replace") {
    // A value that the workspace's plan does not allow is then refused while the old record is still there.
    const limited = keysWith(step, ({ needsPlan }) => needsPlan);
    await update(job, step, limited);
    for (const one of [...within, step])
      if (one.former) await job.ledger.replacing(formerKeyOf(one), one.former);
    for (const one of [...within, step]) {
      await one.kind.delete?.(job, one);
      one.id = undefined;
    }
  }
  await create(job, step);
}
