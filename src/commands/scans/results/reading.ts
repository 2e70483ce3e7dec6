import type { Finding } from "../../../api/findings.ts";
import type { Scan } from "../../../api/scans.ts";
import type { Context } from "../../../cli/context.ts";
import { allWithDependencies, type Dependencies } from "../../../domain/findings/dependencies.ts";
import { DEPENDENCIES_LEFT_OUT } from "../../../domain/findings/flags/dependencies.ts";
import { countsOf } from "../../../domain/scans/counts.ts";
import { loginProblem } from "../../../domain/scans/login.ts";
import { requireCompleted } from "../../../domain/scans/results.ts";
import { CliError, Exit } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";

/** The findings of completed scans. `use` completes "cannot be…". */
export async function resultsOf<S extends Scan[]>(
  { progress, say }: Context,
  api: Api,
  scans: [...S],
  use: string,
  dependencies: Dependencies = "if allowed",
): Promise<{ [K in keyof S]: Results }> {
  for (const scan of scans) requireCompleted(scan, use);
  const all = await progress.during("Reading the findings", () =>
    Promise.all(scans.map((scan) => readResults(api, scan, dependencies))),
  );
  if (all.some(({ lacksDependencies }) => lacksDependencies)) say.line(DEPENDENCIES_LEFT_OUT);
  return all as { [K in keyof S]: Results };
}

/** All that a completed scan has found, as far as this credential sees. */
export interface Results {
  scan: Scan;
  findings: Finding[];
  /** Whether dependency findings were wanted, and the credential may not read them. */
  lacksDependencies: boolean;
  /** How many more findings the scan counts. */
  missing: number;
}

/** A completed scan gains no findings, so its lists are read once. */
async function readResults(api: Api, scan: Scan, dependencies: Dependencies): Promise<Results> {
  const query = { scan_id: scan.id };
  const { rows, lacksDependencies } = await allWithDependencies(api, { query }, dependencies, { once: true });
  return {
    scan,
    findings: rows,
    lacksDependencies,
    missing: Math.max(0, countsOf(scan).total - rows.length),
  };
}

/** For an export or a diff, which would present the findings of a scan without a login as complete. */
export function requireSignedIn(scan: Scan, use: string): void {
  const problem = loginProblem(scan);
  if (!problem) return;
  throw new CliError(Exit.failure, "login_failed", `${problem}, so it cannot be ${use}`, {
    fix: "mend the login and scan again, or add --no-require-login",
  });
}
