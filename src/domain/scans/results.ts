import { allFindings, type Finding } from "../../api/findings.ts";
import { hasEnded, type Scan } from "../../api/scans.ts";
import { CliError, Exit, ignoring } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { distinct } from "../../input/grouping.ts";
import { countsOf } from "./counts.ts";

/** All that a completed scan has found, as far as this credential sees. */
export interface Results {
  scan: Scan;
  findings: Finding[];
  /** False if the credential may not read dependency findings. */
  hasDependencies: boolean;
  /** How many more findings the scan counts. */
  missing: number;
}

/** A scan that has not completed has only a part of its findings, so nothing may be concluded from it. */
export function requireCompleted(scan: Scan, use: string): void {
  if (scan.status === "completed") return;
  const [exit, state] = hasEnded(scan) ? [Exit.failure, "ended as"] : [Exit.temporary, "is still"];
  throw new CliError(
    exit,
    "scan_incomplete",
    `the scan ${scan.id} ${state} ${scan.status}, so it cannot be ${use}`,
    {
      fix: hasEnded(scan)
        ? "see the others with: pentestctl scans list --status completed"
        : `pentestctl scans wait ${scan.id}`,
    },
  );
}

/** A completed scan gains no findings, so its lists are read once. */
export async function readResults(api: Api, scan: Scan): Promise<Results> {
  const read = (from: Api, finding_type?: string): Promise<Finding[]> =>
    allFindings(from, { query: { scan_id: scan.id, finding_type } }, { once: true });
  const [listed, dependencies] = await Promise.all([
    read(api),
    read(api.quietly, "dependency").catch(ignoring(Exit.denied)),
  ]);
  const findings = dependencies?.length ? distinct([...listed, ...dependencies]) : listed;
  const missing = Math.max(0, countsOf(scan).total - findings.length);
  return { scan, findings, hasDependencies: !!dependencies, missing };
}
