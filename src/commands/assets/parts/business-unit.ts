import { allAssets } from "../../../api/assets.ts";
import { union, without } from "../../../auth/scopes.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import type { Flag } from "../../../cli/input.ts";
import { lookUp } from "../../../cli/steps/look-up.ts";
import { assets as assetCatalog } from "../../../domain/assets/catalog.ts";
import { CliError, Exit, failedWith } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { didYouMean } from "../../../input/near-match.ts";
import { textOf } from "../../../terminal/view.ts";

/** `--business-unit`, for `requireUnit` or `resolveUnit`. */
export function unitFlag(help: string): Flag<string | undefined> {
  return flag.id("unit", help, { operations: assetCatalog.operations });
}

/** For `.catch()`: a 403 that names no scope, to a request that sets a business unit, is about the plan. */
export function explainPlanLimit(
  unit: string | null | undefined,
  givenAs = "--business-unit",
): (error: unknown) => never {
  return (error) => {
    if (!unit || !failedWith(error, Exit.denied) || error.code === "insufficient_scope") throw error;
    // A token that is limited to another unit gets such a 403 too, so the platform's own words stay in.
    throw error.with({
      message: `a business unit needs the Enterprise plan, and a token that may use that unit. The platform says: ${error.message}`,
      fix: `leave out ${givenAs}, or move the workspace to the Enterprise plan`,
    });
  };
}

/** A unit exists only as a label on assets. Unset if those cannot be read. */
async function unitsInUse(context: Context, api: Api, what: string): Promise<string[] | undefined> {
  const assets = await lookUp(context, what, allAssets(api.quietly));
  return assets && union(assets.map(({ business_unit }) => textOf(business_unit))).filter(Boolean);
}

const notInUse = (typed: string, units: string[]): string =>
  `no asset is in the business unit ${typed}${didYouMean(typed, units)}`;

/** Resolves with the unit's spelling on its assets, or with why there is none. */
async function findUnit(context: Context, api: Api, typed: string): Promise<string | CliError> {
  const units = await unitsInUse(context, api, "--business-unit");
  if (!units || units.includes(typed)) return typed;
  const [unit, ...others] = units.filter((known) => known.toLowerCase() === typed.toLowerCase());
  return unit && others.length === 0
    ? unit
    : new CliError(Exit.notFound, "not_found", notInUse(typed, units));
}

/** For units in a file, which are sent as they are written. */
export async function warnOfUnknownUnits(context: Context, api: Api, typed: string[]): Promise<void> {
  const units = typed.length > 0 ? await unitsInUse(context, api, "business_unit") : undefined;
  for (const unit of units ? without(union(typed), units) : []) context.say.warn(notInUse(unit, units ?? []));
}

/** For a filter, which can match nothing with an unknown unit. */
export async function requireUnit(context: Context, api: Api, typed: string): Promise<string> {
  const unit = await findUnit(context, api, typed);
  if (typeof unit !== "string") throw unit;
  return unit;
}

/** For a webhook or a token, which may be made before its unit has any asset. */
export async function resolveUnit(context: Context, api: Api, typed?: string): Promise<string | undefined> {
  const unit = typed && (await findUnit(context, api, typed));
  if (!(unit instanceof CliError)) return unit;
  context.say.warn(unit.message);
  return typed;
}
