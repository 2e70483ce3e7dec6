import { SCOPE_NAMES } from "../api/scopes.ts";
import { type Grant, knownWorkspaces, type ScopeRequest, setGrant } from "../api/sessions.ts";
import { fixIfUnknown } from "../errors.ts";
import type { Api } from "../http/client.ts";
import { shared, union, without } from "../input/sets.ts";
import { inferUnaskedScopes } from "../migrations/unasked-scopes.ts";
import type { StoredAccount } from "./accounts.ts";
import { commandLine, loginCommand } from "./printed-commands.ts";
import { customScopes, scopesIn } from "./profiles.ts";
import { isAdminOnly, roleForbids } from "./scopes.ts";

export interface GrantChange {
  grant: Grant;
  gained: string[];
  /** Asked for, and not granted. */
  withheld: string[];
}

/** What bounds a device sign-in. Either part may be unknown. */
export interface Bounds {
  grant?: Grant;
  role?: string;
}

/** Why a scope is missing, and the one thing to do about it. */
export interface Remedy {
  obstacle: "none" | "ceiling" | "role";
  why: string;
  fix: string;
}

export async function currentRole(api: Api): Promise<string | undefined> {
  return (await knownWorkspaces(api)).find(({ current }) => current)?.role ?? undefined;
}

/** The scopes that a sign-in holds only because the platform always grants them. Without its grant: those that may be. */
export function unaskedIn(grant: Grant | undefined, { signIn }: StoredAccount): string[] {
  const unasked = signIn.unasked_scopes ?? inferUnaskedScopes(grant);
  return grant ? shared(unasked, grant.scopes) : unasked;
}

/** The scopes that commands may use. A request for more starts from these, so that it asks for nothing by accident. */
export const usableIn = (grant: Grant, stored: StoredAccount): string[] =>
  without(grant.scopes, unaskedIn(grant, stored));

/** The fix for a scope that the platform withholds although it is within the ceiling. */
export const ASK_ABOUT_ROLE = "ask an admin of the workspace what your role allows";

/** An unknown ceiling rules nothing out. */
export const isWithinCeiling = (grant: Grant | undefined, scope: string): boolean =>
  grant?.scope_ceiling?.includes(scope) ?? true;

/** The server may refuse a whole list for one scope past the ceiling, so only those within it are sent. */
export async function changeGrant(
  api: Api,
  before: Grant,
  request: ScopeRequest,
  stored?: StoredAccount,
  { repeatable = false } = {},
): Promise<GrantChange> {
  const asked = scopesIn(request);
  const within = asked.filter((scope) => isWithinCeiling(before, scope));
  const changed = await setGrant(
    api,
    "scopes" in request ? customScopes(within) : request,
    before,
    repeatable,
  ).catch(fixIfUnknown(commandLine(stored, "scopes", "show")));
  return {
    grant: { ...before, ...changed },
    gained: without(changed.scopes, before.scopes),
    withheld: without("scopes" in request ? asked : beyondCeiling(request, before, changed), changed.scopes),
  };
}

/** What a profile of the platform's stands for, as far as the ceiling rules it out. The platform caps it silently. */
function beyondCeiling({ scope_profile }: ScopeRequest, before: Grant, after: Grant): string[] {
  const meant = union<string>(after.requested_scopes ?? [], scope_profile === "full" ? SCOPE_NAMES : []);
  return without(meant, after.scope_ceiling ?? before.scope_ceiling ?? meant);
}

/** `it` stands for the scope in the reason. */
export function roleRemedy(
  role: string | undefined,
  scope: string,
  then = "sign in again",
  it = "it",
): Remedy {
  const needed = isAdminOnly(scope) ? "the admin role" : "the analyst or admin role";
  return {
    obstacle: "role",
    why: `the ${role} role cannot hold ${it}`,
    fix: `ask an admin of the workspace for ${needed}, then ${then}`,
  };
}

interface Wish {
  /** The platform's profile that holds the scopes. */
  profile?: string;
  /** They are wanted only for a run, so a new sign-in need only approve them. */
  isBrief?: boolean;
}

/** How a device sign-in gets scopes that it lacks. */
export function remedyFor(
  stored: StoredAccount,
  { grant, role }: Bounds,
  missing: string[],
  { profile, isBrief }: Wish = {},
): Remedy {
  const ceiling = grant?.scope_ceiling ?? undefined;
  const forbidden = missing.find((scope) => roleForbids(role, scope, ceiling));
  const isOne = missing.length === 1;
  if (forbidden) return roleRemedy(role, forbidden, undefined, isOne ? undefined : forbidden);
  if (!grant || !ceiling || missing.every((scope) => ceiling.includes(scope))) {
    return {
      obstacle: "none",
      why: "the platform left it out",
      fix: commandLine(stored, "scopes", "add", ...missing),
    };
  }
  const own = without(usableIn(grant, stored), stored.signIn.elevation?.scopes ?? []);
  const start = isBrief ? own : union(own, missing);
  // A new sign-in must not lose what this one could add.
  const more = without(union(ceiling, missing), start);
  const wanted = profile
    ? ["--scope-profile", profile]
    : ["--scopes", start.join(","), ...(more.length > 0 ? ["--ceiling", more.join(",")] : [])];
  const fix = loginCommand(stored, ...wanted);
  const why = isOne
    ? "it was not approved at sign-in"
    : `${without(missing, ceiling).join(", ")} must be approved in the browser`;
  return { obstacle: "ceiling", why, fix };
}
