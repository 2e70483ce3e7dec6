import { scopesOf } from "../../../api/operations.ts";
import type { Context } from "../../../cli/context.ts";
import { connect } from "../../../cli/session.ts";
import { keepWords, planHandover } from "../../../cli/steps/secret-place.ts";
import { CliError, Exit } from "../../../errors.ts";
import { groupBy } from "../../../input/grouping.ts";
import { toJsonText } from "../../../input/json.ts";
import { union } from "../../../input/sets.ts";
import { firstOf, plural } from "../../../terminal/words.ts";
import { FILE_LIMIT } from "../file.ts";
import { readWorkspaceFile } from "../read-file.ts";
import { countOf, isChange, isGoing, labelOf, type Step, safeNameOf } from "../resources/kind.ts";
import { type RowFormat, showPlanFirst, showProofs, showSteps } from "../views/index.ts";
import { applySteps } from "./applying.ts";
import { compareNow, compareSettled, type Plan } from "./comparing.ts";
import { Job, type Order } from "./job.ts";
import { lossIn, throwIfUnfinished, throwIfWaiting, waitedFor } from "./outcome.ts";
import { kindsOf } from "./planner.ts";
import { needsOfKinds, obstaclesIn, requireEntriesToPrune, requireReady, throwFirst } from "./refusals.ts";

/** All of `apply` and `webhooks apply`. `rows` is for a command whose scripts know other rows than the usual. */
export async function applyFile(context: Context, order: Order, rows?: RowFormat): Promise<void> {
  const { input, prune } = order;
  const name = input.file === "-" ? "stdin" : input.file;
  const bytes = await context.read(input.file, FILE_LIMIT);
  const file = readWorkspaceFile(name, bytes, order.kinds, order.exporter);
  requireEntriesToPrune(file, order);
  const isDry = input.dryRun || input.check;
  context.ask.requireConsent(input.yes || isDry, "applying a file");
  const hasPlace = !isDry && keepWords(input).length > 0;
  const handover = hasPlace ? await planHandover(context, input, { replace: false }) : undefined;
  const kinds = kindsOf(order.kinds, { file, prune });
  const workspace = file.workspace ? { id: file.workspace, from: name } : undefined;
  const session = await connect(context, { needs: needsOfKinds(kinds, isDry), workspace });
  const locks = isDry ? [] : ["applying a file", ...kinds.flatMap(({ lock }) => lock ?? [])];
  for (const lock of locks) await session.lock(lock);
  const job = new Job(context, session, order, file, kinds, handover);
  return isDry ? preview(job, rows) : apply(job, rows);
}

/** What the plan does not speak for. */
function noteLeftAlone({ context: { say }, order }: Job, { steps, unlisted }: Plan): void {
  for (const [kind, some] of groupBy(unlisted, ({ kind }) => kind)) {
    const [prune, names] = [order.pruneWords([kind]).join(" "), firstOf(some.map(safeNameOf), 5)];
    say.line(
      `Leaving alone ${countOf(kind, some.length)} that the file does not have, which ${prune} would delete: ${names}.`,
      "muted",
    );
  }
  const unchecked = steps.flatMap((step) =>
    (step.unchecked ?? []).map(({ key }) => `${key} of the ${labelOf(step)}`),
  );
  if (unchecked.length > 0)
    say.line(`Not checked, since the platform does not show it: ${firstOf(unchecked, 5)}.`);
}

async function preview(job: Job, rows?: RowFormat): Promise<void> {
  const { context, input, order } = job;
  const plan = await compareNow(job);
  await requireReady(job, plan.steps);
  noteLeftAlone(job, plan);
  await showSteps(context, plan.steps, { isDone: false, rows });
  const changes = plan.steps.filter(isChange);
  const loss = lossIn(job, plan.steps);
  if (loss && input.check && changes.length === 0) throw loss.with({ exit: Exit.checkFailed });
  if (loss) context.say.warn(loss.message, loss.details.fix);
  const obstacles = obstaclesIn(job, plan.steps);
  if (!input.check || changes.length === 0) return throwFirst(job, obstacles);
  const counts = [...groupBy(changes, ({ kind }) => kind)].map(([kind, some]) => countOf(kind, some.length));
  const how = order.prune.length > 0 ? ` with ${order.pruneWords(order.prune).join(" ")}` : "";
  const remedy =
    obstacles.length > 0
      ? "see with --dry-run what keeps the file from being applied"
      : `apply the file${how}`;
  const fix = `${remedy}, or save the platform's state in a new file with \`pentestctl ${order.exporter}\``;
  throw new CliError(
    Exit.checkFailed,
    "drift",
    `the platform differs from the file in ${counts.join(", ")}`,
    { fix },
  );
}

async function apply(job: Job, rows?: RowFormat): Promise<void> {
  const { context, session, input } = job;
  context.onClose(async () => job.ledger.close());
  context.onClose(() => job.sent.save());
  const plan = await compareSettled(job);
  const { steps } = plan;
  throwFirst(job, obstaclesIn(job, steps));
  await requireReady(job, steps);
  noteLeftAlone(job, plan);

  const changes = steps.filter(isChange);
  const isAsked = changes.length > 0 && !input.yes;
  if (changes.length > 0) {
    const operations = changes.flatMap(({ kind, waitsFor }) => [
      ...kind.operations,
      ...((waitsFor?.length && kind.toWait) || []),
    ]);
    await session.require(scopesOf(...union(operations)));
    session.announce();
  }
  if (isAsked) await askFirst(job, steps);
  context.holdInterrupts("Finishing the changes that have begun.");
  const stop = await applySteps(job, steps);
  await showSteps(context, steps, { isDone: true, isBrief: isAsked, rows });
  await showProofs(context, waitedFor(steps));
  for (const [kind, some] of groupBy(steps, ({ kind }) => kind)) kind.report?.(job, some);
  throwIfUnfinished(job, steps, stop);
  throwIfWaiting(job, steps);
}

/** A person may take long to answer, and agrees to the plan that was shown. */
async function askFirst(job: Job, steps: Step[]): Promise<void> {
  const { context } = job;
  await showPlanFirst(context, steps);
  const going = steps.filter(isGoing).length;
  const losses = going > 0 ? `, and delete ${plural(going, "record")} for good` : "";
  await context.ask.consent(false, `Make ${plural(steps.filter(isChange).length, "change")}${losses}?`);
  const summaryOf = (some: Step[]): string =>
    toJsonText(
      some.map(({ action, id, changes, former, obstacle }) => [action, id, changes, former, obstacle]),
    );
  if (summaryOf((await compareNow(job)).steps) === summaryOf(steps)) return;
  throw new CliError(Exit.temporary, "plan_outdated", "the platform changed meanwhile, so nothing was done", {
    fix: "run it again",
  });
}
