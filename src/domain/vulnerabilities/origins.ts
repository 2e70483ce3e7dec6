import { ASSET_TYPES, assetName, listAssets } from "../../api/assets.ts";
import { assetIdsOf, type Scan } from "../../api/scans.ts";
import { Exit, failedWith, ignoring } from "../../errors.ts";
import type { Api, Query } from "../../http/client.ts";
import { groupBy } from "../../input/grouping.ts";
import { formerUploadNames, linkFormerUpload } from "../../migrations/upload-names.ts";
import { branchesOf, isInUpload, originOf, soleAssetOf } from "../scans/targets.ts";
import { type Origin, originIn, withUploadName } from "../source/origin.ts";
import { normalizeSpaces, placeOf } from "./fingerprints.ts";
import { type Occurrence, spansScans } from "./occurrence.ts";
import type { Listing, Reader } from "./reader.ts";

// Fills in what only a finding's scan can tell: a missing target, its branch, and which upload it is in.

/** Gives each finding its place. The scans are read only if the result for a wanted finding may depend on them. */
export async function locate(
  reader: Reader,
  { assets, upload }: Pick<Listing, "assets" | "upload">,
  all: Occurrence[],
  isWanted: (one: Occurrence) => boolean,
  { comparedScan, folderNames }: { comparedScan?: string; folderNames: string[] },
): Promise<void> {
  const amongRepeats = (keyOf: (one: Occurrence) => unknown, test: (one: Occurrence) => boolean): boolean =>
    all.some(test) &&
    [...groupBy(all, keyOf).values()].some(
      (some) => spansScans(some) && some.some(isWanted) && some.some(test),
    );
  const ifAllowed = () => scansOf(reader, assets, reader.api.quietly).catch(ignoring(Exit.denied));

  const lacksTarget = ({ target, finding }: Occurrence): boolean => !target && !!finding.scan_id;
  if (all.some(lacksTarget)) {
    const scans = await (amongRepeats(({ site }) => site, lacksTarget)
      ? scansOf(reader, assets)
      : ifAllowed());
    if (scans) await nameTargets(reader.api, all.filter(lacksTarget), scans);
  }
  for (const one of all) one.place = placeOf(one.finding, one.target, one.site);

  // The platform may run uploaded code, and then every repository has the same address, such as localhost.
  const dependsOnScan = ({ isLive, isOfReview, target }: Occurrence): boolean =>
    !isOfReview && (!isLive || /\b(localhost|127\.0\.0\.1)\b/.test(target)) && !originIn(target);
  const isNeeded = !!upload || amongRepeats(({ place }) => place, dependsOnScan);
  const mayHaveUploads = assets.length === 0 && all.some((one) => dependsOnScan(one) && isWanted(one));
  const scans = isNeeded ? await scansOf(reader, assets) : mayHaveUploads ? await ifAllowed() : undefined;
  for (const one of all) {
    const { finding, target } = one;
    const [scan, named] = [scans?.get(finding.scan_id), originIn(target)];
    if (one.isOfReview) one.branch = one;
    else if (named || (scan && isInUpload(scan, finding))) {
      const known = finding.scan_id === upload?.scanId ? upload?.origin : undefined;
      const origin = named && named.key !== known?.key ? named : (known ?? (scan && originOf(scan)));
      placeInUpload(one, origin, folderNames);
    } else if (scan && !one.isLive) one.branch = branchesOf(scan, target).join(" ");
    // Without its scan, it may be in any upload.
    else if (!scan && isNeeded && !one.isLive) one.place = undefined;
  }
  if (!comparedScan) return;
  const isCompared = ({ finding }: Occurrence): boolean => finding.scan_id === comparedScan;
  const later = all.filter((one) => !isCompared(one) && isWanted(one));
  linkFormerUpload(all.filter(isCompared), later);
}

/** The origin replaces the target, which is only the upload's file name. Without one, nothing matches. */
function placeInUpload(one: Occurrence, origin: Origin | undefined, folderNames: string[]): void {
  const { finding, site } = one;
  const reported = normalizeSpaces(finding.target);
  const former =
    origin && originIn(reported)
      ? formerUploadNames(origin, folderNames).map((name) => withUploadName(reported, name))
      : [reported];
  one.upload = { origin, formerPlaces: former.flatMap((target) => placeOf(finding, target, site) ?? []) };
  one.target = origin ? `upload ${origin.key}` : "";
  one.place = placeOf(finding, one.target, site);
}

function scansOf(reader: Reader, assets: Query[], api = reader.api): Promise<Map<unknown, Scan>> {
  return reader.scansById(assets, api).catch((error: unknown) => {
    if (!failedWith(error, Exit.denied)) throw error;
    throw error.with({
      message: `only the scans can tell which findings are the same flaw: ${error.message}`,
    });
  });
}

/** If an asset's name cannot be read its id is used, which still matches other findings without a target. */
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
