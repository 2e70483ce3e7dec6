import type { Finding, Severity, Workspace } from "../model.ts";
import { DAY_MS } from "../platform.ts";
import { emitFindingChanged } from "./events.ts";

const USUAL_SNOOZE_MS = 30 * DAY_MS;

/** The actor of what no user did. */
export const THE_PLATFORM = "system";

export interface Changes {
  status?: string;
  snoozed_until?: string;
  note?: string;
  severity?: Severity;
  severity_reason?: string;
}

/** The one way that a finding changes: with its history and its events. */
export function changeFinding(
  workspace: Workspace,
  finding: Finding,
  { status, snoozed_until, note, severity, severity_reason }: Changes,
  actor: string,
  at = workspace.platform.iso(),
): void {
  const { platform } = workspace;
  const before = { ...finding };
  const { detail, history } = finding.meta;
  if (note) detail.note = note;
  if (status && status !== finding.status) {
    const usualEnd = platform.has("endless-snooze") ? null : platform.iso(USUAL_SNOOZE_MS);
    finding.status = status;
    finding.status_changed_at = at;
    finding.snoozed_until = status === "snoozed" ? usualEnd : null;
    emitFindingChanged(workspace, finding, "status", actor, { previous_status: before.status });
  }
  if (snoozed_until && finding.status === "snoozed" && !platform.has("endless-snooze")) {
    finding.snoozed_until = snoozed_until;
    if (!platform.has("ended-snooze")) wakeAtItsEnd(workspace, finding, snoozed_until);
  }
  if (severity && severity !== finding.severity) {
    finding.original_severity ??= finding.severity;
    finding.severity = severity;
    detail.severity_override_reason = severity_reason;
    emitFindingChanged(workspace, finding, "severity", actor, {
      previous_severity: before.severity,
      original_severity: finding.original_severity,
      severity_override_reason: severity_reason,
    });
  }

  const changeOf = <K extends "status" | "severity" | "snoozed_until">(field: K) =>
    before[field] === finding[field] ? undefined : { from: before[field], to: finding[field] };
  const [ofStatus, ofSeverity, ofSnooze] = [
    changeOf("status"),
    changeOf("severity"),
    changeOf("snoozed_until"),
  ];
  if (!ofStatus && !ofSeverity && !ofSnooze && !note) return;
  history.push({
    id: platform.id("change"),
    vulnerability_id: finding.id,
    previous_status: ofStatus?.from ?? null,
    new_status: ofStatus?.to ?? null,
    previous_severity: ofSeverity?.from ?? null,
    new_severity: ofSeverity?.to ?? null,
    previous_snoozed_until: ofSnooze?.from ?? null,
    new_snoozed_until: ofSnooze?.to ?? null,
    changed_by: actor,
    note: note ?? null,
    reason: severity_reason ?? null,
    created_at: at,
  });
}

function wakeAtItsEnd(workspace: Workspace, finding: Finding, end: string): void {
  workspace.platform.at(Date.parse(end), () => {
    if (finding.snoozed_until !== end) return;
    changeFinding(workspace, finding, { status: "open", note: "The snooze ended" }, THE_PLATFORM, end);
  });
}
