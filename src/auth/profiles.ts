import type { Grant, ScopeRequest } from "../api/sessions.ts";
import { usageError } from "../errors.ts";
import { type Scope, union } from "./scopes.ts";

const READ_ONLY: Scope[] = [
  "scans:read",
  "vulnerabilities:read",
  "dependencies:read",
  "assets:read",
  "integrations:read",
  "webhooks:read",
];
const TICKETS: Scope[] = ["vulnerabilities:read", "vulnerabilities:write", "integrations:read"];

export interface Profile {
  purpose: string;
  /** Unset for the platform's own profiles, which are sent by name. */
  scopes?: Scope[];
}

export const PROFILES = {
  everyday: {
    purpose: "Read, start pentests, triage and push tickets",
    scopes: [...READ_ONLY, "scans:write", "vulnerabilities:write"],
  },
  "read-only": { purpose: "Read pentests, findings, assets and webhooks", scopes: READ_ONLY },
  tickets: { purpose: "Preview and push tickets", scopes: TICKETS },
  ci: {
    purpose: "Start a pentest, gate on it and push tickets",
    scopes: [...TICKETS, "scans:read", "scans:write", "assets:read", "dependencies:read"],
  },
  webhooks: { purpose: "Manage webhooks (admins only)", scopes: ["webhooks:read", "webhooks:write"] },
  minimal: { purpose: "The least that the platform grants" },
  recommended: { purpose: "The platform's own default" },
  full: { purpose: "All that your role allows" },
} satisfies Record<string, Profile>;

export type ProfileName = keyof typeof PROFILES;

export const PROFILE_NAMES = Object.keys(PROFILES) as ProfileName[];
export const DEFAULT_PROFILE: ProfileName = "everyday";

export function profileScopes(name: ProfileName): Scope[] | undefined {
  const profile: Profile = PROFILES[name];
  return profile.scopes;
}

export function customScopes(scopes: readonly string[]): ScopeRequest {
  return { scope_profile: "custom", scopes: union(scopes) };
}

export function requestForProfiles(names: readonly ProfileName[]): ScopeRequest {
  const own = names.find((name) => !profileScopes(name));
  if (!own) return customScopes(names.flatMap((name) => profileScopes(name) ?? []));
  if (names.length > 1) {
    throw usageError(`${own} is the platform's own profile and does not combine with others`);
  }
  return { scope_profile: own };
}

/** The scopes that a request names; none for a profile of the platform's. */
export function scopesIn(request: ScopeRequest): string[] {
  return "scopes" in request ? request.scopes : [];
}

/** Asks again for what a sign-in last asked for, since a move to another workspace might otherwise reset it. */
export function sameScopesAs({ scope_profile, requested_scopes, scopes }: Grant): ScopeRequest {
  const own = PROFILE_NAMES.find((name) => name === scope_profile && !profileScopes(name));
  return own ? { scope_profile: own } : customScopes(requested_scopes ?? scopes);
}
