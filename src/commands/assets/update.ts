import { allAssets, assetName, setBusinessUnit } from "../../api/assets.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { assets, withNameAndType } from "../../domain/assets/catalog.ts";
import { findAsset } from "../../domain/assets/targets.ts";
import { fixIfUnknown } from "../../errors.ts";
import { explainPlanLimit } from "./parts/business-unit.ts";
import { BUSINESS_UNIT, NO_BUSINESS_UNIT } from "./parts/fields.ts";

export default defineCommand({
  summary: "Set an asset's business unit",
  about:
    "An asset's business unit decides which restricted tokens can see it, and which webhooks get its events.",
  effect: "write",
  scopes: ["assets:read", "assets:write"],
  operations: ["PATCH /domains/{domainId}", "PATCH /repositories/{repositoryId}", ...assets.operations],
  input: {
    asset: flag.required(
      flag.argument(flag.id("asset", "A domain or repository, by id or name", { completes: assets })),
    ),
    businessUnit: flag.requiredUnless(["noBusinessUnit"], BUSINESS_UNIT),
    noBusinessUnit: NO_BUSINESS_UNIT,
  },
  examples: ["pentestctl assets update admin.acme.example --business-unit retail"],

  async run(context, input) {
    const { api, announce, command } = await connect(context);
    const all = await allAssets(api);
    const found = findAsset(input.asset, all);
    const twin = all.find(
      ({ id, business_unit: unit }) => id !== found.id && isOtherSpelling(unit, input.businessUnit),
    );
    if (twin)
      context.say.warn(`other assets spell it ${twin.business_unit}, which may count as another unit`);
    announce();
    const check = command("assets", "list", "--search", assetName(found));
    const asset = await setBusinessUnit(api, found, input.businessUnit ?? null)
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

function isOtherSpelling(unit: unknown, typed: string | undefined): boolean {
  return typeof unit === "string" && unit !== typed && unit.toLowerCase() === typed?.toLowerCase();
}
