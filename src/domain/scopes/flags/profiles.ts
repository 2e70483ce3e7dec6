import { SCOPE_NAMES } from "../../../api/scopes.ts";
import type { ScopeRequest } from "../../../api/sessions.ts";
import { BUILT_IN_PROFILES, customScopes, type Profile, requestFor } from "../../../auth/profiles.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import type { Flag } from "../../../cli/input.ts";
import { usageError } from "../../../errors.ts";
import { union } from "../../../input/sets.ts";
import { parseChoices } from "../../../input/values.ts";

const PROFILE_LIST = `${BUILT_IN_PROFILES.map(({ name }) => name).join(", ")}, or one of your own`;

/** Profiles, and with `profile or scope` single scopes too. Which profiles exist is known only once the command runs. */
export function profilesFlag(help: string, takes: "profile" | "profile or scope"): Flag<string | undefined> {
  const parse = (typed: string[]): string | undefined => typed.join(" ") || undefined;
  return flag.several("profile", `${help}: ${PROFILE_LIST}`, parse, { completes: takes });
}

export const SCOPE_FLAGS = {
  scopeProfile: profilesFlag("The scopes, as one or more profiles", "profile"),
  scopes: flag.choices("scope", "The scopes, by name; see `pentestctl scopes list`", SCOPE_NAMES, {
    conflicts: ["scopeProfile"],
  }),
};

type ScopeInput = flag.Parsed<typeof SCOPE_FLAGS>;

export const scopeArguments = (help: string) =>
  flag.required(flag.argument(flag.choices("scope", help, SCOPE_NAMES)));

/** The request for what a `profilesFlag` was given. */
export function requestNamed(
  context: Context,
  typed: string,
  scopes: readonly string[] = SCOPE_NAMES,
): ScopeRequest {
  const { profiles } = context.preferences;
  const names = profiles.map(({ name }) => name);
  // Without a colon no scope is meant, and the error need not list them all.
  const isOfScopes = scopes.length > 0 && typed.includes(":");
  const chosen = union(
    parseChoices(
      typed,
      isOfScopes ? [...names, ...scopes] : names,
      isOfScopes ? "profile or scope" : "profile",
    ),
  );
  if (chosen.length === 0) throw usageError("no profile is named");
  return requestChosen(
    context,
    chosen.flatMap((name) => profiles.find((profile) => profile.name === name) ?? []),
    chosen.filter((name) => scopes.includes(name)),
  );
}

/** A project's profile was written by someone else, so its scopes are spelled out. */
export function requestChosen({ say }: Context, profiles: Profile[], scopes: string[] = []): ScopeRequest {
  for (const { name, scopes: own, projectFile } of profiles) {
    if (projectFile) say.line(`The profile ${name} is from ${projectFile}: ${own?.join(", ")}`);
  }
  return requestFor(profiles, scopes);
}

export function requestedScopes(
  context: Context,
  { scopes, scopeProfile }: ScopeInput,
): ScopeRequest | undefined {
  if (scopes) return customScopes(scopes);
  return scopeProfile === undefined ? undefined : requestNamed(context, scopeProfile, []);
}

/** The same flags for an API token, which takes only a list. */
export function tokenScopes(context: Context, input: ScopeInput): string[] | undefined {
  const request = requestedScopes(context, input);
  if (!request || "scopes" in request) return request?.scopes;
  throw usageError(
    `the profile ${request.scope_profile} is only for a browser sign-in; name another, or give --scopes`,
  );
}
