import type { Api } from "../api/client.ts";
import {
  type Finding,
  listFindings,
  OLDEST_FIRST,
  RESOLVED_STATUSES,
  SEVERITIES,
  type Severity,
  severitiesFrom,
} from "../api/findings.ts";
import { readWhole } from "../api/paging.ts";
import { isRecord } from "../api/response.ts";
import type { Scan } from "../api/scans.ts";
import { CliError, Exit } from "../errors.ts";

export interface Gate {
  failOn: Severity;
  includeDependencies: boolean;
}

export interface Verdict {
  passed: boolean;
  /** The unresolved findings at or above the threshold. */
  blocking: Finding[];
  /** How many findings were looked at. */
  read: number;
}

/** Fails closed: a finding is let through only by a status or a severity that is known to be harmless. */
function blocks({ status, severity }: Finding, failOn: Severity): boolean {
  const below = SEVERITIES.slice(severitiesFrom(failOn).length);
  return (
    !RESOLVED_STATUSES.some((resolved) => resolved === status) && !below.some((lower) => lower === severity)
  );
}

/** How many findings the scan itself says that it has. */
export function countedBy({ findings }: Scan): number {
  return (isRecord(findings) && Number(findings.total)) || 0;
}

/** Passes only a completed scan whose findings were all read. Any failure to read them is thrown. */
export async function judge(api: Api, scan: Scan, { failOn, includeDependencies }: Gate): Promise<Verdict> {
  if (scan.status !== "completed") return { passed: false, blocking: [], read: 0 };
  // No filter for status or severity: the server's could hide a value that we have never seen.
  const read = (finding_type?: string): Promise<Finding[]> =>
    readWhole(() => listFindings(api, { query: { scan_id: scan.id, finding_type, ...OLDEST_FIRST } }));
  const lists = [await read(), includeDependencies ? await read("dependency") : []];
  const findings = [...new Map(lists.flat().map((finding) => [finding.id, finding])).values()];
  const blocking = findings.filter((finding) => blocks(finding, failOn));
  // Without dependency findings a shortfall proves nothing: the scan's count may include them.
  if (includeDependencies && blocking.length === 0 && countedBy(scan) > findings.length) {
    const message = `the scan counts ${countedBy(scan)} findings, but only ${findings.length} can be read, so the list is not whole`;
    throw new CliError(Exit.temporary, "list_incomplete", message);
  }
  return { passed: blocking.length === 0, blocking, read: findings.length };
}
