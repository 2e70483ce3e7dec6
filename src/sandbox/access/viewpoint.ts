import type { Call } from "../http/call.ts";
import type { AnyAsset, Finding, Scan, Token, Workspace } from "../model.ts";
import { assetsOf, isDependency } from "../simulation/records.ts";
import { withId } from "../store.ts";
import { holds, sees, seesFinding } from "./access.ts";

// What the caller sees of a workspace's assets, scans and findings. Each list is oldest first.

export type AssetKind = "domains" | "repositories";

export function visibleAssets<K extends AssetKind>(
  { var: { token, workspace } }: Call,
  kind: K,
): Workspace[K][number][] {
  const assets: Workspace[K][number][] = workspace[kind];
  return assets.filter((asset) => sees(token, asset.business_unit));
}

/** Refuses an id that names no visible asset of this kind. */
export const assetsWithIds = (call: Call, kind: AssetKind, ids: string[]): AnyAsset[] =>
  ids.map((id) => withId(visibleAssets(call, kind), id, `Asset ${id}`));

/** A record belongs to the business units of the assets that it names. */
export function seesAssetsOf(
  { var: { token, workspace } }: Call,
  record: Pick<Scan, "domain_ids" | "repository_ids">,
): boolean {
  return sees(token, ...assetsOf(workspace, record).map((asset) => asset.business_unit));
}

export const visibleScans = (call: Call): Scan[] =>
  call.var.workspace.scans.filter((scan) => seesAssetsOf(call, scan));

export const visiblePentests = (call: Call): Scan[] =>
  visibleScans(call).filter(({ meta }) => meta.kind !== "retest");

/** Dependency findings take a scope of their own. */
export function readableFindings({ var: { token, workspace } }: Call): Finding[] {
  const withDependencies = holds(token, "dependencies:read");
  return [...workspace.findings.values()].filter(
    (finding) => seesFinding(token, finding) && (withDependencies || !isDependency(finding)),
  );
}

export const allFindingsOf = (token: Token, scan: Scan): Finding[] =>
  [...token.meta.workspace.findings.values()].filter(({ scan_id }) => scan_id === scan.id);

export function visibleFindings(token: Token, scan: Scan): Finding[] {
  return allFindingsOf(token, scan).filter((finding) => seesFinding(token, finding));
}

/** What a scan's detail and its SARIF hold for this token. */
export function reportedFindings(token: Token, scan: Scan): Finding[] {
  return visibleFindings(token, scan).filter((finding) => !isDependency(finding));
}
