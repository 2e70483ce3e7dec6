import { type Asset, type AssetType, listAssets } from "../../../api/assets.ts";
import { listScans } from "../../../api/scans.ts";
import type { Catalog } from "../../../cli/catalog.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import { lookUp } from "../../../cli/steps/look-up.ts";
import { findAsset, isAssetName } from "../../../features/scans/targets.ts";
import type { Api } from "../../../http/client.ts";
import { domains, repositories } from "./catalog.ts";

// The platform answers a filter that names nothing with an empty list. So what a filter names is looked up.

/** `--domain-id` and `--repository-id`. `help` gets "domain" or "repository". */
export function assetFilters(help: (noun: string) => string) {
  const filter = (catalog: Catalog<Asset>) =>
    flag.id(catalog.noun, help(catalog.noun), {
      completes: catalog,
      operations: [...catalog.operations, "GET /scans"],
    });
  return { domainId: filter(domains), repositoryId: filter(repositories) };
}

type AssetFilters = flag.Parsed<ReturnType<typeof assetFilters>>;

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
