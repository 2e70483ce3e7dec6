import * as v from "valibot";
import { optionalText } from "../http/requests.ts";
import { type Finding, SEVERITIES, type Workspace } from "../model.ts";
import { emitFindingChanged } from "./events.ts";

const USUAL_SNOOZE_DAYS = 30;

/** The actor of changes that the platform makes by itself. */
export const THE_PLATFORM = "system";

export const Status = v.picklist(["open", "in_progress", "snoozed", "fixed", "ignored", "not_affected"]);

export const Changes = v.object({
  status: v.optional(Status),
  snoozed_until: v.optional(v.pipe(v.string(), v.isoTimestamp())),
  note: optionalText,
  severity: v.optional(v.picklist(SEVERITIES)),
  severity_reason: optionalText,
});

/** The one way that a finding changes: with its history and its events. */
export function changeFinding(
  workspace: Workspace,
  finding: Finding,
  { status, snoozed_until, note, severity, severity_reason }: v.InferOutput<typeof Changes>,
  actor: string,
  at = workspace.platform.iso(),
): void {
  const { platform } = workspace;
  const before = { ...finding };
  const { detail, history } = finding.meta;
  if (note) detail.note = note;
  if (status && status !== finding.status) {
    const usualEnd = platform.has("endless-snooze") ? null : platform.inDays(USUAL_SNOOZE_DAYS);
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

  const fields = ["status", "severity", "snoozed_until"] as const;
  const changed = fields.filter((field) => before[field] !== finding[field]);
  if (changed.length === 0 && !note) return;
  const values = fields.flatMap((field) => [
    [`previous_${field}`, changed.includes(field) ? before[field] : null],
    [`new_${field}`, changed.includes(field) ? finding[field] : null],
  ]);
  history.push({
    id: platform.id("change"),
    vulnerability_id: finding.id,
    ...Object.fromEntries(values),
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
