import type { Finding } from "../../api/findings.ts";
import type { Scan } from "../../api/scans.ts";
import type { Context } from "../../cli/context.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { type AssetLists, assetLists, resolveAssets } from "../../domain/assets/flags/filters.ts";
import { allWithDependencies, type Dependencies } from "../../domain/findings/dependencies.ts";
import { DEPENDENCIES_LEFT_OUT } from "../../domain/findings/flags/dependencies.ts";
import { countsOf } from "../../domain/scans/counts.ts";
import { isLatest, scans } from "../../domain/scans/flags/catalog.ts";
import { findLatest } from "../../domain/scans/flags/filter.ts";
import { loginProblem } from "../../domain/scans/login.ts";
import { inFullUnlessLarge, outlineOf } from "../../domain/scans/related.ts";
import { requireCompleted } from "../../domain/scans/results.ts";
import { CliError, Exit, usageError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";

/** For a command whose scan may be `latest`. */
export const LATEST_FLAGS = assetLists(
  (noun) => `With latest: the newest scan of this ${noun}, by id or name`,
);

/** The scan that an argument names, or that a person picks. */
export async function chooseScan(
  context: Context,
  api: Api,
  typed: string | undefined,
  lists: AssetLists,
): Promise<Scan> {
  if (isLatest(typed)) {
    return inFullUnlessLarge(api, await findLatest(context, api, await resolveAssets(context, api, lists)));
  }
  if (typed === undefined) context.ask.requirePerson("the <scan>");
  if (lists.domain.length + lists.repo.length > 0)
    throw usageError("--domain and --repo go only with latest");
  return outlineOf(api, (await chooseRecord(context, api, scans, typed)).id);
}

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
    fix: "fix the login and scan again, or add --no-require-login",
  });
}
