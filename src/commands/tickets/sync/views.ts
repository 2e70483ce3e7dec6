import { nameOf } from "../../../domain/findings/reference.ts";
import type { ListView } from "../../../terminal/view.ts";
import { plural, tally } from "../../../terminal/words.ts";
import type { SyncItem } from "./plan.ts";

const actionOf = ({ outcome, error, reason }: SyncItem): string =>
  outcome ?? (error ? "failed" : reason ? "skip" : "update");

/** The status that the ticket's finding has, or in a plan will have. */
const statusOf = ({ finding, source, outcome }: SyncItem): unknown =>
  (outcome ? finding : (source ?? finding)).status;

export function syncTable(rows: SyncItem[], provider: string, isPlan: boolean): ListView<SyncItem> {
  const actions = rows
    .map(actionOf)
    .map((action) => (isPlan && action !== "failed" ? `to ${action}` : action));
  return {
    title: `Tickets ${isPlan ? "to sync" : "synced"} in ${provider}`,
    summary: rows.length > 0 ? [`${plural(rows.length, "ticket")}: ${tally(actions).join(", ")}`] : [],
    columns: [
      { header: "ID", value: ({ finding }) => finding.id, kind: "id", optional: true },
      { header: "#", value: ({ finding }) => finding.display_number, kind: "id" },
      { header: isPlan ? "Action" : "Outcome", value: actionOf, kind: "state" },
      { header: "Ticket", value: ({ ticket }) => ticket?.remote_ticket_id, kind: "id" },
      { header: "Status", value: statusOf, kind: "state" },
      { header: "Title", value: ({ finding }) => finding.title },
      { header: "Link", value: ({ ticket }) => ticket?.ticket_url, kind: "url", optional: true },
      {
        header: "Note",
        value: ({ error, reason, source }) => error?.message ?? reason ?? (source && `as ${nameOf(source)}`),
      },
    ],
  };
}

export function syncJson(row: SyncItem): object {
  const { finding, ticket, source, outcome, reason, error } = row;
  return {
    vulnerability_id: finding.id,
    display_number: finding.display_number,
    title: finding.title,
    action: outcome ? undefined : actionOf(row),
    outcome: outcome ?? (error ? "failed" : "skipped"),
    status: statusOf(row),
    status_from: source?.id,
    remote_ticket_id: ticket?.remote_ticket_id ?? null,
    ticket_url: ticket?.ticket_url ?? null,
    reason,
    error,
  };
}
