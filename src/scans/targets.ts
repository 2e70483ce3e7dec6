import { type Asset, type AssetType, assetName, listAssets } from "../api/assets.ts";
import type { Api } from "../api/client.ts";
import type { ScanRequest } from "../api/scans.ts";
import { CliError, Exit, usageError } from "../errors.ts";
import { findByIdOrName, nearest } from "../input/values.ts";

/** The asset with this id or name. A name may be pasted as a URL. */
export function findAsset(typed: string, assets: Asset[], noun = "asset"): Asset {
  const plain = (name: string): string => name.replace(/^https?:\/\/|\/+$/gi, "");
  const asset =
    findByIdOrName(typed, assets, assetName) ??
    findByIdOrName(plain(typed), assets, (known) => plain(assetName(known)));
  if (asset) return asset;
  const guess = nearest(typed, assets.map(assetName));
  throw new CliError(
    Exit.notFound,
    "not_found",
    `no ${noun} is called ${typed}${guess ? `; did you mean ${guess}?` : ""}`,
  );
}

/** Domains, and repositories as `NAME[@BRANCH]` → the ids that a scan is started with. */
export async function resolveTargets(
  api: Api,
  domains: string[],
  repositories: string[],
): Promise<ScanRequest> {
  const lists: Partial<Record<AssetType, Promise<Asset[]>>> = {};
  const idOf = async (type: AssetType, typed: string): Promise<string> => {
    // Only a name has a dot, a colon or a slash. An id needs no look-up, and so no scope for one.
    if (!/[.:/]/.test(typed)) return typed;
    lists[type] ??= listAssets(api, type).all();
    return findAsset(typed, await lists[type], type).id;
  };

  const branches = new Map<string, string | undefined>();
  for (const typed of repositories) {
    const [, name, branch] = /^([^@]+)(?:@(.+))?$/.exec(typed) ?? [];
    if (!name) throw usageError(`--repo takes NAME or NAME@BRANCH, not "${typed}"`);
    const id = await idOf("repository", name);
    if (branches.has(id) && branches.get(id) !== branch) {
      throw usageError(`${name} is named twice, with different branches`);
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
