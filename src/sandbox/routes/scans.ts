import * as v from "valibot";
import { needs, sees } from "../access.ts";
import { type App, bodyOf, type Call, contains, found, isWithin, paged, refuse } from "../http.ts";
import type { Finding, Scan } from "../model.ts";
import { DAY_MS, type Platform } from "../platform.ts";
import { addScan, assetsOf } from "../records.ts";
import { sarifOf } from "../sarif.ts";
import { endScan, runScan } from "../scanning.ts";
import { visibleAssets } from "./assets.ts";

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

const ids = v.optional(v.array(v.string()), []);
const Start = v.object({
  domain_ids: ids,
  repository_ids: ids,
  repository_branches: v.optional(v.record(v.string(), v.string())),
  engagement_type: v.optional(
    v.picklist(["live_test", "code_review", "internal_infra", "compliance_pentest"]),
  ),
  scan_tier: v.optional(v.picklist(["lite", "standard", "ultra"])),
  focus: v.optional(v.string()),
});

const scanOf = (call: Call): Scan =>
  found(
    visibleScans(call).find(({ id }) => id === call.req.param("id")),
    "Scan",
  );

export function scanRoutes(api: App, platform: Platform): void {
  const byKey = new Map<string, { request: string; scan: Scan }>();
  const answer = ({ id, title, status }: Scan): object => ({ scan_id: id, title, status });

  api.post("/scans", needs("scans:write"), async (call) => {
    const { workspace } = call.var;
    const body = await bodyOf(call, Start);
    const request = JSON.stringify(body);
    const key = `${workspace.id} ${call.req.header("idempotency-key") ?? platform.secret("none")}`;
    const earlier = byKey.get(key);
    if (earlier && platform.now() - Date.parse(earlier.scan.created_at) < DAY_MS) {
      if (earlier.request === request) return call.json(answer(earlier.scan));
      refuse(409, "This idempotency key was used for another request", { code: "idempotency_key_conflict" });
    }

    const pick = (kind: "domains" | "repositories", wanted: string[]) =>
      wanted.map((id) =>
        found(
          visibleAssets(call, kind).find((asset) => asset.id === id),
          `Asset ${id}`,
        ),
      );
    const assets = [...pick("domains", body.domain_ids), ...pick("repositories", body.repository_ids)];
    if (assets.length === 0) refuse(422, "Name at least one domain or repository");
    if (workspace.credits < 1) {
      const more = {
        code: "scan_credit_limit_reached",
        hint: "Add credits.",
        topup_url: `${platform.url}/settings/billing`,
      };
      refuse(402, "This workspace has no scan credits left", more);
    }
    workspace.credits--;
    const scan = addScan(
      platform,
      workspace,
      assets,
      body.engagement_type && { scan_type: body.engagement_type },
    );
    byKey.set(key, { request, scan });
    runScan(platform, workspace, scan, body.focus);
    return call.json(answer(scan), 201);
  });

  api.get("/scans/:id", needs("scans:read"), (call) => call.json(withCounts(call, scanOf(call))));

  api.get("/scans/:id/sarif", needs("scans:read"), (call) =>
    call.json(sarifOf(findingsOf(call, scanOf(call))), 200, { "Content-Type": "application/sarif+json" }),
  );

  api.post("/scans/:id/cancel", needs("scans:write"), (call) => {
    const scan = scanOf(call);
    if (scan.completed_at) refuse(409, `This scan has already ended as ${scan.status}`);
    endScan(platform, call.var.workspace, scan, "cancelled");
    return call.json(withCounts(call, scan));
  });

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
