import * as flag from "../../../cli/flags.ts";
import { type FieldFlag, type FieldFlags, sentAs } from "../../../cli/resource/fields.ts";
import { usageError } from "../../../errors.ts";
import { NEW_UNIT, requireUnit, resolveUnit, unitFlag } from "./business-unit.ts";
import { assets } from "./catalog.ts";

// What domains and repositories have in common.

export const assetFilterFields = (plural: string): FieldFlags => ({
  search: flag.text("text", `Only ${plural} with this in their name`),
  businessUnit: sentAs(
    "business_unit",
    flag.id("unit", `Only the ${plural} of this business unit`, { operations: assets.operations }),
    (unit, _, api) => requireUnit(api, unit),
  ),
  tags: flag.list("tag", `Only ${plural} that have all these tags, separated by commas`),
});

export const BUSINESS_UNIT = sentAs(
  "business_unit",
  unitFlag("Put it in this business unit (Enterprise plan)"),
  (unit, context, api) => resolveUnit(context, api, unit),
);

export const TAGS = flag.list(
  "tag",
  "Set its tags, separated by commas; this replaces any that it has (Enterprise plan)",
);

export const NO_BUSINESS_UNIT = flag.toggle("Take it out of its business unit", {
  conflicts: ["businessUnit"],
});

export const LABEL_CHANGES: FieldFlags = {
  businessUnit: BUSINESS_UNIT,
  newUnit: NEW_UNIT,
  noBusinessUnit: sentAs("business_unit", NO_BUSINESS_UNIT, () => null),
  tags: TAGS,
  noTags: sentAs("tags", flag.toggle("Remove all its tags", { conflicts: ["tags"] }), () => []),
};

/** The name of a new asset, which may be pasted as a URL or a git remote. */
export function newAssetName(value: string, help: string, nameIn: (typed: string) => string): FieldFlag {
  const parse = (typed: string): string => {
    const name = nameIn(typed);
    if (/^[^\s,;@]+$/.test(name) && /[.:/]/.test(name)) return name;
    // What comes before an @ may be a password.
    throw usageError(`${name.includes("@") ? "that" : `"${name}"`} is not one ${value}. ${help}`);
  };
  return flag.asked(flag.argument(flag.single(value, help, parse)));
}
