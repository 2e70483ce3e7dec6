import { type Finding, getFinding } from "../../api/findings.ts";
import { previewTicket, type TicketPreview, type TicketTarget } from "../../api/tickets.ts";
import { type BatchItem, type BatchOptions, runBatch } from "../../http/batch.ts";
import type { Api } from "../../http/client.ts";
import { forEachFinding, type Selected } from "../findings/selection.ts";
import type { Likeness } from "../vulnerabilities/likeness.ts";
import type { Repeat } from "./live-ticket.ts";

/** One finding with the preview of its ticket, or with the error that prevented one. */
export interface Planned extends BatchItem<Selected, TicketPreview> {
  /** The other findings of its vulnerability. If one of them has a ticket, this finding needs none. */
  duplicates?: Finding[];
  /** For a new ticket: why an earlier decision does not cover it. */
  likeness?: Likeness;
  repeat?: Repeat;
}

export async function planTickets(
  api: Api,
  selection: readonly Selected[],
  target: TicketTarget,
  onProgress?: BatchOptions["onProgress"],
): Promise<Planned[]> {
  const plan = await forEachFinding(api, selection, onProgress, (id) => previewTicket(api, id, target));
  // The preview of an update has no title, so the finding's record is read. The plan can do without it.
  const untitled = plan.filter(({ input, value }) => value?.mode === "update" && !input.record);
  await runBatch(untitled, { concurrency: api.options.concurrency }, async ({ input }) => {
    input.record = await getFinding(api.quietly.with({ tries: 1 }), input.id);
  });
  return plan;
}

/** The ticket that a finding has, or that of the original which it repeats. */
export function ticketOf({ value, repeat }: Planned): TicketPreview["existing_ticket"] {
  return (repeat?.preview ?? value)?.existing_ticket;
}

export function makesGroup(preview: TicketPreview | undefined): boolean {
  return preview?.mode === "create" && preview.pentest_group?.status === "pending";
}

/**
 * Findings that may share a pentest group have the same key. A pending group has no id yet, so without a scan id its
 * name is used, which two pentests can share.
 */
export function groupKey({ input, value }: Planned): string {
  return String(input.finding?.scan_id ?? value?.pentest_group?.remote_name ?? "");
}
