import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { SELECTION_FLAGS } from "../../domain/findings/flags/selection.ts";
import { matchFlag } from "../../domain/vulnerabilities/views.ts";
import { throwIfAnyFailed } from "../../http/batch.ts";
import type { ListView } from "../../terminal/view.ts";
import { plural } from "../../terminal/words.ts";
import { LOOKS_FOR_TWINS, repeatNote } from "./plan/notes.ts";
import { type Planned, ticketOf } from "./plan/plan.ts";
import { preparePlan } from "./plan/planning.ts";
import { PROVIDER_NAMES, providerFlag } from "./plan/target.ts";

export default defineCommand({
  summary: "List the tickets that findings have",
  about:
    "Lists the selected findings that have a ticket, and counts the others. The platform has no list of tickets, " +
    "so this takes a request for each finding. Filters and --all choose open and in-progress findings unless " +
    "--status says otherwise.",
  effect: "read",
  scopes: ["integrations:read"],
  operations: ["GET /vulnerabilities/{vulnerabilityId}/preview", "GET /vulnerabilities/{vulnerabilityId}"],
  input: {
    provider: providerFlag("Where the tickets are"),
    includeRepeats: flag.toggle(
      "Also list a finding if its repeat in another scan has a ticket",
      LOOKS_FOR_TWINS,
    ),
    match: matchFlag({ needs: ["includeRepeats"] }),
    ...SELECTION_FLAGS,
  },
  examples: [
    "pentestctl tickets list --all --provider jira",
    "pentestctl tickets list --scan latest --provider jira --include-repeats --match loose",
  ],

  async run(context, input) {
    const rules = {
      skipRepeats: input.includeRepeats,
      carryTriage: false,
      collection: undefined,
      noCollection: true,
    };
    const { destination, makePlan } = await preparePlan(context, { ...input, ...rules });
    const plan = await makePlan();
    const rows = plan.filter((planned) => planned.error || isFiled(planned));
    const filed = plan.filter(isFiled).length;
    const summary = [
      `With a ticket in ${PROVIDER_NAMES[destination.target.provider]}: ${filed} of ${plural(plan.length, "finding")}`,
    ];
    if (input.scan && !input.includeRepeats && filed < plan.length) {
      summary.push("--include-repeats adds those whose twin in another scan has one.");
    }
    await context.out.list(rows, { ...view, summary }, toJson);
    throwIfAnyFailed(plan, "look-ups");
  },
});

const isFiled = ({ value, repeat }: Planned): boolean =>
  value?.mode === "update" || repeat?.because === "filed";

function toJson(planned: Planned): object {
  const { input, repeat, error } = planned;
  const { display_number, title, severity, status } = input.record ?? {};
  const { remote_ticket_id = null, ticket_url = null } = ticketOf(planned) ?? {};
  const finding = { vulnerability_id: input.id, display_number, title, severity, status };
  return { ...finding, remote_ticket_id, ticket_url, repeats: repeat?.twin.id, error };
}

const view: ListView<Planned> = {
  title: "Tickets",
  columns: [
    { header: "ID", value: ({ input }) => input.id, kind: "id", standIn: "#" },
    { header: "#", value: ({ input }) => input.record?.display_number, kind: "id" },
    { header: "Severity", value: ({ input }) => input.record?.severity, kind: "state" },
    { header: "Status", value: ({ input }) => input.record?.status, kind: "state", optional: true },
    { header: "Ticket", value: (planned) => ticketOf(planned)?.remote_ticket_id, kind: "id" },
    { header: "Title", value: ({ input }) => input.record?.title },
    { header: "Link", value: (planned) => ticketOf(planned)?.ticket_url, kind: "url", optional: true },
    { header: "Note", value: (planned) => planned.error?.message ?? repeatNote(planned) },
  ],
};
