import type { Ending, Finding, Scan, Target, Workspace } from "../model.ts";
import { deliver, newEnvelope } from "./deliveries.ts";
import { assetsOf } from "./records.ts";

/** Events know only the three published endings, so any other goes out as the nearest. */
const PUBLISHED: Record<Ending, string> = {
  completed: "completed",
  failed: "failed",
  error: "failed",
  expired: "failed",
  cancelled: "cancelled",
  canceled: "cancelled",
  stopped: "cancelled",
};

/** Delivers an event to each active webhook that wants it, and whose business unit, if any, it involves. */
function emit(workspace: Workspace, event: string, involved: (Target | null)[], data: object): void {
  const payload = { ...data, organization_id: workspace.id };
  for (const webhook of workspace.webhooks) {
    const { is_active, events, business_unit } = webhook;
    const inUnit = business_unit === null || involved.some((asset) => asset?.business_unit === business_unit);
    if (is_active && inUnit && (events.includes(event) || events.includes("*"))) {
      deliver(workspace, webhook, newEnvelope(workspace.platform, event, payload));
    }
  }
}

export function emitScanCreated(workspace: Workspace, scan: Scan): void {
  const { id: scan_id, status, title, created_at } = scan;
  emit(workspace, "scan.created", assetsOf(workspace, scan), { scan_id, status, title, created_at });
}

export function emitScanEnded(
  workspace: Workspace,
  scan: Scan,
  ending: Ending,
  previous_status: string,
): void {
  const { id: scan_id, title, schedule_id } = scan;
  const status = PUBLISHED[ending];
  const data = { scan_id, status, title, previous_status, schedule_id, updated_at: workspace.platform.iso() };
  emit(workspace, `scan.${status}`, assetsOf(workspace, scan), data);
}

export function emitFindingCreated(workspace: Workspace, finding: Finding): void {
  const { id: vulnerability_id, scan_id, title, severity, status, created_at, meta } = finding;
  emit(workspace, "vulnerability.created", [meta.asset], {
    vulnerability_id,
    scan_id,
    title,
    severity,
    status,
    created_at,
  });
}

export function emitFindingChanged(
  workspace: Workspace,
  finding: Finding,
  field: "status" | "severity",
  actor: string,
  more: object,
): void {
  emit(workspace, `vulnerability.${field}_changed`, [finding.meta.asset], {
    vulnerability_id: finding.id,
    scan_id: finding.scan_id,
    pr_review_id: finding.scan_id ? null : "review_sample",
    [field]: finding[field],
    ...more,
    [`${field}_changed_at`]: workspace.platform.iso(),
    [`${field}_changed_by`]: actor,
    updated_at: workspace.platform.iso(),
  });
}
