import {
  type Asset,
  type AssetType,
  allAssets,
  assetName,
  assetType,
  listAssets,
} from "../../../api/assets.ts";
import type { Catalog } from "../../../cli/catalog.ts";

export const assets: Catalog<Asset> = {
  noun: "asset",
  operations: ["domains.list", "repositories.list"],
  list: allAssets,
  name: assetName,
  isKnownByName: true,
  describe: (asset) => [assetName(asset), assetType(asset), asset.business_unit],
};

const only =
  (type: AssetType): Catalog<Asset>["list"] =>
  (api, limit) =>
    listAssets(api, type, { limit });

export const domains: Catalog<Asset> = {
  ...assets,
  noun: "domain",
  operations: ["domains.list"],
  list: only("domain"),
};

export const repositories: Catalog<Asset> = {
  ...assets,
  noun: "repository",
  operations: ["repositories.list"],
  list: only("repository"),
};

/** What a table shows, for JSON. A field of the platform's own is never overwritten. */
export const withNameAndType = (asset: Asset): Asset => ({
  ...asset,
  name: asset.name ?? assetName(asset),
  type: asset.type ?? assetType(asset),
});
