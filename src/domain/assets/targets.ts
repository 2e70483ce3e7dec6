import { type Asset, type AssetType, assetName, listAssets } from "../../api/assets.ts";
import type { ScanRequest } from "../../api/scans.ts";
import { CliError, Exit, usageError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { assetNames, isElsewhere, providerIn } from "../../input/asset-names.ts";
import { isSurelyId } from "../../input/id-shape.ts";
import { didYouMean } from "../../input/near-match.ts";
import { findByIdOrName, splitList } from "../../input/values.ts";

/** Only a name has a dot, a colon or a slash. An id needs no look-up, and so no scope for one. */
export const isAssetName = (typed: string): boolean => /[.:/]/.test(typed);

/** The asset with this id or name. A name may be pasted as a URL or a git remote. */
export function findAsset(typed: string, all: Asset[], noun = "asset"): Asset {
  const assets = all.filter((one) => !isElsewhere(typed, one));
  const names = assetNames(typed);
  const plainName = (asset: Asset): unknown => assetNames(assetName(asset))[0];
  let asset = findByIdOrName(typed, assets, assetName);
  for (const name of names) asset ??= findByIdOrName(name, assets, plainName);
  if (asset) return asset;
  const name = names.at(-1) ?? "";
  const known = assets.flatMap((one) => [assetName(one), one.id]);
  const twin = all.find((one) => assetName(one).toLowerCase() === name.toLowerCase());
  const more = twin
    ? ` on ${providerIn(typed)}; the one of that name is on ${twin.provider}`
    : didYouMean(name, known);
  throw new CliError(Exit.notFound, "not_found", `no ${noun} is called ${name}${more}`);
}

/** `NAME[@BRANCH]`, where the name may hold an `@` of its own, as in `git@host:acme/shop.git`. */
function splitBranch(typed: string): [name: string, branch?: string] {
  const [, name, branch] =
    /^((?:[a-z+]+:\/\/[^/]*@|[\w.-]+@(?=[^/@]+:))?[^@]+)(?:@(.+))?$/i.exec(typed) ?? [];
  if (!name) throw usageError("--repo takes NAME or NAME@BRANCH");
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
  for (const [name, branch] of repositories.map(splitBranch)) {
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
