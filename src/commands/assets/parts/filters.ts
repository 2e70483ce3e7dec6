import { type Asset, type AssetType, listAssets } from "../../../api/assets.ts";
import { listScans } from "../../../api/scans.ts";
import type { Context } from "../../../cli/context.ts";
import { lookUp } from "../../../cli/steps/look-up.ts";
import { findAsset, isAssetName } from "../../../features/scans/targets.ts";
import type { Api } from "../../../http/client.ts";

// The platform answers a filter that names nothing with an empty list. So what a filter names is looked up.

export interface AssetFilters {
  domainId?: string;
  repositoryId?: string;
}

/** An asset that a filter names. Only its `id` is there if it could not be looked up. */
export type NamedAssets = Partial<Record<AssetType, Asset>>;

export async function resolveAssets(
  context: Context,
  api: Api,
  { domainId, repositoryId }: AssetFilters,
): Promise<NamedAssets> {
  const resolve = async (type: AssetType, typed: string | undefined): Promise<Asset | undefined> => {
    if (typed === undefined) return undefined;
    const assets = await lookUp(context, `--${type}-id`, listAssets(api.quietly, type).all());
    if (assets) {
      const isUnknownId = !isAssetName(typed) && !assets.some(({ id }) => id === typed);
      return isUnknownId && (await wasScanned(api, type, typed))
        ? { id: typed }
        : findAsset(typed, assets, type);
    }
    if (isAssetName(typed))
      context.say.warn(`--${type}-id looks like a name, which matches nothing; give the id`);
    return { id: typed };
  };
  return { domain: await resolve("domain", domainId), repository: await resolve("repository", repositoryId) };
}

/** An asset that was deleted may still have its scans and findings. */
async function wasScanned(api: Api, type: AssetType, id: string): Promise<boolean> {
  const scans = await listScans(api.quietly, { query: { [`${type}_id`]: id }, limit: 1 })
    .all()
    .catch(() => []);
  return scans.some((scan) => [scan[`${type}_ids`]].flat().includes(id));
}
