import type { Context } from "../../../cli/context.ts";
import type * as flag from "../../../cli/flags.ts";
import { connect, type Session } from "../../../cli/session.ts";
import { Details } from "../../../domain/findings/details.ts";
import { prepareSelection, SELECTION_FLAGS } from "../../../domain/findings/flags/selection.ts";
import { NOTHING_SELECTED } from "../../../domain/findings/views/selection.ts";
import { markRepeats } from "./live-ticket.ts";
import { REPEAT_FLAGS, repeatNote } from "./notes.ts";
import { type Planned, planTickets } from "./plan.ts";
import { type Destination, settleDestination, storedNote, TARGET_FLAGS } from "./target.ts";

export const TICKET_FLAGS = { ...TARGET_FLAGS, ...REPEAT_FLAGS, ...SELECTION_FLAGS };

export interface Planner {
  session: Session;
  destination: Destination;
  /** Previews every selected finding. */
  makePlan(): Promise<Planned[]>;
}

/** Settles all that was left out. `tickets push` acts on the same plan that `tickets preview` shows. */
export async function preparePlan(
  context: Context,
  input: flag.Parsed<typeof TICKET_FLAGS>,
): Promise<Planner> {
  const session = await connect(context);
  const destination = await settleDestination(context, session.api, input);
  const { target } = destination;
  // Other formats have it in the plan.
  if (context.out.isJson) for (const note of storedNote(destination)) context.say.line(note);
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
  return { session, destination, makePlan };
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
