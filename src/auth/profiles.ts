import type { Scope } from "../api/scopes.ts";
import type { Grant, ScopeRequest } from "../api/sessions.ts";
import { usageError } from "../errors.ts";
import { union, without } from "../input/sets.ts";
import { ALWAYS_GRANTED } from "./scopes.ts";

const READ_ONLY: Scope[] = [
  "scans:read",
  "vulnerabilities:read",
  "dependencies:read",
  "assets:read",
  "integrations:read",
  "webhooks:read",
];
const PUSH: Scope[] = ["vulnerabilities:read", "vulnerabilities:write", "integrations:read"];
const TICKETS: Scope[] = [...PUSH, "scans:read", "assets:read", "dependencies:read"];
const CI: Scope[] = [...PUSH, "scans:read", "scans:write", "assets:read", "dependencies:read"];

const FILE_AREAS = ["assets", "test_users", "schedules", "pr_reviews", "knowledge", "webhooks"] as const;
const DRIFT = FILE_AREAS.map((area): Scope => `${area}:read`);

export interface Profile {
  name: string;
  purpose: string;
  /** Unset for the platform's own profiles, which are sent by name. */
  scopes?: Scope[];
  /** Set for one that came with a project. */
  projectFile?: string;
  /** It came after people could have a profile of this name, so theirs takes its place. */
  yields?: boolean;
}

export const EVERYDAY: Scope[] = [...READ_ONLY, "scans:write", "vulnerabilities:write", "uploads:write"];

export const BUILT_IN_PROFILES: Profile[] = [
  { name: "everyday", purpose: "Read, scan targets and source, triage and push tickets", scopes: EVERYDAY },
  { name: "read-only", purpose: "Read pentests, findings, assets and webhooks", scopes: READ_ONLY },
  { name: "tickets", purpose: "Preview and push tickets", scopes: TICKETS },
  { name: "ci", purpose: "Start a pentest, gate on it and push tickets", scopes: CI },
  {
    name: "webhooks",
    purpose: "Manage webhooks (admins only)",
    scopes: ["webhooks:read", "webhooks:write", "assets:read"],
  },
  {
    name: "source",
    purpose: "As ci, and upload a working tree",
    scopes: [...CI, "uploads:write"],
    yields: true,
  },
  {
    name: "reviews",
    purpose: "Start the review of a pull request, and gate on it",
    scopes: ["assets:read", "pr_reviews:read", "pr_reviews:write"],
    yields: true,
  },
  {
    name: "drift",
    purpose: "Export the workspace, and check it against a file",
    scopes: DRIFT,
    yields: true,
  },
  {
    name: "workspace",
    purpose: "Apply a workspace file",
    scopes: [...DRIFT, ...FILE_AREAS.map((area): Scope => `${area}:write`)],
    yields: true,
  },
  { name: "minimal", purpose: "The least that the platform grants" },
  { name: "recommended", purpose: "The platform's own default" },
  { name: "full", purpose: "All that your role allows" },
];

/** A name has no colon, so that it cannot be taken for a scope. */
export function parseProfileName(typed: string): string {
  if (/^[a-z\d][\w-]{0,39}$/i.test(typed)) return typed;
  throw usageError(
    `"${typed.slice(0, 60)}" cannot name a profile; use up to 40 letters, digits, dashes and underscores`,
  );
}

/** `readonly` would pass for `read-only`. */
export function isSameName(one: string, other: string): boolean {
  const letters = (name: string): string => name.toLowerCase().replace(/[-_]/g, "");
  return letters(one) === letters(other);
}

export function customScopes(scopes: readonly string[]): ScopeRequest {
  return { scope_profile: "custom", scopes: union(scopes) };
}

/** One request for several profiles and single scopes. */
export function requestFor(profiles: readonly Profile[], scopes: readonly string[] = []): ScopeRequest {
  const own = profiles.find((profile) => !profile.scopes);
  if (!own) return customScopes([...profiles.flatMap((profile) => profile.scopes ?? []), ...scopes]);
  if (profiles.length + scopes.length > 1) {
    throw usageError(`${own.name} is the platform's own profile and does not combine with others`);
  }
  return { scope_profile: own.name };
}

/** The scopes that a request names; none for a profile of the platform's. */
export function scopesIn(request: ScopeRequest): string[] {
  return "scopes" in request ? request.scopes : [];
}

/** What the platform will grant on top of a request. Commands do not use these scopes without --elevate. */
export function unaskedBy(request: ScopeRequest): string[] {
  return "scopes" in request ? without(ALWAYS_GRANTED, request.scopes) : [];
}

/** Asks again for what a sign-in last asked for, since a move to another workspace might otherwise reset it. */
export function sameScopesAs({ scope_profile, requested_scopes, scopes }: Grant): ScopeRequest {
  const own = BUILT_IN_PROFILES.find((profile) => profile.name === scope_profile && !profile.scopes);
  return own ? { scope_profile: own.name } : customScopes(requested_scopes ?? scopes);
}

/** A request as a command line names it. */
export function namesIn(request: ScopeRequest): string {
  return "scopes" in request ? request.scopes.join(",") || "minimal" : request.scope_profile;
}
