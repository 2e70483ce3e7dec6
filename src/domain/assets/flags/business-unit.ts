import { type Asset, allAssets } from "../../../api/assets.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import type { Flag, FlagScope, Traits } from "../../../cli/input.ts";
import { unsent } from "../../../cli/resource/fields.ts";
import { CliError, Exit, failedWith, usageError } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { A_SLIP, didYouMean, nearest } from "../../../input/near-match.ts";
import { union } from "../../../input/sets.ts";
import { textOf } from "../../../terminal/view.ts";
import { assets as assetCatalog } from "./catalog.ts";

/** What a flag adds whose unit goes through `resolveUnit`. */
export const CHECKS_UNIT = {
  operations: assetCatalog.operations,
  scopes: [{ scope: "assets:read", onlyFor: (_, { newUnit }) => !newUnit }] as FlagScope[],
} satisfies Traits;

/** `--business-unit` of a write. The command takes `NEW_UNIT` too, as `newUnit`. */
export function unitFlag(help: string): Flag<string | undefined> {
  return flag.id("unit", help, CHECKS_UNIT);
}

export const NEW_UNIT = unsent(
  flag.toggle("Accept a new business unit whose name looks like a typo of an existing one", {
    needs: ["businessUnit"],
  }),
);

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

/** A unit exists only as a label on assets. */
function unitsOf(assets: Asset[]): string[] {
  return union(assets.map(({ business_unit }) => textOf(business_unit))).filter(Boolean);
}

const notInUse = (typed: string, units: string[]): string =>
  `no asset is in the business unit ${typed}${didYouMean(typed, units)}`;

/** The unit that differs at most in letter case, unless several do. */
function spellingIn(units: string[], typed: string): string | undefined {
  if (units.includes(typed)) return typed;
  const [unit, ...others] = units.filter((known) => known.toLowerCase() === typed.toLowerCase());
  return others.length === 0 ? unit : undefined;
}

/** For a filter, which can match nothing with an unknown unit. */
export async function requireUnit(api: Api, typed: string): Promise<string> {
  const units = unitsOf(await allAssets(api));
  const unit = spellingIn(units, typed);
  if (!unit) throw new CliError(Exit.notFound, "not_found", notInUse(typed, units));
  return unit;
}

/**
 * Gives the unit to write for one that was typed. The platform takes any text, and a mistyped unit has no assets
 * and no events, so a near match is refused: of a unit in use, or of a new one that came earlier in this run. The
 * assets are read once, when first needed.
 */
export function unitResolver(
  { invocation, say }: Context,
  readAssets: () => Promise<Asset[]>,
): (typed: string) => Promise<string> {
  let inUse: Promise<string[]> | undefined;
  return async (typed) => {
    if (invocation.typed.newUnit) return typed;
    inUse ??= readAssets().then(unitsOf);
    const units = await inUse;
    const unit = spellingIn(units, typed);
    if (unit) return unit;
    if (nearest(typed, units, A_SLIP))
      throw usageError(notInUse(typed, units), "correct it, or for a new unit add --new-unit");
    say.warn(`the business unit ${typed} is new: no asset is in it yet`);
    units.push(typed);
    return typed;
  };
}

export async function resolveUnit(
  context: Context,
  api: Api,
  typed?: string,
  assets?: Asset[],
): Promise<string | undefined> {
  return typed && unitResolver(context, async () => assets ?? allAssets(api))(typed);
}
