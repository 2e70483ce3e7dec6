import type { Scope } from "../api/scopes.ts";

/** The write scopes that the platform gives every sign-in, whatever it asked for. */
export const ALWAYS_GRANTED: string[] = ["scans:write"] satisfies Scope[];

export function isAdminOnly(scope: string): boolean {
  return scope === "webhooks:write" || scope === "tokens:write";
}

export function isWriteScope(scope: string): boolean {
  return !scope.endsWith(":read");
}

/**
 * Whether a role is known to rule a scope out. Beyond the admin-only ones this is an assumption, so it is
 * applied only to a scope that the server has left out of the ceiling as well.
 */
export function roleForbids(role: string | null | undefined, scope: string, ceiling: string[] = []): boolean {
  if (role !== "viewer" && role !== "analyst") return false;
  return isAdminOnly(scope) || (role === "viewer" && isWriteScope(scope) && !ceiling.includes(scope));
}
