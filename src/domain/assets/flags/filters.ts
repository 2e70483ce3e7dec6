import { type Asset, type AssetType, assetName, listAssets } from "../../../api/assets.ts";
import { assetIdsOf, listScans } from "../../../api/scans.ts";
import type { Catalog } from "../../../cli/catalog.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import type { Traits } from "../../../cli/input.ts";
import { lookUp } from "../../../cli/steps/look-up.ts";
import type { Api, Query } from "../../../http/client.ts";
import { findAsset, isAssetName } from "../targets.ts";
import { domains, repositories } from "./catalog.ts";

// The platform answers a filter that names nothing with an empty list. So what a filter names is looked up.

const lookedUp = (catalog: Catalog<Asset>): Traits => ({
  completes: catalog,
  operations: [...catalog.operations, "scans.list"],
  scopes: [{ scope: "assets:read", when: "for assets given by name", onlyFor: isAssetName }],
});

/** `--domain-id` and `--repository-id`. `help` gets "domain" or "repository". */
export function assetFilters(help: (noun: string) => string) {
  const filter = (catalog: Catalog<Asset>) => flag.id(catalog.noun, help(catalog.noun), lookedUp(catalog));
  return { domainId: filter(domains), repositoryId: filter(repositories) };
}

/** `--domain` and `--repo`. Any of the assets will do, where the two flags above must both match. */
export function assetLists(help: (noun: string) => string) {
  const filter = (catalog: Catalog<Asset>) => flag.list(catalog.noun, help(catalog.noun), lookedUp(catalog));
  return { domain: filter(domains), repo: filter(repositories) };
}

type AssetFilters = flag.Parsed<ReturnType<typeof assetFilters>>;
export type AssetLists = flag.Parsed<ReturnType<typeof assetLists>>;

/** An asset that a filter names. Only its `id` is there if it could not be looked up. */
export type NamedAssets = Partial<Record<AssetType, Asset>>;

export function queryOf({ domain, repository }: NamedAssets): Query {
  return { domain_id: domain?.id, repository_id: repository?.id };
}

/**
 * What the flags name: one entry for the two ids together, and one for each asset of the lists. A name needs the
 * scope to look it up, and with `mustKnow` an id does too.
 */
export async function resolveAssets(
  context: Context,
  api: Api,
  { domainId, repositoryId, domain = [], repo = [] }: Partial<AssetFilters & AssetLists>,
  mustKnow = false,
): Promise<NamedAssets[]> {
  const lists: Partial<Record<AssetType, Asset[]>> = {};
  const resolve = async (type: AssetType, name: string, typed: string): Promise<Asset> => {
    lists[type] ??=
      mustKnow || isAssetName(typed)
        ? await listAssets(api, type).all()
        : await lookUp(context, name, listAssets(api.quietly, type).all());
    const assets = lists[type];
    if (!assets) return { id: typed };
    const isUnknownId = !isAssetName(typed) && !assets.some(({ id }) => id === typed);
    return isUnknownId && (await wasScanned(api, type, typed))
      ? { id: typed }
      : findAsset(typed, assets, type);
  };

  const both: NamedAssets = {};
  if (domainId) both.domain = await resolve("domain", "--domain-id", domainId);
  if (repositoryId) both.repository = await resolve("repository", "--repository-id", repositoryId);
  const named = domainId || repositoryId ? [both] : [];
  for (const [type, name, all] of [
    ["domain", "--domain", domain],
    ["repository", "--repo", repo],
  ] as const) {
    for (const typed of all) named.push({ [type]: await resolve(type, name, typed) });
  }
  return named;
}

export const namesOf = (assets: NamedAssets[]): string =>
  assets.flatMap(Object.values).map(assetName).join(", ");

/** An asset that was deleted may still have its scans and findings. */
async function wasScanned(api: Api, type: AssetType, id: string): Promise<boolean> {
  const scans = await listScans(api.quietly, { query: { [`${type}_id`]: id }, limit: 1 })
    .all()
    .catch(() => []);
  return scans.some((scan) => assetIdsOf(scan, type).includes(id));
}
