import { PROVIDERS, type TicketTarget } from "../../api/tickets.ts";
import { type Planned, planTickets } from "../../tickets/plan.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";
import { connect, type Session } from "../session.ts";
import { SELECTION_FLAGS, select } from "../vulns/selection.ts";
import { NOTHING_SELECTED } from "./plan-table.ts";

export const TICKET_FLAGS = {
  provider: flag.choice("provider", "Where the tickets go", PROVIDERS),
  collection: flag.id("id", "File in this Jira project or Linear team, whatever the routes say"),
  ...SELECTION_FLAGS,
};

export interface Plan {
  session: Session;
  target: TicketTarget;
  items: Planned[];
}

/** Previews every selected finding. `tickets push` acts on the same plan that `tickets preview` shows. */
export async function makePlan(context: Context, input: flag.Parsed<typeof TICKET_FLAGS>): Promise<Plan> {
  const session = await connect(context);
  const question = { message: "Which ticket provider?", flag: "--provider (linear or jira)" };
  const provider =
    input.provider ??
    (await context.ask.pickOne(
      question,
      PROVIDERS.map((name) => ({ name, value: name })),
    ));
  const target = { provider, collection_id: input.collection };
  const selection = await select(context, session.api, input);
  if (selection.length === 0 && context.out.listFormat !== "table") context.say.note(NOTHING_SELECTED);
  const items = await context.progress.counting("Previewing", (report) =>
    planTickets(session.api, selection, target, report),
  );
  return { session, target, items };
}

export function previewJson({ input, value, error }: Planned): object {
  return { ...value, vulnerability_id: input.id, error };
}
