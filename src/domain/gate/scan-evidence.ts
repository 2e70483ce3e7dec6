import { type AssetType, listAssets } from "../../api/assets.ts";
import { allFindings, type Finding, type Severity } from "../../api/findings.ts";
import { assetIdsOf, type Scan } from "../../api/scans.ts";
import { unlessStopped } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { readWhole } from "../../http/paging.ts";
import { distinct } from "../../input/grouping.ts";
import { isRecord } from "../../input/json.ts";
import { countsOf, unaccountedFor } from "../scans/counts.ts";

/** All that the platform shows of one scan's findings. */
export interface Evidence {
  scan: Scan;
  listed: Finding[];
  /** Unset unless they were asked for. */
  dependencies?: Finding[];
  /** The findings in the scan's own record. Each is completed by its row in a list, if it has one. */
  embedded: Finding[];
}

/** No filter for status or severity: the server's could hide a value that we have never seen. */
function readList(api: Api, { id }: Scan, finding_type?: string): Promise<Finding[]> {
  return allFindings(api, { query: { scan_id: id, finding_type } });
}

/** Any failure to read a whole list is thrown. */
export async function gatherEvidence(api: Api, scan: Scan, includeDependencies: boolean): Promise<Evidence> {
  const listed = await readList(api, scan);
  const dependencies = includeDependencies ? await readList(api, scan, "dependency") : undefined;
  const rows = new Map(rowsOf({ listed, dependencies }).map((row) => [row.id, row]));
  const entries: unknown[] = [scan.vulnerabilities, scan.findings].filter(Array.isArray).flat();
  const embedded = entries.map((entry, index): Finding => {
    const fields = isRecord(entry) ? entry : { id: entry };
    const id = String(fields.id ?? fields.vulnerability_id ?? `${scan.id}#${index + 1}`);
    return { ...rows.get(id), ...fields, id };
  });
  return { scan, listed, dependencies, embedded };
}

/** The rows of both lists. */
export function rowsOf({ listed, dependencies = [] }: Omit<Evidence, "scan" | "embedded">): Finding[] {
  return [...listed, ...dependencies];
}

/**
 * The one test of whether a gate has seen all the evidence: how many findings the scan counts that no list
 * has, and that may be at or above the threshold. Embedded ones do not make up for that: they may be outdated.
 */
export function unseenIn({ scan, listed, dependencies }: Evidence, threshold: Severity): number {
  const counts = countsOf(scan);
  const all = distinct(rowsOf({ listed, dependencies }));
  // With dependency findings included, nothing at all may be missing.
  if (dependencies && counts.total > all.length) return counts.total - all.length;
  // Only a supply-chain scan counts its dependency findings, and it shows itself by counting exactly those.
  if (mayBeSupplyChain(scan) && counts.total === all.length && unaccountedFor(counts, all, "low") === 0)
    return 0;
  return unaccountedFor(counts, listed, threshold);
}

/** Whether the scan seems to be a supply-chain scan, whose counts a gate without dependency findings misses. */
export async function countsDependencies(api: Api, evidence: Evidence): Promise<boolean> {
  const { scan, listed, dependencies: included } = evidence;
  if (included || listed.length > 0) return false;
  const counted: Record<string, number> = countsOf(scan).bySeverity;
  const dependencies = await readList(api.quietly, scan, "dependency").catch(unlessStopped);
  return !!dependencies?.some(({ severity }) => counted[String(severity)]);
}

/** No field is known to mark one. But it is about repositories, so a live test is none. */
function mayBeSupplyChain(scan: Scan): boolean {
  const kind = `${scan.scan_type} ${scan.engagement_type}`;
  return /supply/i.test(kind) || (!/live_test/.test(kind) && assetIdsOf(scan, "domain").length === 0);
}

/** How much of a scan a credential sees. */
export type Reach = "whole" | "part" | "unknown";

/**
 * A token that is limited to a business unit shows itself by seeing only some of the scan's assets. Seeing
 * none tells nothing: such a token would not see the scan either, so the assets were more likely deleted.
 */
export async function reachOf(api: Api, scan: Scan): Promise<Reach> {
  const seen = async (type: AssetType): Promise<boolean[]> => {
    const ids = assetIdsOf(scan, type).filter((id) => id && typeof id === "string");
    const assets = ids.length > 0 ? await readWhole(() => listAssets(api.quietly, type)) : [];
    return ids.map((id) => assets.some((asset) => asset.id === id));
  };
  const answers = await Promise.all([seen("domain"), seen("repository")]).catch(unlessStopped);
  if (!answers?.flat().includes(true)) return "unknown";
  return answers.flat().includes(false) ? "part" : "whole";
}
