import { getScan, listScans } from "../../../api/scans.ts";
import type { Context } from "../../../cli/context.ts";
import { lookUp } from "../../../cli/steps/look-up.ts";
import { CliError, Exit, failedWith } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { didYouMean } from "../../../input/values.ts";

/** For a `--scan` that matched nothing. */
export async function requireScan(context: Context, api: Api, id: string): Promise<void> {
  const exists = getScan(api.quietly, id).then(Boolean, (error: unknown) => {
    if (!failedWith(error, Exit.notFound, Exit.usage) || error.details.isMisrouted) throw error;
    return false;
  });
  if ((await lookUp(context, "--scan", exists)) !== false) return;
  const recent = await listScans(api.quietly, { limit: 100 })
    .all()
    .catch(() => []);
  const guess = didYouMean(
    id,
    recent.map((scan) => scan.id),
  );
  throw new CliError(Exit.notFound, "not_found", `no scan has the id ${id}${guess}`, {
    status: 404,
    fix: "see the ids with: pentestctl scans list",
  });
}
