import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { SELECTION_FLAGS } from "../../domain/findings/flags/selection.ts";
import { asSelected } from "../../domain/findings/selection.ts";
import { MODEL_OPERATIONS, matchFlag } from "../../domain/vulnerabilities/flags.ts";
import { countOf } from "../../domain/vulnerabilities/views.ts";
import { throwIfAnyFailed } from "../../http/batch.ts";
import type { ListView } from "../../terminal/view.ts";
import { liveDuplicates } from "./plan/live-ticket.ts";
import { type Planned, planTickets, preparePlan, ticketOf } from "./plan/plan.ts";
import { repeatNote } from "./plan/table.ts";
import { PROVIDER_NAMES, providerFlag } from "./plan/target.ts";

export default defineCommand({
  summary: "List the tickets that findings have",
  about:
    "Lists the live tickets of the selected vulnerabilities, and counts those that have none. The platform has no " +
    "list of tickets, so this takes a request for each of their findings. Filters and --all choose what is open " +
    "unless --status says otherwise.",
  scopes: ["integrations:read", "vulnerabilities:read", "scans:read"],
  spareScopes: ["vulnerabilities:read", "scans:read"],
  operations: ["tickets.preview", ...MODEL_OPERATIONS],
  input: {
    provider: providerFlag("Where the tickets are"),
    ...flag.section("Repeats", {
      match: matchFlag,
      noIncludeRepeats: flag.toggle("List only each finding's own ticket", { conflicts: ["includeRepeats"] }),
      includeRepeats: flag.toggle(
        "Also list the ticket of the same flaw in another scan. This is the default",
      ),
    }),
    ...SELECTION_FLAGS,
  },
  examples: [
    "pentestctl tickets list --all --provider jira",
    "pentestctl tickets list --scan latest --provider jira",
  ],

  async run(context, input) {
    const isRaw = input.noIncludeRepeats;
    const flags = { ...input, noSkipRepeats: isRaw, noCarryTriage: isRaw, noCollection: true };
    const { session, destination, makePlan } = await preparePlan(context, flags, "lists");
    const { target } = destination;
    const plan = await makePlan();
    const filed = plan.filter(isFiled);
    // A plan stops at a vulnerability's first ticket, and earlier pushes may have filed more.
    const others = filed.flatMap(({ input: { id, vulnerability, isMatch } }) =>
      vulnerability && isMatch && !isRaw ? liveDuplicates(vulnerability, id).filter(isMatch) : [],
    );
    const more = await context.progress.counting("Previewing", (report) =>
      planTickets(session.api, others.map(asSelected), target, report),
    );
    const rows = [...plan, ...more].filter((planned) => planned.error || isFiled(planned));
    const total = countOf({ skipRepeats: !isRaw && !!plan[0]?.input.vulnerability }, plan.length);
    const summary = [`With a ticket in ${PROVIDER_NAMES[target.provider]}: ${filed.length} of ${total}`];
    await context.out.list(rows, { ...view, summary }, toJson);
    throwIfAnyFailed([...plan, ...more], "look-ups");
  },
});

const isFiled = ({ value, repeat }: Planned): boolean =>
  value?.mode === "update" || repeat?.because === "filed";

function toJson(planned: Planned): object {
  const { input, repeat, error } = planned;
  const { display_number, title, severity, status } = input.record ?? {};
  const { remote_ticket_id = null, ticket_url = null } = ticketOf(planned) ?? {};
  const finding = { vulnerability_id: input.id, display_number, title, severity, status };
  const ticket = { remote_ticket_id, ticket_url, repeats: repeat?.original.id };
  return { ...finding, ...ticket, error, dependencies_left_out: input.lacksDependencies };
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
