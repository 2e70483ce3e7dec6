import { ASSET_TYPES } from "../../api/assets.ts";
import type { Finding } from "../../api/findings.ts";
import { assetIdsOf, type Scan } from "../../api/scans.ts";
import type { Query } from "../../http/client.ts";
import { assetNames } from "../../input/asset-names.ts";
import { asRecord } from "../../input/json.ts";
import { textOf } from "../../terminal/view.ts";
import { kindOf } from "../findings/location.ts";
import { type Origin, originIn } from "../source/origin.ts";

// What a scan's record says that it has tested.

const listIn = (value: unknown): unknown[] => [value ?? []].flat();

export const assetsOf = (scan: Scan): string[] =>
  ASSET_TYPES.flatMap((type) => assetIdsOf(scan, type).map(String));

/** The hosts in private networks, which are no assets. */
export const hostsOf = (scan: Scan): string[] => listIn(scan.internal_targets).map(textOf);

export const targetsOf = (scan: Scan): string[] => [...assetsOf(scan), ...hostsOf(scan)];

/** A scan that names no target at all may be of an upload too. */
export const hasUpload = (scan: Scan): boolean => !!scan.has_code_upload || targetsOf(scan).length === 0;

/** Whether it tested code. Only such a scan can have dependency findings. */
export const hasSource = (scan: Scan): boolean =>
  hasUpload(scan) || assetIdsOf(scan, "repository").length > 0;

export function assetQueriesOf(scan: Scan): Query[] {
  return ASSET_TYPES.flatMap((type) => assetIdsOf(scan, type).map((id) => ({ [`${type}_id`]: String(id) })));
}

/** The filters that list every finding it could report. Empty if it has a target that is no asset. */
export const coveringFiltersOf = (scan: Scan): Query[] =>
  hasUpload(scan) || hostsOf(scan).length > 0 ? [] : assetQueriesOf(scan);

/** The id of the asset, if that is all that it has tested. */
export const soleAssetOf = (scan: Scan): string | undefined =>
  coveringFiltersOf(scan).length === 1 ? assetsOf(scan)[0] : undefined;

export const repositoriesOf = (scan: Scan): Record<string, unknown>[] =>
  listIn(scan.repositories).map(asRecord);

/** Its entry for the repository that is a finding's target. */
function repositoryAt(scan: Scan, target: string): Record<string, unknown> | undefined {
  const plain = (name: unknown): string | undefined => assetNames(textOf(name)).at(-1)?.toLowerCase();
  return repositoriesOf(scan).find(({ full_name, name, url }) =>
    [full_name, name, url].some((known) => known && plain(known) === plain(target)),
  );
}

/** The origin of a scan's upload, or of one finding in it, as far as the platform returns that. */
export function originOf(scan: Scan, finding?: Finding): Origin | undefined {
  if (!finding) return originIn(scan.title);
  return originIn(finding.target) ?? (isInUpload(scan, finding) ? originIn(scan.title) : undefined);
}

/** Whether a finding is in its scan's upload. A live one is, if there was nothing to test but the uploaded code. */
export function isInUpload(scan: Scan, finding: Finding): boolean {
  if (kindOf(finding) !== "live") return hasUpload(scan) && !repositoryAt(scan, textOf(finding.target));
  return targetsOf(scan).length === 0 && !!(scan.has_code_upload || originIn(scan.title));
}

/** The branch that a finding in code is on, by its target. There are none or several if the scan does not tell which. */
export function branchesOf(scan: Scan, target: string): string[] {
  const own = repositoryAt(scan, target);
  const branches = (own ? [own] : repositoriesOf(scan)).map(({ branch }) => textOf(branch));
  return [...new Set(branches)].filter(Boolean).sort();
}

/** A supply-chain scan tests repositories, so a live test cannot be one. */
const isLiveTest = (scan: Scan): boolean =>
  /live_test/.test(`${scan.scan_type} ${scan.engagement_type}`) || assetIdsOf(scan, "domain").length > 0;

/** No field is known to mark a supply-chain scan, so this goes by the words in its record. A user can choose the title. */
export const isSupplyChain = (scan: Scan): boolean =>
  /supply/i.test(`${scan.scan_type} ${scan.engagement_type}`) ||
  (!isLiveTest(scan) && /^supply.?chain scan\b/i.test(textOf(scan.title)));

export const mayBeSupplyChain = (scan: Scan): boolean => isSupplyChain(scan) || !isLiveTest(scan);
