import { allAssets, assetName, setBusinessUnit } from "../../api/assets.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { explainPlanLimit, NEW_UNIT, resolveUnit } from "../../domain/assets/flags/business-unit.ts";
import { assets, withNameAndType } from "../../domain/assets/flags/catalog.ts";
import { BUSINESS_UNIT, NO_BUSINESS_UNIT } from "../../domain/assets/flags/fields.ts";
import { findAsset } from "../../domain/assets/targets.ts";
import { fixIfUnknown } from "../../errors.ts";

export default defineCommand({
  summary: "Set an asset's business unit",
  about:
    "An asset's business unit decides which restricted tokens can see it, and which webhooks get its events.",
  operations: ["domains.update", "repositories.update", ...assets.operations],
  input: {
    asset: flag.required(
      flag.argument(flag.id("asset", "A domain or repository, by id or name", { completes: assets })),
    ),
    businessUnit: flag.requiredUnless(["noBusinessUnit"], BUSINESS_UNIT),
    newUnit: NEW_UNIT,
    noBusinessUnit: NO_BUSINESS_UNIT,
  },
  examples: ["pentestctl assets update admin.acme.example --business-unit retail"],

  async run(context, input) {
    const { api, announce, command } = await connect(context);
    const all = await allAssets(api);
    const found = findAsset(input.asset, all);
    const unit = await resolveUnit(context, api, input.businessUnit, all);
    announce();
    const check = command("assets", "list", "--search", assetName(found));
    const asset = await setBusinessUnit(api, found, unit ?? null)
      .catch(fixIfUnknown(check))
      .catch(explainPlanLimit(input.businessUnit));
    await context.out.record(withNameAndType(asset), {
      title: `Updated ${assetName(asset)}`,
      fields: [
        ["ID", asset.id, "id"],
        ["Business unit", asset.business_unit ?? "none"],
      ],
    });
  },
});
