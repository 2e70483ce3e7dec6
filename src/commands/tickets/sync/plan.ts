import { type Finding, isClosedStatus } from "../../../api/findings.ts";
import { previewTicket, pushTicket, type TicketPreview, type TicketTarget } from "../../../api/tickets.ts";
import { changer } from "../../../domain/findings/changer.ts";
import { nameOf } from "../../../domain/findings/reference.ts";
import { hasTicket } from "../../../domain/tickets/live-ticket.ts";
import type { Outcome } from "../../../domain/tickets/pusher.ts";
import type { Occurrence } from "../../../domain/vulnerabilities/occurrence.ts";
import type { Vulnerability } from "../../../domain/vulnerabilities/vulnerability.ts";
import type { CliError } from "../../../errors.ts";
import { type BatchOptions, runBatch } from "../../../http/batch.ts";
import type { Api } from "../../../http/client.ts";
import { timeOf } from "../../../input/time.ts";
import { textOf } from "../../../terminal/view.ts";

/** A ticket of a resolved vulnerability, by the finding that has it. */
export interface SyncItem {
  finding: Finding;
  ticket?: TicketPreview["existing_ticket"];
  /** The finding whose status this one should get. Unset if it has that status already. */
  source?: Finding;
  /** Why it is left alone. */
  reason?: string;
  /** Why it is not known whether the finding has a ticket. */
  error?: CliError;
  /** Unset in a plan. */
  outcome?: Outcome;
}

/** The platform has no list of tickets, so each finding is previewed. */
export async function planSync(
  api: Api,
  resolved: Vulnerability[],
  target: TicketTarget,
  onProgress: BatchOptions["onProgress"],
): Promise<SyncItem[]> {
  const all = resolved.flatMap((vulnerability) =>
    vulnerability.occurrences.map((one) => ({ vulnerability, one })),
  );
  const previews = await runBatch(all, { ...api.options, onProgress }, ({ one }) =>
    previewTicket(api, one.finding.id, target),
  );
  return previews
    .filter(({ value, error }) => error || hasTicket(value))
    .map(({ input: { vulnerability, one }, value, error }) => ({
      finding: one.finding,
      ticket: value?.existing_ticket,
      error,
      ...(!error && changeFor(vulnerability, one)),
    }));
}

function changeFor({ occurrences }: Vulnerability, one: Occurrence): Pick<SyncItem, "source" | "reason"> {
  const source = one.decision?.on;
  if (!source || hasDecisionOf(one.finding, source.finding)) return {};
  // If the flaw came back after its fix, a fix with today's date would hide that, and a snooze would undo the fix.
  const isReturn = ({ branch, series, fix, decision }: Occurrence): boolean =>
    branch === one.branch && !fix && (series === one.series || decision?.on.status === "snoozed");
  const isBack =
    one.fix && (source.status === "fixed" || source.status === "snoozed") && occurrences.some(isReturn);
  return isBack ? { reason: "it has come back since its fix" } : { source: source.finding };
}

/** Whether a finding needs no new status. A dismissal is replaced only by a later fix. */
function hasDecisionOf(own: Finding, source: Finding): boolean {
  if (own.status !== source.status) return isClosedStatus(own.status) && source.status !== "fixed";
  return own.status !== "snoozed" || timeOf(own.snoozed_until) === timeOf(source.snoozed_until);
}

/** Sets the finding's status and pushes it to the ticket. If the ticket is gone, it resolves with a reason instead. */
export async function syncTicket(
  api: Api,
  planned: SyncItem,
  target: TicketTarget,
): Promise<string | undefined> {
  const { finding, source } = planned;
  if (source) {
    const status = textOf(source.status);
    const until = status === "snoozed" ? timeOf(source.snoozed_until) : undefined;
    const note = `The same flaw as ${nameOf(source)}, which is ${status}`;
    await changer(api, { status, note }, until)(finding.id);
    planned.finding = { ...finding, status };
  }
  // A push creates a ticket where there is none, so this is asked at the last moment.
  if ((await previewTicket(api, finding.id, target)).mode !== "update") return "it has no ticket to update";
  await pushTicket(api, finding.id, target);
  return undefined;
}
