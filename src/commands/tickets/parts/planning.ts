import { PROVIDERS, type TicketTarget } from "../../../api/tickets.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import { connect, type Session } from "../../../cli/session.ts";
import { Details } from "../../../features/findings/details.ts";
import { type Planned, planTickets } from "../../../features/tickets/plan.ts";
import { markRepeats } from "../../../features/tickets/repeats.ts";
import { prepareSelection, SELECTION_FLAGS } from "../../vulns/parts/selection.ts";
import { NOTHING_SELECTED } from "../../vulns/parts/selection-view.ts";
import { REPEAT_FLAGS, repeatNote } from "./repeats.ts";

export const providerFlag = (help: string) => flag.asked(flag.choice("provider", help, PROVIDERS));

export const TICKET_FLAGS = {
  provider: providerFlag("Where the tickets go"),
  collection: flag.id(
    "id",
    "File in this Jira project or Linear team, and not where the platform's routing rules would",
  ),
  ...REPEAT_FLAGS,
  ...SELECTION_FLAGS,
};

export interface Planner {
  session: Session;
  target: TicketTarget;
  /** Previews every selected finding. */
  makePlan(): Promise<Planned[]>;
}

/** Settles all that was left out. `tickets push` acts on the same plan that `tickets preview` shows. */
export async function preparePlan(
  context: Context,
  input: flag.Parsed<typeof TICKET_FLAGS>,
): Promise<Planner> {
  const session = await connect(context);
  const question = { message: "Which ticket provider?", flag: "--provider (linear or jira)" };
  const provider =
    input.provider ??
    (await context.ask.pickOne(
      question,
      PROVIDERS.map((name) => ({ name, value: name })),
    ));
  const target = { provider, collection_id: input.collection };
  const select = await prepareSelection(context, session.api, input);
  const makePlan = async (): Promise<Planned[]> => {
    const { say, out, progress } = context;
    const selection = await select();
    if (selection.length === 0 && out.listFormat !== "table") say.note(NOTHING_SELECTED);
    const plan = await progress.counting("Previewing", (report) =>
      planTickets(session.api, selection, target, report),
    );
    if (input.skipRepeats || input.carryTriage) {
      const matcher = { details: new Details(session.api), match: input.match };
      await progress.during("Looking for repeats", () => markRepeats(matcher, plan, target, input));
    }
    return plan;
  };
  return { session, target, makePlan };
}

export function previewJson(planned: Planned): object {
  const { input, value, error, repeat, probably } = planned;
  const { title, display_number } = input.record ?? {};
  const skip = repeat && {
    action: "skip",
    repeats: repeat.twin.id,
    ticket_url: repeat.ticket?.ticket_url ?? null,
  };
  return {
    ...value,
    vulnerability_id: input.id,
    display_number,
    title,
    unattributed: input.isStray,
    ...(skip ?? { probably_repeats: probably?.id }),
    reason: repeatNote(planned),
    error,
  };
}
