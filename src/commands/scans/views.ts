import type { Scan } from "../../api/scans.ts";
import type { Context } from "../../cli/context.ts";
import { rankOf } from "../../domain/findings/severity.ts";
import { repositoriesOf } from "../../domain/scans/targets.ts";
import type { Api } from "../../http/client.ts";
import { isRecord } from "../../input/json.ts";
import { type Detail, otherFields, textOf } from "../../terminal/view.ts";
import { span } from "../../terminal/words.ts";
import { assetNamesOf } from "./asset-names.ts";

/** "2 critical, 1 low" */
export function findingCounts({ findings }: Scan): string {
  if (!isRecord(findings)) return "";
  const order = (name: string): number => rankOf(name) >>> 0;
  const counts = Object.entries(findings).filter(([name, count]) => name !== "total" && count);
  return (
    counts
      .sort(([a], [b]) => order(a) - order(b))
      .map(([name, count]) => `${textOf(count)} ${name}`)
      .join(", ") || "none"
  );
}

/** Prints a scan, or `json` in its place. A person sees the names of its assets, as far as those can be read. */
export async function showScan(
  { out }: Context,
  api: Api,
  scan: Scan,
  { json = scan, withinMs = Infinity }: { json?: object; withinMs?: number } = {},
): Promise<void> {
  const isForPeople = out.isForPeople || !out.isFormatChosen;
  await out.record(json, scanDetail(scan, isForPeople ? await assetNamesOf(api, scan, withinMs) : new Map()));
}

function scanDetail(scan: Scan, names: Map<unknown, string>): Detail {
  const named = (ids: unknown): unknown => (Array.isArray(ids) ? ids.map((id) => names.get(id) ?? id) : ids);
  const known =
    "repositories id title status scan_type findings domain_ids repository_ids duration created_at completed_at internal_targets has_code_upload";
  return {
    title: textOf(scan.title) || scan.id,
    titleFields: [["Title", scan.title]],
    fields: [
      ["ID", scan.id, "id"],
      ["Status", scan.status, "state"],
      ["Findings", findingCounts(scan)],
      ["Type", scan.scan_type],
      ["Domains", named(scan.domain_ids)],
      ["Repositories", named(scan.repository_ids)],
      ["Created", scan.created_at, "time"],
      ["Ended", scan.completed_at, "time"],
      ["Took", typeof scan.duration === "number" ? span(scan.duration * 1000) : scan.duration],
      ...otherFields(withIdsOfFindings(scan), known),
    ],
    lateFields: [
      ["Branches", repositoriesOf(scan).flatMap(({ branch }) => branch || [])],
      ["Internal targets", scan.internal_targets],
      ["Source", scan.has_code_upload ? "uploaded" : undefined],
    ],
  };
}

/** A scan carries its findings in full, which `vulns list --scan` shows better. */
function withIdsOfFindings(scan: Scan): Scan {
  const { vulnerabilities: findings } = scan;
  if (!Array.isArray(findings)) return scan;
  return { ...scan, vulnerabilities: findings.map((finding) => (isRecord(finding) ? finding.id : finding)) };
}
