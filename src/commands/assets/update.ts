import { allAssets, assetName, setBusinessUnit } from "../../api/assets.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { usageError } from "../../errors.ts";
import { findAsset } from "../../features/scans/targets.ts";
import { explainPlanLimit } from "./parts/business-unit.ts";

export default defineCommand({
  about: "An asset's business unit decides which limited tokens see it, and which webhooks hear of it.",
  input: {
    asset: flag.required(flag.argument(flag.id("asset", "A domain or repository, by id or name"))),
    businessUnit: flag.id("unit", "Put it in this business unit"),
    noBusinessUnit: flag.toggle("Take it out of its business unit"),
  },
  examples: ["pentestctl assets update admin.acme.example --business-unit retail"],

  async run(context, input) {
    flag.atMostOne(input, "businessUnit", "noBusinessUnit");
    if (!input.businessUnit && !input.noBusinessUnit) {
      throw usageError("missing --business-unit or --no-business-unit");
    }
    const { api, announce, command } = await connect(context);
    const assets = await allAssets(api);
    const found = findAsset(input.asset, assets);
    const twin = assets.find(
      ({ id, business_unit: unit }) => id !== found.id && isOtherSpelling(unit, input.businessUnit),
    );
    if (twin)
      context.say.warn(`other assets spell it ${twin.business_unit}, which may count as another unit`);
    announce();
    const check = command("assets", "list", "--search", assetName(found));
    const asset = await setBusinessUnit(api, found, input.businessUnit ?? null, check).catch(
      explainPlanLimit(input.businessUnit),
    );
    await context.out.record(asset, {
      title: `Updated ${assetName(asset)}`,
      fields: [
        ["ID", asset.id, "id"],
        ["Business unit", asset.business_unit ?? "none"],
      ],
    });
  },
});

function isOtherSpelling(unit: unknown, typed: string | undefined): boolean {
  return typeof unit === "string" && unit !== typed && unit.toLowerCase() === typed?.toLowerCase();
}
