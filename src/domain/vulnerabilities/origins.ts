import { ASSET_TYPES, assetName, listAssets } from "../../api/assets.ts";
import { isResolvedStatus } from "../../api/findings.ts";
import { assetIdsOf, type Scan } from "../../api/scans.ts";
import { Exit, failedWith, ignoring } from "../../errors.ts";
import type { Api, Query } from "../../http/client.ts";
import { groupBy } from "../../input/grouping.ts";
import { branchesOf, isFromUpload, soleAssetOf } from "../scans/targets.ts";
import { placeOf } from "./fingerprints.ts";
import { type Occurrence, spansScans } from "./occurrence.ts";
import type { Reader } from "./reader.ts";

// What only its scan can tell of a finding: a target that it lacks, its branch, and whether it is in an upload.

/**
 * Nothing says which repository an upload is from, so by default no finding in one matches another.
 * - `linked`: the user has asked for them to be compared.
 * - `carried`: and for decisions to cover them.
 */
export type Uploads = "apart" | "linked" | "carried";

/** Gives each finding its place. The scans are read only if the result for a wanted finding depends on them. */
export async function locate(
  reader: Reader,
  assets: Query[],
  all: Occurrence[],
  isWanted: (one: Occurrence) => boolean,
  uploads: Uploads,
): Promise<void> {
  const amongRepeats = (keyOf: (one: Occurrence) => unknown, test: (one: Occurrence) => boolean): boolean =>
    all.some(test) &&
    [...groupBy(all, keyOf).values()].some(
      (some) => spansScans(some) && some.some(isWanted) && some.some(test),
    );

  const lacksTarget = ({ target, finding }: Occurrence): boolean => !target && !!finding.scan_id;
  if (all.some(lacksTarget)) {
    const isNeeded = amongRepeats(({ site }) => site, lacksTarget);
    const scans = await (isNeeded
      ? scansOf(reader, assets)
      : scansOf(reader, assets).catch(ignoring(Exit.denied)));
    if (scans) await nameTargets(reader.api, all.filter(lacksTarget), scans);
  }
  for (const one of all) one.place = placeOf(one.finding, one.target, one.site);

  const dependsOnScan = ({ isLive, isOfReview, status }: Occurrence): boolean =>
    !isLive &&
    !isOfReview &&
    (uploads === "apart" || (uploads === "linked" ? isResolvedStatus(status) : status === "fixed"));
  const scans = amongRepeats(({ place }) => place, dependsOnScan) ? await scansOf(reader, assets) : undefined;
  for (const one of all) {
    if (one.isOfReview) one.branch = one;
    if (!scans || one.isLive || one.isOfReview) continue;
    const scan = scans.get(one.finding.scan_id);
    one.branch = scan && branchesOf(scan, one.target).join(" ");
    if (scan && !isFromUpload(scan, one.target)) continue;
    if (uploads === "apart") one.place = undefined;
    if (uploads === "linked") one.source = one.scan;
  }
}

async function scansOf(reader: Reader, assets: Query[]): Promise<Map<unknown, Scan>> {
  const scans = await reader.scans(assets).catch((error: unknown) => {
    if (!failedWith(error, Exit.denied)) throw error;
    throw error.with({
      message: `only the scans can tell which findings are the same flaw: ${error.message}`,
    });
  });
  return new Map(scans.map((scan) => [scan.id, scan]));
}

/** An asset whose name cannot be read goes by its id, which still matches the other findings without a target. */
async function nameTargets(api: Api, unnamed: Occurrence[], scans: Map<unknown, Scan>): Promise<void> {
  const names = new Map<unknown, string>();
  for (const type of ASSET_TYPES) {
    const isUsed = unnamed.some(({ finding }) => {
      const scan = scans.get(finding.scan_id);
      return scan && assetIdsOf(scan, type).length > 0;
    });
    const assets = isUsed ? await listAssets(api.quietly, type).all().catch(ignoring(Exit.denied)) : [];
    for (const asset of assets ?? []) names.set(asset.id, assetName(asset));
  }
  for (const one of unnamed) {
    const scan = scans.get(one.finding.scan_id);
    const id = scan && soleAssetOf(scan);
    one.target = names.get(id) ?? id ?? "";
  }
}
