import type { Finding } from "../../api/findings.ts";
import type { Scan } from "../../api/scans.ts";
import { distinct } from "../../input/grouping.ts";
import { timeOf } from "../../input/time.ts";
import { textOf } from "../../terminal/view.ts";
import type { Dependencies } from "../findings/dependencies.ts";
import { isOfReview, kindOf } from "../findings/location.ts";
import { endOf, isAfter } from "../scans/related.ts";
import {
  assetQueriesOf,
  branchesOf,
  hasUpload,
  hostsOf,
  isInUpload,
  originOf,
  targetsOf,
} from "../scans/targets.ts";
import { type Origin, originIn } from "../source/origin.ts";
import type { Listing, Reader } from "./reader.ts";
import { listAll } from "./search.ts";

// A scan does not look for old findings, and the platform may keep a recurring one under its old scan. So what
// earlier scans of the same targets left open still counts, whatever a later scan reports.

type Test = (finding: Finding) => boolean;

/** The other scans that have a target in common with this one. */
async function relativesOf(reader: Reader, scan: Scan): Promise<Scan[]> {
  const targets = new Set(targetsOf(scan));
  if (targets.size === 0) return [];
  const scans = await reader.scans(hostsOf(scan).length > 0 ? [] : assetQueriesOf(scan));
  return scans.filter(
    (other) => other.id !== scan.id && targetsOf(other).some((target) => targets.has(target)),
  );
}

/** Where a scan's upload is from, by its title or else by its findings among `rows`. */
export const originOfScan = (scan: Scan, rows: Finding[]): Origin | undefined =>
  originOf(scan) ??
  originIn(rows.find(({ scan_id, target }) => scan_id === scan.id && originIn(target))?.target);

/**
 * Returns a test for the findings of earlier scans of the same targets and branches, or of uploads with this
 * `origin`. A finding whose date or branch is unknown passes it.
 */
export async function earlierThan(reader: Reader, scan: Scan, origin: Origin | undefined): Promise<Test> {
  const earlierAmong = (scans: Scan[]): Map<unknown, Scan> =>
    new Map(scans.filter((one) => one.id !== scan.id && !isAfter(one, scan)).map((one) => [one.id, one]));
  const relatives = earlierAmong(await relativesOf(reader, scan));
  const anywhere = earlierAmong(origin ? await reader.scans([]) : []);
  return (finding) => {
    const uploaded = anywhere.get(finding.scan_id);
    if (uploaded && originOf(uploaded, finding)?.key === origin?.key) return true;
    const other = relatives.get(finding.scan_id);
    if (!other || kindOf(finding) === "live") return !!other;
    const target = textOf(finding.target);
    const [ours, theirs] = [branchesOf(scan, target), branchesOf(other, target)];
    const isOtherBranch =
      ours.length > 0 && theirs.length > 0 && !ours.some((branch) => theirs.includes(branch));
    return !isOtherBranch && !isInUpload(other, finding);
  };
}

interface ScanListing extends Listing {
  /** Whether an earlier scan reported this finding on the same targets. */
  isEarlier: Test;
}

/**
 * Lists a scan's `own` findings, and all that could be the same flaws. `known` is another scan whose findings are in
 * `own` too. `origin` is that of the scan's upload, if this run made it.
 */
export async function listWithScan(
  reader: Reader,
  scan: Scan,
  own: Finding[],
  { dependencies, known, origin }: { dependencies: Dependencies; known?: Scan; origin?: Origin },
): Promise<ScanListing> {
  const assets = assetQueriesOf(scan);
  const relatives = (await relativesOf(reader, scan)).filter(({ id }) => id !== known?.id);
  // No filter leads to the findings in an upload, or on a host that is no asset.
  const isUpload = !!origin || hasUpload(scan);
  const needsAll = hostsOf(scan).length > 0 || isUpload;
  const read = async (isNeeded: boolean, of: typeof assets): Promise<Finding[]> =>
    isNeeded ? (await listAll(reader, of, dependencies)).rows : [];
  const [ofAssets, ofWorkspace] = await Promise.all([
    read(assets.length > 0 && (!known || relatives.length > 0), assets),
    read(needsAll, []),
  ]);
  const rows = distinct([...own, ...ofAssets, ...ofWorkspace]);
  const upload = isUpload ? { scanId: scan.id, origin: origin ?? originOfScan(scan, rows) } : undefined;
  const isOfEarlierScan = await earlierThan(reader, scan, upload?.origin);
  const scans = upload?.origin && (await reader.scansById([]));

  // A scan that had more targets than this one also has findings of those others, which do not count.
  const targets = new Set(targetsOf(scan));
  const within = relatives.filter((other) => targetsOf(other).every((target) => targets.has(target)));
  const scanIds = new Set<unknown>(within.map(({ id }) => id));
  const ids = new Set(ofAssets.map(({ id }) => id));
  const hosts = new Set(hostsOf(scan));
  const isOfTargets = (finding: Finding): boolean =>
    ids.has(finding.id) || scanIds.has(finding.scan_id) || hosts.has(textOf(finding.target));
  const isInAnUpload = (finding: Finding): boolean => {
    const other = scans?.get(finding.scan_id);
    return !!other && !!originOf(other, finding);
  };
  // One that was filed from a chat may have no scan.
  const isFiledBefore = (finding: Finding): boolean =>
    !finding.scan_id && !isOfReview(finding) && !(Number(timeOf(finding.created_at)) > endOf(scan));
  return {
    rows,
    upload,
    assets: needsAll ? [] : assets,
    isEarlier: (finding) =>
      isOfEarlierScan(finding)
        ? isOfTargets(finding) || isInAnUpload(finding)
        : isOfTargets(finding) && isFiledBefore(finding),
  };
}
