import type { Scan } from "../../../api/scans.ts";
import type { Context } from "../../../cli/context.ts";
import type { Dependencies } from "../../../domain/findings/dependencies.ts";
import { DEPENDENCIES_LEFT_OUT } from "../../../domain/findings/flags/dependencies.ts";
import { type Results, readResults, requireCompleted } from "../../../domain/scans/results.ts";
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
