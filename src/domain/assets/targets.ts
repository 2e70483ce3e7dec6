import { type Asset, type AssetType, assetName, assetType, listAssets } from "../../api/assets.ts";
import { type Naming, requireRecord } from "../../api/naming.ts";
import type { ScanRequest } from "../../api/scans.ts";
import { usageError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { assetNames, domainName, isElsewhere } from "../../input/asset-names.ts";
import { isSurelyId } from "../../input/id-shape.ts";
import { splitList } from "../../input/values.ts";

/** Only a name has a dot, a colon or a slash. An id needs no look-up, and so no scope for one. */
export const isAssetName = (typed: string): boolean => /[.:/]/.test(typed);

/** The name of a domain or a repository may be pasted as a URL or a git remote, in any letter case. */
export const ASSET_NAMES = {
  spelling: domainName,
  namesIn: assetNames,
  conflict: (typed, asset) => (isElsewhere(typed, asset) ? `is on ${asset.provider}` : undefined),
} satisfies Partial<Naming<Asset>>;

export const ASSET_NAMING: Naming<Asset> = {
  ...ASSET_NAMES,
  noun: "asset",
  name: assetName,
  describe: (asset) => [assetName(asset), assetType(asset), asset.business_unit],
};

export const findAsset = (typed: string, all: Asset[], noun = "asset"): Asset =>
  requireRecord({ ...ASSET_NAMING, noun }, all, typed);

/** `NAME[@BRANCH]`, where the name may hold an `@` of its own, as in `git@host:acme/shop.git`. */
export function splitBranch(typed: string, what = "--repo"): [name: string, branch?: string] {
  const [, name, branch] =
    /^((?:[a-z+]+:\/\/[^/]*@|[\w.-]+@(?=[^/@]+:))?[^@]+)(?:@(.+))?$/i.exec(typed) ?? [];
  if (!name) throw usageError(`${what} takes NAME or NAME@BRANCH`);
  return [name, branch];
}

/** Domains, and repositories as `NAME[@BRANCH]` → the ids that a scan is started with. */
export async function resolveTargets(
  api: Api,
  domains: string[],
  repositories: string[],
): Promise<ScanRequest> {
  const lists: Partial<Record<AssetType, Promise<Asset[]>>> = {};
  const idOf = async (type: AssetType, typed: string): Promise<string> => {
    if (!isAssetName(typed)) return typed;
    lists[type] ??= listAssets(api, type).all();
    return findAsset(typed, await lists[type], type).id;
  };

  const branches = new Map<string, string | undefined>();
  for (const [name, branch] of repositories.map((typed) => splitBranch(typed))) {
    const id = await idOf("repository", name);
    if (branches.has(id) && branches.get(id) !== branch) {
      throw usageError(`${assetNames(name).at(-1)} is named twice, with different branches`);
    }
    branches.set(id, branch);
  }
  const domainIds = new Set(await Promise.all(domains.map((typed) => idOf("domain", typed))));
  const named = [...branches].filter((entry): entry is [string, string] => entry[1] !== undefined);
  return {
    domain_ids: domainIds.size > 0 ? [...domainIds] : undefined,
    repository_ids: branches.size > 0 ? [...branches.keys()] : undefined,
    repository_branches: named.length > 0 ? Object.fromEntries(named) : undefined,
  };
}

/** A branch may hold a comma. So within a word, what follows a branch and looks like no repository is more of it. */
export function splitRepositories(words: string[], what: string): string[] {
  const repositories: string[] = [];
  for (const item of splitList(words, what)) {
    const last = repositories.at(-1);
    const isRest =
      last &&
      splitBranch(last)[1] &&
      !/[/@]/.test(item) &&
      !isSurelyId(item) &&
      words.some((word) => word.includes(`${last},${item}`));
    repositories.push(isRest ? `${repositories.pop()},${item}` : item);
  }
  return repositories;
}
