import { ASSET_TYPES, type AssetType, assetName, listAssets } from "../../api/assets.ts";
import { assetIdsOf, type Scan } from "../../api/scans.ts";
import type { Api } from "../../http/client.ts";

const NAMES_WAIT_MS = 3000;

/** The names of a scan's assets, by id. Names are an extra, so any that cannot be read soon are left out. */
export async function assetNamesOf(api: Api, scan: Scan, withinMs: number): Promise<Map<unknown, string>> {
  const names = new Map<unknown, string>();
  const read = async (reader: Api, type: AssetType): Promise<void> => {
    const ids = assetIdsOf(scan, type);
    if (ids.length === 0) return;
    for await (const page of listAssets(reader, type)) {
      for (const asset of page) names.set(asset.id, assetName(asset));
      if (ids.every((id) => names.has(id))) return;
    }
  };
  await api.quietly
    .with({ tries: 1 })
    .within(Math.min(withinMs, NAMES_WAIT_MS), (reader) =>
      Promise.allSettled(ASSET_TYPES.map((type) => read(reader, type))),
    );
  return names;
}
