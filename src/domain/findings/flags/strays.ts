// The platform's filter by asset also lets through old findings that have no asset. Gates and figures keep them, and writes skip them.

import type { Asset } from "../../../api/assets.ts";
import { assetName } from "../../../api/assets.ts";
import type { Finding } from "../../../api/findings.ts";
import { Exit, ignoring } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { assetNames } from "../../../input/asset-names.ts";
import { textOf } from "../../../terminal/view.ts";
import { firstOf } from "../../../terminal/words.ts";
import { scansOf } from "../../scans/related.ts";
import type { Filtered } from "./filters.ts";

/** A finding has no published field for its asset, so its target has to name that. */
function names(finding: Finding, [type, asset]: [string, Asset]): boolean {
  if (`${type}_id` in finding) return finding[`${type}_id`] === asset.id;
  const [name = ""] = assetNames(assetName(asset).toLowerCase());
  const target = textOf(finding.target).toLowerCase();
  // An asset that could not be looked up has only its id.
  if (assetName(asset) === asset.id) return target !== "";
  return assetNames(target).some((spelling) => `${spelling}/`.replace(/:\d+\//, "/").startsWith(`${name}/`));
}

/** The ids of the findings that neither name one of the filter's assets, nor are from a scan of one. */
export async function straysIn(
  api: Api,
  findings: Finding[],
  { named, assets = [] }: Filtered,
): Promise<Set<string>> {
  const isNamed = (finding: Finding): boolean =>
    named.length === 0 || named.some((one) => Object.entries(one).every((asset) => names(finding, asset)));
  const doubted = findings.filter((finding) => !isNamed(finding));
  const scans = doubted.some(({ scan_id }) => scan_id)
    ? await scansOf(api.quietly, assets, { include_retests: true }).catch(ignoring(Exit.denied))
    : [];
  const own = new Set<unknown>(scans?.map(({ id }) => id));
  return new Set(doubted.filter(({ scan_id }) => !own.has(scan_id)).map(({ id }) => id));
}

/** For a result that counts them. */
export async function straysNote(...args: Parameters<typeof straysIn>): Promise<string | undefined> {
  const ids = [...(await straysIn(...args))];
  return ids.length > 0 ? `Counted too, as they belong to no asset: ${firstOf(ids, 10)}` : undefined;
}
