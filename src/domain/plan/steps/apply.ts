import { isReading, scopesOf } from "../../../api/operations.ts";
import type { Context } from "../../../cli/context.ts";
import type { Needs } from "../../../cli/needs.ts";
import { connect } from "../../../cli/session.ts";
import { keepWords, planHandover } from "../../../cli/steps/secret-place.ts";
import { CliError, Exit, usageError } from "../../../errors.ts";
import { groupBy } from "../../../input/grouping.ts";
import { toJsonText } from "../../../input/json.ts";
import { union } from "../../../input/sets.ts";
import { firstOf, plural } from "../../../terminal/words.ts";
import { type Entry, entriesOf, FILE_LIMIT, type WorkspaceFile } from "../file.ts";
import { readWorkspaceFile } from "../read-file.ts";
import { isChange, type Kind, type Step, safeNameOf } from "../resources/kind.ts";
import { type RowFormat, showPlanFirst, showProofs, showSteps } from "../views/index.ts";
import { applySteps } from "./applying.ts";
import { Job, type Order, type Plan } from "./job.ts";
import { lossIn, throwIfUnfinished, throwIfWaiting, waitedFor } from "./outcome.ts";
import { kindsOf } from "./planner.ts";

/** All of `apply` and `webhooks apply`. `rows` is for a command whose scripts know other rows than the usual. */
export async function applyFile(context: Context, order: Order, rows?: RowFormat): Promise<void> {
  const { input, kinds } = order;
  const name = input.file === "-" ? "stdin" : input.file;
  const file = readWorkspaceFile(
    name,
    await context.read(input.file, FILE_LIMIT),
    kinds,
    exporterOf(context),
  );
  requireSomethingLeft(file, order);
  const isDry = input.dryRun || input.check;
  context.ask.requireConsent(input.yes || isDry, "applying a file");
  const hasPlace = !isDry && keepWords(input).length > 0;
  const handover = hasPlace ? await planHandover(context, input, { replace: false }) : undefined;
  const session = await connect(context, {
    needs: needsOf(file, kindsOf(kinds, { file, prune: order.prune }), isDry),
    workspace: file.workspace ? { id: file.workspace, from: name } : undefined,
  });
  const job = new Job(context, session, order, file, handover);
  return isDry ? preview(job, rows) : apply(job, rows);
}

const exporterOf = ({ invocation }: Context): string => invocation.path.replace("apply", "export");

/** A file that was cut short, or a section that was commented out, must not empty the workspace. */
function requireSomethingLeft(file: WorkspaceFile, { prune, pruneWords }: Order): void {
  for (const kind of prune) {
    const entries = entriesOf(file, kind);
    const command = `${pruneWords([kind]).join(" ")}`;
    if (kind.parent && !entries && !prune.includes(kind.parent))
      throw usageError(
        `no ${kind.parent.noun} in ${file.name} has the key ${kind.key}, so ${command} would do nothing`,
      );
    if (kind.parent || entries?.length) continue;
    throw usageError(
      `${file.name} has no ${kind.plural}, so ${command} would delete every ${kind.noun}`,
      "if that is meant, delete them one by one",
    );
  }
}

/** Only what is in the file is read. Which of it is written, only the plan tells. */
function needsOf(file: WorkspaceFile, kinds: Kind[], isDry: boolean): Needs {
  const named = kinds.flatMap((kind) => {
    const isGiven = (key: string): boolean =>
      !!entriesOf(file, kind)?.some(({ values }: Entry) => values[key]);
    return Object.entries(kind.fields).flatMap(([key, { refers }]) => (refers && isGiven(key) ? refers : []));
  });
  const vital = scopesOf(...[...kinds, ...named].flatMap(({ operations }) => operations.filter(isReading)));
  return {
    vital,
    all: isDry ? vital : union(vital, scopesOf(...kinds.flatMap(({ operations }) => operations))),
  };
}

