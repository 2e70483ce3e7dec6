import * as v from "valibot";
import type { Api } from "../http/client.ts";
import { Pages, type PagingOptions } from "../http/paging.ts";
import { type Effect, reflects, requireApplied, settle } from "../http/read-back.ts";
import { shown, unwrap } from "../http/response.ts";
import { route } from "./operations.ts";

export const ASSET_TYPES = ["domain", "repository"] as const;
export type AssetType = (typeof ASSET_TYPES)[number];

const COLLECTIONS = { domain: "domains", repository: "repositories" } as const;

const Asset = v.looseObject({ id: v.string(), domain: shown, full_name: shown, business_unit: shown });
export type Asset = v.InferInput<typeof Asset>;

export const assetName = (asset: Asset): string => String(asset.domain ?? asset.full_name ?? asset.id);
export const assetType = (asset: Asset): AssetType => ("full_name" in asset ? "repository" : "domain");

export function listAssets(api: Api, type: AssetType, options: PagingOptions<Asset> = {}): Pages<Asset> {
  return new Pages(api, route(`${COLLECTIONS[type]}.list`), Asset, options);
}

export async function allAssets(api: Api): Promise<Asset[]> {
  return (await Promise.all(ASSET_TYPES.map((type) => listAssets(api, type).all()))).flat();
}

export async function setBusinessUnit(api: Api, asset: Asset, business_unit: string | null): Promise<Asset> {
  const type = assetType(asset);
  const body = { business_unit };
  const effect: Effect<Partial<Asset>> = {
    before: asset,
    async read(reader) {
      const named = await listAssets(reader, type, { query: { search: assetName(asset) } }).all();
      return named.find(({ id }) => id === asset.id) ?? {};
    },
    shows: (found) => "id" in found && reflects(found, body),
  };
  const request = { ...route(`${COLLECTIONS[type]}.update`, asset.id), body };
  const answer = unwrap(await settle(api, request, effect), type);
  requireApplied(answer, asset.id, body);
  return { ...asset, ...body, ...answer };
}
