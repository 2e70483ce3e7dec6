import type { Scan } from "../../../api/scans.ts";
import type { Context } from "../../../cli/context.ts";
import type { Dependencies } from "../../../domain/findings/dependencies.ts";
import { DEPENDENCIES_LEFT_OUT } from "../../../domain/findings/flags/dependencies.ts";
import { signInCaveat } from "../../../domain/scans/caveats.ts";
import { type Results, readResults, requireCompleted } from "../../../domain/scans/results.ts";
import type { Api } from "../../../http/client.ts";
import { plural } from "../../../terminal/words.ts";

/** The findings of completed scans, with a warning of those that could not be read. `use` completes "cannot be…". */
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
  for (const scan of scans) {
    const caveat = signInCaveat(scan);
    if (caveat) say.warn(`${scan.id}: ${caveat}`);
  }
  for (const { scan, missing } of all.filter((results) => results.missing > 0)) {
    say.warn(
      `the scan ${scan.id} counts ${plural(missing, "finding")} that this credential cannot read, which were left out`,
    );
  }
  if (all.some(({ lacksDependencies }) => lacksDependencies)) say.line(DEPENDENCIES_LEFT_OUT);
  return all as { [K in keyof S]: Results };
}