async function prepare(job: Job, { steps, unlisted }: Plan): Promise<void> {
  const { context, order } = job;
  for (const [kind, some] of groupBy(steps, ({ kind }) => kind)) await kind.prepare?.(job, some);
  for (const [kind, some] of groupBy(unlisted, ({ kind }) => kind)) {
    const records = plural(some.length, kind.noun, kind.plural);
    context.say.line(
      `Leaving alone ${records} that the file does not have, which ${order.pruneWords([kind]).join(" ")} would delete: ${firstOf(some.map(safeNameOf), 5)}.`,
    );
  }
}

const obstacleIn = ({ steps }: Plan): CliError | undefined =>
  steps.find(({ obstacle }) => obstacle)?.obstacle;

async function preview(job: Job, rows?: RowFormat): Promise<void> {
  const { context, input, order } = job;
  const plan = await job.compareNow();
  await prepare(job, plan);
  await showSteps(context, plan.steps, { isDone: false, rows });
  const changes = plan.steps.filter(isChange);
  const loss = lossIn(job, plan.steps);
  if (loss && input.check && changes.length === 0) throw loss.with({ exit: Exit.checkFailed });
  if (loss) context.say.warn(loss.message, loss.details.fix);
  if (input.check && changes.length > 0) {
    const counts = [...groupBy(changes, ({ kind }) => kind)].map(
      ([{ shape, noun, plural: many }, { length }]) =>
        shape === "one entry" ? `the ${noun}` : plural(length, noun, many),
    );
    const how = order.prune.length > 0 ? ` with ${order.pruneWords(order.prune).join(" ")}` : "";
    throw new CliError(
      Exit.checkFailed,
      "drift",
      `the platform differs from the file in ${counts.join(", ")}`,
      {
        fix: `apply the file${how}, or save the platform's state in a new file with \`pentestctl ${exporterOf(context)}\``,
      },
    );
  }
  const obstacle = obstacleIn(plan);
  if (obstacle) throw obstacle;
}

async function apply(job: Job, rows?: RowFormat): Promise<void> {
  const { context, session, input } = job;
  await session.lock("applying a file");
  for (const { lock } of job.kinds) if (lock) await session.lock(lock);
  context.onClose(() => job.close());
  const plan = await job.compare();
  const { steps } = plan;
  const obstacle = obstacleIn(plan);
  if (obstacle) throw obstacle;
  await prepare(job, plan);

  const changes = steps.filter(isChange);
  const isAsked = changes.length > 0 && !input.yes;
  if (changes.length > 0) {
    await session.require(union(changes.flatMap(scopesToTake)));
    session.announce();
  }
  if (isAsked) await askFirst(job, steps);
  context.holdInterrupts("Finishing what is under way, so that nothing is lost.");
  const stop = await applySteps(job, steps);
  await showSteps(context, steps, { isDone: true, isBrief: isAsked, rows });
  await showProofs(context, waitedFor(steps));
  for (const [kind, some] of groupBy(steps, ({ kind }) => kind)) kind.report?.(job, some);
  throwIfUnfinished(job, steps, stop);
  throwIfWaiting(job, steps);
}

const scopesToTake = ({ kind, waitsFor }: Step): string[] =>
  scopesOf(...kind.operations.filter((one) => one !== "domains.verify" || waitsFor?.length));

/** A person may take long to answer, and agrees to the plan that was shown. */
async function askFirst(job: Job, steps: Step[]): Promise<void> {
  const { context } = job;
  await showPlanFirst(context, steps);
  await context.ask.consent(false, `Make ${plural(steps.filter(isChange).length, "change")}?`);
  const summaryOf = (some: Step[]): string =>
    toJsonText(
      some.map(({ action, id, changes, former, obstacle }) => [action, id, changes, former, obstacle]),
    );
  if (summaryOf((await job.compareNow()).steps) === summaryOf(steps)) return;
  throw new CliError(Exit.temporary, "plan_outdated", "the platform changed meanwhile, so nothing was done", {
    fix: "run it again",
  });
}
