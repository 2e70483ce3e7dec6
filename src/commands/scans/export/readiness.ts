import { getScan } from "../../../api/scans.ts";
import type { Call } from "../../../cli/resource/request.ts";
import { requireCompleted } from "../../../domain/scans/results.ts";
import { requireSignedIn } from "../results.ts";

/** Code scanning closes every alert that a new log lacks, and a reader takes a short report for a clean one. */
export async function requireExportable({
  context,
  api,
  ids: [id = ""],
}: Pick<Call, "context" | "api" | "ids">): Promise<void> {
  const scan = await getScan(api, id);
  requireCompleted(scan, "exported");
  if (!context.invocation.input.noRequireLogin) requireSignedIn(scan, "exported");
}
