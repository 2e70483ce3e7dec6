import { type Asset, assetName } from "../../../api/assets.ts";
import type { Finding } from "../../../api/findings.ts";
import type { Context } from "../../../cli/context.ts";
import { assetNames } from "../../../input/asset-names.ts";
import { textOf } from "../../../terminal/view.ts";
import { firstOf, plural } from "../../../terminal/words.ts";
import type { Filtered } from "./filters.ts";

// A filter by asset also lets through old findings that have no asset.

/** A finding has no published field for its asset, so one that has none is told by its target. */
export function isStray(finding: Finding, { named }: Filtered): boolean {
  const target = textOf(finding.target).toLowerCase();
  const isNotOf = ([type, asset]: [string, Asset]): boolean => {
    if (`${type}_id` in finding) return finding[`${type}_id`] !== asset.id;
    const [name = ""] = assetNames(assetName(asset).toLowerCase());
    return target === "" || (assetName(asset) !== asset.id && !target.includes(name));
  };
  return named.length > 0 && named.every((assets) => Object.entries(assets).some(isNotOf));
}

export function warnOfStrays({ say }: Context, findings: Finding[], filter: Filtered): void {
  const ids = findings.filter((finding) => isStray(finding, filter)).map(({ id }) => id);
  if (ids.length === 0) return;
  say.warn(
    `the filter let through ${plural(ids.length, "finding")} that may belong to no asset: ${firstOf(ids, 10)}`,
  );
}
