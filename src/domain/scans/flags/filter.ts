import { getScan, listScans, type Scan } from "../../../api/scans.ts";
import type { Context } from "../../../cli/context.ts";
import { lookUp } from "../../../cli/steps/look-up.ts";
import { CliError, Exit, failedWith, usageError } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { didYouMean } from "../../../input/near-match.ts";
import { nameAndId, textOf } from "../../../terminal/view.ts";
import { type NamedAssets, namesOf, queryOf } from "../../assets/flags/filters.ts";
import { latestScan, mayCover } from "../related.ts";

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

/** The newest scan of the named assets, or of the workspace. It must speak for all of them. */
export async function findLatest({ say }: Context, api: Api, assets: NamedAssets[]): Promise<Scan> {
  const scan = await latestScan(api, assets.map(queryOf));
  const subject = assets.length > 0 ? namesOf(assets) : "this workspace";
  if (!scan) throw new CliError(Exit.notFound, "not_found", `there is no scan of ${subject} yet`);
  say.line(`The latest scan is ${nameAndId(scan.title, scan.id)}, which is ${textOf(scan.status)}.`, "muted");
  requireTested(scan, assets);
  return scan;
}

/** A scan has no findings of an asset that it never tested, which must not look like a clean result. */
export function requireTested(scan: Scan, assets: NamedAssets[]): void {
  const untested = assets.filter((one) => !mayCover(scan, [queryOf(one)]));
  if (untested.length === 0) return;
  throw usageError(
    `the scan ${scan.id} has not tested ${namesOf(untested)}`,
    "leave that asset out, or name another scan",
  );
}
