import { ASSET_TYPES, type Asset, assetName, assetType, listAssets } from "../../api/assets.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { LIST_FLAGS, limitOf, showSome } from "../../cli/steps/listing.ts";
import { requireUnit } from "../../domain/assets/flags/business-unit.ts";
import { withNameAndType } from "../../domain/assets/flags/catalog.ts";
import type { ListView } from "../../terminal/view.ts";

export default defineCommand({
  summary: "List domains and repositories",
  about: "Domains come first, then repositories.",
  operations: ["domains.list", "repositories.list"],
  input: {
    type: flag.choice("type", "Only assets of this type", ASSET_TYPES),
    search: flag.text("text", "Only assets with this in their name"),
    businessUnit: flag.id("unit", "Only the assets of this business unit"),
    ...LIST_FLAGS,
  },
  examples: ["pentestctl assets list --business-unit payments"],

  async run(context, input) {
    const limit = limitOf(context);
    const { api } = await connect(context);
    const business_unit = input.businessUnit && (await requireUnit(api, input.businessUnit));
    const query = { search: input.search, business_unit };
    const lists = (input.type ? [input.type] : ASSET_TYPES).map((type) =>
      listAssets(api, type, { query, limit }),
    );
    const assets = (await Promise.all(lists.map((pages) => pages.all()))).flat();
    await showSome(
      context,
      assets.map(withNameAndType),
      limit,
      view,
      lists.reduce((sum, { total }) => sum + total, 0),
    );
  },
});

const view: ListView<Asset> = {
  empty: "No assets match.",
  columns: [
    { header: "ID", value: (asset) => asset.id, kind: "id" },
    { header: "Type", value: assetType, optional: true },
    { header: "Name", value: assetName, kind: "id" },
    { header: "Business unit", value: (asset) => asset.business_unit },
    { header: "Tags", value: (asset) => asset.tags, optional: true },
    { header: "Last scan", value: (asset) => asset.last_scan_at, kind: "time", optional: true },
  ],
};
