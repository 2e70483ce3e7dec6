import type { Role } from "../model.ts";

// Written apart from the client's tables, so that a mistake in one shows up against the other.

const pairs = (areas: string): string[] =>
  areas.split(" ").flatMap((area) => [`${area}:read`, `${area}:write`]);

export const ALL_SCOPES = [
  ...pairs(
    "scans vulnerabilities schedules assets pr_reviews connectors knowledge integrations chat test_users",
  ),
  ...pairs("organizations members invitations webhooks llm discovery supply_chain billing containers"),
  ..."scans:message dependencies:read uploads:write analytics:read audit:read tokens:write license:read logs:read".split(
    " ",
  ),
];

const PERSONAL = [...pairs("scans vulnerabilities schedules"), "assets:read"];

export const DEFAULT_SCOPES = { personal: PERSONAL, service: [...PERSONAL, "webhooks:read"] };
export const MINIMUM_SCOPES = ["scans:read", "scans:write", "billing:read"];
export const NAMED_PROFILES = {
  minimal: MINIMUM_SCOPES,
  recommended: [...PERSONAL, "uploads:write", ...pairs("billing")],
  full: ALL_SCOPES,
};

const RANK: Role[] = ["viewer", "analyst", "admin"];

export function leastRole(scope: string): Role {
  if (scope === "webhooks:write" || scope === "tokens:write") return "admin";
  return scope.endsWith(":read") || MINIMUM_SCOPES.includes(scope) ? "viewer" : "analyst";
}

export function roleHolds(role: Role, scope: string): boolean {
  return RANK.indexOf(role) >= RANK.indexOf(leastRole(scope));
}

/** The minimum is always added, and the role caps the rest. */
export function grantable(role: Role, asked: string[]): string[] {
  return [...new Set([...asked, ...MINIMUM_SCOPES])].filter((scope) => roleHolds(role, scope));
}
