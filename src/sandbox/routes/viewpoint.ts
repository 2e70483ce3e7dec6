import { holds, sees, seesFinding } from "../access.ts";
import type { Call } from "../http.ts";
import type { Finding, Scan } from "../model.ts";
import { assetsOf } from "../records.ts";

// What the caller sees of a workspace, for the routes that look across its areas.

/** For a route of which only a part is for admins. */
export const isAdmin = ({ var: { token, workspace } }: Call): boolean =>
  token.type === "service" || workspace.role === "admin";

export function seesAssetsOf({ var: { token, workspace } }: Call, record: { id: string }): boolean {
  return sees(token, ...assetsOf(workspace, record).map((asset) => asset.business_unit));
}

export const scansSeen = (call: Call): Scan[] =>
  call.var.workspace.scans.filter((scan) => seesAssetsOf(call, scan));

export const pentestsSeen = (call: Call): Scan[] =>
  scansSeen(call).filter(({ meta }) => meta.kind !== "retest");

export function findingsSeen({ var: { token, workspace } }: Call): Finding[] {
  const withDependencies = holds(token, "dependencies:read");
  return [...workspace.findings.values()].filter(
    (finding) => seesFinding(token, finding) && (withDependencies || finding.finding_type !== "dependency"),
  );
}
