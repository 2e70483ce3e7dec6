import { PROVIDERS, type TicketTarget } from "../../../api/tickets.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import { connect, type Session } from "../../../cli/session.ts";
import { type Planned, planTickets } from "../../../features/tickets/plan.ts";
import { plural } from "../../../terminal/words.ts";
import { prepareSelection, SELECTION_FLAGS } from "../../vulns/parts/selection.ts";
import { NOTHING_SELECTED } from "./plan-table.ts";

export const TICKET_FLAGS = {
  provider: flag.asked(flag.choice("provider", "Where the tickets go", PROVIDERS)),
  collection: flag.id(
    "id",
    "File in this Jira project or Linear team, and not where the platform's routing rules would",
  ),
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
    const strays = selection.filter(({ isStray }) => isStray).map(({ id }) => id);
    if (strays.length > 0) {
      const named = `${strays.slice(0, 10).join(", ")}${strays.length > 10 ? " and more" : ""}`;
      say.warn(
        `the filter let through ${plural(strays.length, "finding")} that may belong to no asset: ${named}`,
      );
    }
    return progress.counting("Previewing", (report) => planTickets(session.api, selection, target, report));
  };
  return { session, target, makePlan };
}

export function previewJson({ input, value, error }: Planned): object {
  const { title, display_number } = input.record ?? {};
  return { ...value, vulnerability_id: input.id, display_number, title, unattributed: input.isStray, error };
}
