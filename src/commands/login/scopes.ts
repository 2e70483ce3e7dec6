import { getGrant, type ScopeRequest } from "../../api/sessions.ts";
import { changeGrant, currentRole } from "../../auth/grants.ts";
import { customScopes, EVERYDAY, scopesIn, unaskedBy } from "../../auth/profiles.ts";
import { roleForbids } from "../../auth/scopes.ts";
import type { Context } from "../../cli/context.ts";
import { pickProfiles } from "../../domain/scopes/flags/picker.ts";
import { type CliError, toCliError, usageError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { shared, union, without } from "../../input/sets.ts";
import { firstOf } from "../../terminal/words.ts";

/** What the flags say. Either may be left out. */
export interface ScopeWish {
  start?: ScopeRequest;
  ceiling?: ScopeRequest;
}

export interface ScopePlan {
  /** What the browser approves, and so the ceiling. */
  approve: ScopeRequest;
  start: ScopeRequest;
}

/** What a new sign-in holds, as far as the platform tells. */
export interface Held {
  scopes?: string[];
  ceiling?: string[];
  /** Why it may hold more than was asked for. */
  notNarrowed?: CliError;
}

/** The ceiling takes in the start, which by default is as much of `everyday` as fits below it. */
export function planScopes({ start: given, ceiling }: ScopeWish): ScopePlan {
  const start =
    given ??
    customScopes(ceiling && "scopes" in ceiling ? shared<string>(EVERYDAY, ceiling.scopes) : EVERYDAY);
  if (!ceiling || (given && ceiling.scope_profile === "minimal")) return { approve: start, start };
  if (ceiling.scope_profile === "full" || start.scope_profile === "minimal")
    return { approve: ceiling, start };
  if ("scopes" in start) {
    return {
      approve: "scopes" in ceiling ? customScopes([...start.scopes, ...ceiling.scopes]) : ceiling,
      start,
    };
  }
  if (start.scope_profile === ceiling.scope_profile) return { approve: start, start };
  throw usageError(`the profile ${start.scope_profile} may not fit below that --ceiling; use --ceiling full`);
}

export async function askForScopes(context: Context, { ceiling }: ScopeWish): Promise<ScopePlan> {
  const flag = "--scope-profile";
  if (!ceiling) {
    context.say.note("To get more scopes than you choose now, you will have to sign in again.");
    const wide = {
      name: "Approve all that your role allows, and start with less...",
      short: "approve all, and start with less",
      value: "wide",
      description: "`scopes add` and --elevate then need no browser. The same as --ceiling full.",
    } as const;
    const start = await pickProfiles(context, { message: "Which scopes?", flag }, [wide]);
    if (start !== "wide") return planScopes({ start });
  }
  const starts = context.preferences.profiles.filter(({ name, scopes }) => scopes || name === "minimal");
  const start = await pickProfiles(context, { message: "Which scopes to start with?", flag }, [], starts);
  return planScopes({ start, ceiling: ceiling ?? { scope_profile: "full" } });
}

/** Gives a new sign-in the scopes that it is to start with. It never fails, since the sign-in must still be stored. */
export async function narrow(api: Api, start: ScopeRequest, granted: string[] | undefined): Promise<Held> {
  const held: Held = { scopes: granted };
  try {
    const before = await getGrant(api);
    Object.assign(held, { scopes: before.scopes, ceiling: before.scope_ceiling ?? undefined });
    return { ...held, scopes: (await changeGrant(api, before, start)).grant.scopes };
  } catch (error) {
    return { ...held, notNarrowed: toCliError(error) };
  }
}

export async function reportScopes({ say }: Context, api: Api, plan: ScopePlan, held: Held): Promise<void> {
  const { scopes, ceiling = scopes } = held;
  if (!scopes || !ceiling) return;
  const usable = without(scopes, unaskedBy(plan.start));
  say.line(`Scopes: ${usable.join(", ")}`);
  const spare = without(ceiling, usable);
  if (spare.length > 0) say.line(`--elevate and \`scopes add\` can add: ${firstOf(spare, 8)}`);
  const withheld = union(without(scopesIn(plan.start), scopes), without(scopesIn(plan.approve), ceiling));
  if (withheld.length === 0) return;
  const role = await currentRole(api);
  const why = withheld.every((scope) => roleForbids(role, scope))
    ? `beyond the ${role} role`
    : `the platform caps scopes by role${plan.approve === plan.start ? "" : " and by the ceiling"}`;
  say.warn(`not granted: ${withheld.join(", ")} (${why})`);
}
