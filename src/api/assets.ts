import * as v from "valibot";
import { route } from "./address.ts";
import type { Api } from "./client.ts";
import { Pages, type PagingOptions } from "./paging.ts";
import { reflects, settle } from "./read-back.ts";
import { Anything, shown, unwrap } from "./response.ts";

export const ASSET_TYPES = ["domain", "repository"] as const;
export type AssetType = (typeof ASSET_TYPES)[number];

const COLLECTIONS = { domain: "domains", repository: "repositories" };

const Asset = v.looseObject({ id: v.string(), domain: shown, full_name: shown, business_unit: shown });
export type Asset = v.InferInput<typeof Asset>;

export const assetName = (asset: Asset): string => String(asset.domain ?? asset.full_name ?? asset.id);
export const assetType = (asset: Asset): AssetType => ("full_name" in asset ? "repository" : "domain");

export function listAssets(api: Api, type: AssetType, options: PagingOptions<Asset> = {}): Pages<Asset> {
  return new Pages(api, `/${COLLECTIONS[type]}`, Asset, options);
}

export async function allAssets(api: Api): Promise<Asset[]> {
  return (await Promise.all(ASSET_TYPES.map((type) => listAssets(api, type).all()))).flat();
}

export async function setBusinessUnit(
  api: Api,
  asset: Asset,
  business_unit: string | null,
  check: string,
): Promise<Asset> {
  const type = assetType(asset);
  const body = { business_unit };
  const write = api.json({ method: "PATCH", path: route`/${COLLECTIONS[type]}/${asset.id}`, body }, Anything);
  const look = async (reader: Api): Promise<Asset | undefined> =>
    (await listAssets(reader, type, { query: { search: assetName(asset) } }).all()).find(
      (found) => found.id === asset.id && reflects(found, body),
    );
  return { ...asset, ...body, ...unwrap(await settle(api, write, look, check), type) };
}
