import { needs, sees } from "../access.ts";
import { type App, type Call, contains, isWithin, paged } from "../http.ts";
import type { Finding, Scan } from "../model.ts";
import { assetsOf } from "../records.ts";

function visibleScans({ var: { token, workspace } }: Call): Scan[] {
  return workspace.scans.filter((scan) =>
    sees(token, ...assetsOf(workspace, scan).map((asset) => asset.business_unit)),
  );
}

function findingsOf({ var: { token, workspace } }: Call, scan: Scan): Finding[] {
  return [...workspace.findings.values()].filter(
    ({ scan_id, finding_type, meta }) =>
      scan_id === scan.id && finding_type !== "dependency" && sees(token, meta.asset.business_unit),
  );
}

function withCounts(call: Call, scan: Scan): object {
  const counts = { total: 0, critical: 0, high: 0, medium: 0, low: 0 };
  for (const { severity } of findingsOf(call, scan)) {
    counts.total++;
    counts[severity]++;
  }
  return { ...scan, findings: counts };
}

export function scanRoutes(api: App): void {
  api.get("/scans", needs("scans:read"), (call) => {
    const query = call.req.query();
    const matches = visibleScans(call).filter(
      (scan) =>
        (!query.status || scan.status === query.status) &&
        (!query.domain_id || scan.domain_ids.includes(query.domain_id)) &&
        (!query.repository_id || scan.repository_ids.includes(query.repository_id)) &&
        contains(scan.title, query.search) &&
        isWithin(scan.created_at, query.date_from, query.date_to),
    );
    return paged(call, query.sort_order === "asc" ? matches : matches.reverse(), (scan) =>
      withCounts(call, scan),
    );
  });
}
