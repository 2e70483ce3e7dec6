import type { Finding } from "../../api/findings.ts";
import type { Scan } from "../../api/scans.ts";
import { distinct } from "../../input/grouping.ts";
import { timeOf } from "../../input/time.ts";
import { textOf } from "../../terminal/view.ts";
import type { Dependencies } from "../findings/dependencies.ts";
import { isOfReview, kindOf } from "../findings/location.ts";
import { endOf, isAfter } from "../scans/related.ts";
import { assetQueriesOf, branchesOf, hasUpload, hostsOf, isFromUpload, targetsOf } from "../scans/targets.ts";
import type { Uploads } from "./origins.ts";
import type { Listing, Reader } from "./reader.ts";
import { listAll } from "./search.ts";

// A scan does not look for old findings, and the platform may keep one that recurs under its old scan. So what
// earlier scans of the same targets left open still stands, whatever a later one reports.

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

/** Tells the findings of earlier scans of the same targets and branches. A date or a branch in doubt counts as such. */
export async function earlierThan(reader: Reader, scan: Scan): Promise<Test> {
  const earlier = (await relativesOf(reader, scan)).filter((other) => !isAfter(other, scan));
  const byId = new Map<unknown, Scan>(earlier.map((other) => [other.id, other]));
  return (finding) => {
    const other = byId.get(finding.scan_id);
    if (!other || kindOf(finding) === "live") return !!other;
    const target = textOf(finding.target);
    const [ours, theirs] = [branchesOf(scan, target), branchesOf(other, target)];
    const isOtherBranch =
      ours.length > 0 && theirs.length > 0 && !ours.some((branch) => theirs.includes(branch));
    return !isOtherBranch && !isFromUpload(other, target);
  };
}

export interface Surroundings extends Listing {
  /** Whether a finding is one that an earlier scan has made of this scan's targets. */
  isEarlier: Test;
}

/** A scan's `own` findings, and all that could be the same flaws. `known` is a scan whose findings are among `own` too. */
export async function listWithScan(
  reader: Reader,
  scan: Scan,
  own: Finding[],
  { dependencies, uploads, known }: { dependencies: Dependencies; uploads: Uploads; known?: Scan },
): Promise<Surroundings> {
  const assets = assetQueriesOf(scan);
  const relatives = (await relativesOf(reader, scan)).filter(({ id }) => id !== known?.id);
  // No filter leads to the findings in an upload, or on a host that is no asset.
  const mayRepeat = (finding: Finding): boolean =>
    uploads !== "apart" || (assets.length === 0 && kindOf(finding) === "live");
  const needsAll = hostsOf(scan).length > 0 || (hasUpload(scan) && own.some(mayRepeat));
  const read = async (isNeeded: boolean, of: typeof assets): Promise<Finding[]> =>
    isNeeded ? (await listAll(reader, of, dependencies)).rows : [];
  const [ofAssets, ofWorkspace, isOfEarlierScan] = await Promise.all([
    read(assets.length > 0 && (!known || relatives.length > 0), assets),
    read(needsAll, []),
    earlierThan(reader, scan),
  ]);

  // A scan that had more targets than this one also has findings that are none of its business.
  const targets = new Set(targetsOf(scan));
  const within = relatives.filter((other) => targetsOf(other).every((target) => targets.has(target)));
  const scanIds = new Set<unknown>(within.map(({ id }) => id));
  const ids = new Set(ofAssets.map(({ id }) => id));
  const hosts = new Set(hostsOf(scan));
  const isOfTargets = (finding: Finding): boolean =>
    ids.has(finding.id) || scanIds.has(finding.scan_id) || hosts.has(textOf(finding.target));
  // One that was filed from a chat may have no scan.
  const isFiledBefore = (finding: Finding): boolean =>
    !finding.scan_id && !isOfReview(finding) && !(Number(timeOf(finding.created_at)) > endOf(scan));
  return {
    rows: ofAssets.length + ofWorkspace.length > 0 ? distinct([...own, ...ofAssets, ...ofWorkspace]) : own,
    assets: needsAll ? [] : assets,
    isEarlier: (finding) => isOfTargets(finding) && (isOfEarlierScan(finding) || isFiledBefore(finding)),
  };
}
