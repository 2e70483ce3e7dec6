import { allFindings, type Finding } from "../../api/findings.ts";
import { hasEnded, type Scan } from "../../api/scans.ts";
import { CliError, Exit } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { type Dependencies, withDependencies } from "../findings/dependencies.ts";
import { countsOf } from "./counts.ts";
import { loginProblem } from "./login.ts";

/** All that a completed scan has found, as far as this credential sees. */
export interface Results {
  scan: Scan;
  findings: Finding[];
  /** Whether dependency findings were wanted, and the credential may not read them. */
  lacksDependencies: boolean;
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

/** For what would present a scan's findings as all that there are. */
export function requireSignedIn(scan: Scan, use: string): void {
  const problem = loginProblem(scan);
  if (!problem) return;
  throw new CliError(Exit.failure, "login_failed", `${problem}, so it cannot be ${use}`, {
    fix: "mend the login and scan again, or add --no-require-login",
  });
}

/** A completed scan gains no findings, so its lists are read once. */
export async function readResults(api: Api, scan: Scan, dependencies: Dependencies): Promise<Results> {
  const { rows: findings, lacksDependencies } = await withDependencies(
    api,
    undefined,
    dependencies,
    (from, finding_type) => allFindings(from, { query: { scan_id: scan.id, finding_type } }, { once: true }),
  );
  return { scan, findings, lacksDependencies, missing: Math.max(0, countsOf(scan).total - findings.length) };
}
