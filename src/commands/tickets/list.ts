import { PROVIDER_NAMES, type Provider } from "../../api/tickets.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { SELECTION_FLAGS } from "../../domain/findings/flags/selection.ts";
import { asSelected } from "../../domain/findings/selection.ts";
import { providerFlag } from "../../domain/tickets/flags.ts";
import { liveDuplicates } from "../../domain/tickets/live-ticket.ts";
import { type Planned, planTickets, ticketOf } from "../../domain/tickets/plan.ts";
import { repeatNote } from "../../domain/tickets/views/table.ts";
import { MODEL_OPERATIONS, matchFlag } from "../../domain/vulnerabilities/flags.ts";
import { countOf } from "../../domain/vulnerabilities/views.ts";
import { throwIfAnyFailed } from "../../http/batch.ts";
import type { Column } from "../../terminal/view.ts";
import { preparePlan } from "./planning.ts";

export default defineCommand({
  summary: "List the tickets that findings have",
  about:
    "Lists the live tickets of the selected vulnerabilities, and counts those that have none. The platform has no " +
    "list of tickets, so this takes a request for each of their findings. Without ids it takes what is open, " +
    "unless --status says otherwise.",
  scopes: ["integrations:read", "vulnerabilities:read", "scans:read", "dependencies:read"],
  spareScopes: ["vulnerabilities:read", "scans:read", "dependencies:read"],
  operations: ["tickets.preview", ...MODEL_OPERATIONS],
  input: {
    provider: {
      ...providerFlag(""),
      help: 'Only the tickets in this provider. The default is the stored "provider" setting, or else all',
    },
    ...flag.section("Repeats", {
      match: matchFlag,
      noIncludeRepeats: flag.toggle("List only each finding's own ticket", { conflicts: ["includeRepeats"] }),
      includeRepeats: flag.toggle(
        "Also list the ticket of the same flaw in another scan. This is the default",
      ),
    }),
    ...SELECTION_FLAGS,
    ids: { ...SELECTION_FLAGS.ids, required: undefined },
  },
  examples: ["pentestctl tickets list", "pentestctl tickets list --scan latest --provider jira"],

  async run(context, input) {
    const isRaw = input.noIncludeRepeats;
    const all = input.all || input.ids.length === 0;
    const flags = { ...input, all, noSkipRepeats: isRaw, noCarryTriage: isRaw, noCollection: true };
    const { session, targets, makePlan } = await preparePlan(context, flags, "lists");
    const [rows, summary]: [Row[], string[]] = [[], []];
    for (const target of targets) {
      const plan = await makePlan(target);
      const filed = plan.filter(isFiled);
      // A plan stops at a vulnerability's first ticket, and earlier pushes may have filed more.
      const others = filed.flatMap(({ input: { id, vulnerability, isMatch } }) =>
        vulnerability && isMatch && !isRaw ? liveDuplicates(vulnerability, id).filter(isMatch) : [],
      );
      const more = await context.progress.counting("Previewing", (report) =>
        planTickets(session.api, others.map(asSelected), target, report),
      );
      for (const planned of [...plan, ...more]) rows.push({ ...planned, provider: target.provider });
      const total = countOf({ skipRepeats: !isRaw && !!plan[0]?.input.vulnerability }, plan.length);
      summary.push(`With a ticket in ${PROVIDER_NAMES[target.provider]}: ${filed.length} of ${total}`);
    }
    const shown = rows.filter((row) => row.error || isFiled(row));
    const columns = targets.length > 1 ? [...COLUMNS, PROVIDER_COLUMN] : COLUMNS;
    await context.out.list(shown, { title: "Tickets", columns, summary }, toJson);
    throwIfAnyFailed(rows, "look-ups");
  },
});

type Row = Planned & { provider: Provider };

const isFiled = ({ value, repeat }: Planned): boolean =>
  value?.mode === "update" || repeat?.because === "filed";

function toJson(planned: Row): object {
  const { input, provider, repeat, error } = planned;
  const { display_number, title, severity, status } = input.record ?? {};
  const { remote_ticket_id = null, ticket_url = null } = ticketOf(planned) ?? {};
  const finding = { vulnerability_id: input.id, display_number, title, severity, status };
  const ticket = { provider, remote_ticket_id, ticket_url, repeats: repeat?.original.id };
  return { ...finding, ...ticket, error, dependencies_left_out: input.lacksDependencies };
}

const PROVIDER_COLUMN: Column<Row> = { header: "Provider", value: ({ provider }) => provider };

const COLUMNS: Column<Row>[] = [
  { header: "ID", value: ({ input }) => input.id, kind: "id", standIn: "#" },
  { header: "#", value: ({ input }) => input.record?.display_number, kind: "id" },
  { header: "Severity", value: ({ input }) => input.record?.severity, kind: "state" },
  { header: "Status", value: ({ input }) => input.record?.status, kind: "state", optional: true },
  { header: "Ticket", value: (planned) => ticketOf(planned)?.remote_ticket_id, kind: "id" },
  { header: "Title", value: ({ input }) => input.record?.title },
  { header: "Link", value: (planned) => ticketOf(planned)?.ticket_url, kind: "url", optional: true },
  { header: "Note", value: (planned) => planned.error?.message ?? repeatNote(planned) },
];
