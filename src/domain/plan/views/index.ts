import type { Context } from "../../../cli/context.ts";
import { renderAnswer } from "../../../cli/steps/answer.ts";
import { plain } from "../../../terminal/style.ts";
import type { Column } from "../../../terminal/view.ts";
import type { Step } from "../resources/kind.ts";
import { ROWS } from "./rows.ts";
import { planText, type Stage, summaryOf } from "./text.ts";

/** The steps for a script: all of them, and those that change nothing too. */
export interface RowFormat {
  columns(isDone: boolean): Column<Step>[];
  toJson(step: Step): object;
  /** A pipe gets these, and not the plan that a person reads. */
  isForPipes?: boolean;
}

export async function showSteps(
  { out }: Context,
  steps: Step[],
  { rows = ROWS, ...stage }: Stage & { rows?: RowFormat },
): Promise<void> {
  const isText = !out.options.columns && (out.isForPeople || !(out.isFormatChosen || rows.isForPipes));
  if (!isText)
    return out.list(
      steps,
      { columns: rows.columns(stage.isDone), summary: summaryOf(steps, stage) },
      rows.toJson,
    );
  // No line of a plan starts with a backtick, so none can end the fence.
  if (out.listFormat === "markdown")
    await out.write(`\`\`\`diff\n${await planText(steps, stage, { paint: plain, width: Infinity })}\`\`\`\n`);
  else await out.write(await planText(steps, stage, out.options.screen()));
}

/** On stderr, before the question. */
export async function showPlanFirst(context: Context, steps: Step[]): Promise<void> {
  const { say, system } = context;
  say.rendered(`${await planText(steps, { isDone: false }, context.screenOf(system.stderr))}\n`);
}

export async function showProofs(context: Context, domains: Step[]): Promise<void> {
  const { out, say, system } = context;
  for (const { name, proof } of out.isJson ? [] : domains) {
    const view = { title: `To prove that you own ${name}, put one of these in place` };
    say.rendered(`\n${await renderAnswer(context, proof, view, context.screenOf(system.stderr))}`);
  }
}
