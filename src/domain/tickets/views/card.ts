import { PROVIDER_NAMES, type TicketPreview } from "../../../api/tickets.ts";
import { type Detail, type Field, nameAndId, otherFields, textOf } from "../../../terminal/view.ts";
import type { Destination } from "../flags.ts";
import { type Planned, ticketOf } from "../plan.ts";
import { repeatNote, unusualStatus } from "./table.ts";

const VIA = new Map([
  ["repository", "the route for its repository"],
  ["source", "the route for its source"],
  ["default", "no route matches, so the account's default"],
]);

const GROUP_STATUS = new Map([
  ["existing", "exists"],
  ["pending", "would be created"],
]);

export function previewCard(planned: Planned, { target: { provider }, stored }: Destination): Detail {
  const { input, value, error, repeat } = planned;
  if (!value) {
    return { title: `No preview for ${input.id}`, tone: "bad", fields: [["Error", error?.message]] };
  }
  if (repeat) {
    const fields: Field[] = [
      ["Number", input.record?.display_number],
      ["Title", input.record?.title],
      ["Why", repeatNote(planned)],
      ["Ticket", ticketOf(planned)?.ticket_url ?? ticketOf(planned)?.remote_ticket_id, "url"],
    ];
    return { title: `Would skip ${input.id}`, tone: "muted", fields };
  }
  const { mode, existing_ticket: existing, destination, assignee, pentest_group: group, ticket } = value;
  const name = PROVIDER_NAMES[provider];
  const titles = new Map([
    ["create", `Would create a ${name} ticket`],
    ["update", `Would update the ${name} ticket ${textOf(existing?.remote_ticket_id)}`.trim()],
  ]);
  return {
    title: `${titles.get(mode) ?? `Mode ${mode} in ${name}`} for ${input.id}`,
    tone: mode === "create" ? "good" : "accent",
    fields: [
      ["Ticket", existing?.ticket_url, "url"],
      ["Asset", input.isUnattributed ? "none, as far as its record tells" : undefined],
      ["Note", repeatNote(planned)],
      ["Changes", mode === "update" ? "only the description and the status" : undefined],
      ["Number", input.record?.display_number],
      ["Status", unusualStatus(planned), "state"],
      ["Title", ticket.title ?? input.record?.title],
      ["Goes to", nameAndId(destination?.collection_name, destination?.collection_id)],
      ["Via", routeOf(value, stored?.from)],
      ["Type", value.ticket_type],
      ["Assignee", nameAndId(assignee?.name, assignee?.id) || (mode === "create" ? "nobody" : undefined)],
      ["Labels", ticket.labels],
      ["Priority", ticket.priority],
      ["Jira priority", ticket.jira_priority],
      ["Due", ticket.due_date],
      ["Pentest group", group && groupOf(group)],
      ["Group link", group?.remote_url, "url"],
      ...otherFields(value, "mode existing_ticket destination ticket_type assignee pentest_group ticket"),
      ...otherFields(ticket, "title description labels priority due_date jira_priority"),
    ],
    sections: [["Description", ticket.description]],
  };
}

function routeOf({ destination }: TicketPreview, namedBy = "--collection"): string {
  const via = textOf(destination?.via);
  const meaning = via === "explicit" ? `named by ${namedBy}` : VIA.get(via);
  const label = textOf(destination?.route_label);
  return [meaning ? `${via}: ${meaning}` : via, label && `"${label}"`].filter(Boolean).join(", ");
}

function groupOf({ remote_name, remote_id, status }: NonNullable<TicketPreview["pentest_group"]>): string {
  return [nameAndId(remote_name, remote_id), GROUP_STATUS.get(textOf(status)) ?? textOf(status)]
    .filter(Boolean)
    .join(": ");
}
