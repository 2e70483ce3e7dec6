import * as v from "valibot";
import { sees } from "../../access/access.ts";
import { needs } from "../../access/guards.ts";
import { allFindingsOf, reportedFindings, visibleFindings, visibleScans } from "../../access/viewpoint.ts";
import { type Call, type Routes, refuse } from "../../http/call.ts";
import { contains, isWithin } from "../../http/filters.ts";
import { pageOf } from "../../http/paging.ts";
import { bodyOf, filled } from "../../http/requests.ts";
import type { Scan } from "../../model.ts";
import { assetsOf } from "../../simulation/records.ts";
import { endScan } from "../../simulation/scanning.ts";
import { deleted, named } from "../../store.ts";
import { hasCodeUpload, scanDetail, scanRow } from "../../views/rows.ts";
import { sarifOf } from "../../views/sarif.ts";

export const scanOf = (call: Call): Scan => named(call, visibleScans(call), "Scan");

export function requireRunning(scan: Scan): void {
  if (scan.completed_at) refuse(409, `This scan has already ended as ${scan.status}`);
}

function hasType(scan: Scan, type: string | undefined): boolean {
  const hasSource = scan.repository_ids.length > 0 || hasCodeUpload(scan);
  return type !== (hasSource ? "blackbox" : "whitebox");
}

export const scanRoutes: Routes = (api, platform) => {
  api.get("/scans/:id", needs("scans:read"), (call) => call.json(scanDetail(call.var.token, scanOf(call))));

  api.patch("/scans/:id", needs("scans:write"), async (call) => {
    const scan = scanOf(call);
    const { title } = await bodyOf(call, v.object({ title: v.pipe(filled, v.maxLength(120)) }));
    if (platform.has("no-rename")) refuse(422, "A scan cannot be renamed");
    scan.title = title;
    return call.json(scanRow(call.var.token, scan));
  });

  api.get("/scans/:id/sarif", needs("scans:read"), (call) => {
    const scan = scanOf(call);
    if (platform.strikesOnce("sarif-pending", scan.id)) return call.json({ status: "generating" }, 202);
    const repository = call.req.query("repository");
    const findings = reportedFindings(call.var.token, scan);
    const sarif = sarifOf(findings.filter(({ target }) => !repository || target === repository));
    return call.json(sarif, 200, { "Content-Type": "application/sarif+json" });
  });

  api.get("/scans/:id/retests", needs("scans:read"), (call) => {
    const findings = visibleFindings(call.var.token, scanOf(call));
    const runs = findings.flatMap(({ id, title, severity, status, meta: { retest } }) => {
      const about = { vulnerability_id: id, title, severity, issue_status: status };
      return retest
        ? { ...about, retest_scan_id: retest.id, retest_status: retest.status, created_at: retest.created_at }
        : [];
    });
    const count = (...statuses: string[]): number =>
      runs.filter(({ retest_status }) => statuses.includes(retest_status)).length;
    return call.json({
      runs,
      total: runs.length,
      completed: count("completed"),
      running: count("pending", "running"),
    });
  });

  api.post("/scans/:id/cancel", needs("scans:write"), (call) => {
    const scan = scanOf(call);
    requireRunning(scan);
    endScan(call.var.workspace, scan, "cancelled");
    return call.json(scanRow(call.var.token, scan));
  });

  api.delete("/scans/:id", needs("scans:write"), (call) => {
    const { token, workspace } = call.var;
    const scan = scanOf(call);
    if (!assetsOf(workspace, scan).every((asset) => sees(token, asset.business_unit))) {
      refuse(403, "This scan also covers assets that the token may not see");
    }
    if (!scan.completed_at) endScan(workspace, scan, "cancelled");
    for (const { id } of allFindingsOf(token, scan)) workspace.findings.delete(id);
    return deleted(workspace.scans, scan);
  });

  api.get("/scans", needs("scans:read"), (call) => {
    const query = call.req.query();
    const matches = visibleScans(call).filter(
      (scan) =>
        (scan.meta.kind !== "retest" || query.include_retests === "true") &&
        (!query.status || scan.status === query.status) &&
        (!query.domain_id || scan.domain_ids.includes(query.domain_id)) &&
        (!query.repository_id || scan.repository_ids.includes(query.repository_id)) &&
        hasType(scan, query.scan_type) &&
        contains(scan.title, query.search) &&
        isWithin(scan.created_at, query.date_from, query.date_to),
    );
    if (query.sort_order !== "asc") matches.reverse();
    return call.json(pageOf(call, matches, (scan) => scanRow(call.var.token, scan)));
  });
};
