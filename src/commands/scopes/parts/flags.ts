import type { ScopeRequest } from "../../../api/sessions.ts";
import {
  customScopes,
  PROFILE_NAMES,
  PROFILES,
  type ProfileName,
  profileScopes,
  requestForProfiles,
} from "../../../auth/profiles.ts";
import { SCOPE_NAMES } from "../../../auth/scopes.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import { usageError } from "../../../errors.ts";
import type { Choice } from "../../../terminal/prompts.ts";

export const SCOPE_FLAGS = {
  scopeProfile: flag.choices("profile", "The scopes, as one or more profiles", PROFILE_NAMES),
  scopes: flag.choices("scope", "The scopes, by name; see `pentestctl scopes list`", SCOPE_NAMES, {
    conflicts: ["scopeProfile"],
  }),
};

export function requestedScopes(input: flag.Parsed<typeof SCOPE_FLAGS>): ScopeRequest | undefined {
  return input.scopes
    ? customScopes(input.scopes)
    : input.scopeProfile && requestForProfiles(input.scopeProfile);
}

/** The same flags for an API token, which takes only a list. */
export function tokenScopes(input: flag.Parsed<typeof SCOPE_FLAGS>): string[] | undefined {
  const request = requestedScopes(input);
  if (!request || "scopes" in request) return request?.scopes;
  throw usageError(
    `the profile ${request.scope_profile} is only for a browser sign-in; name another, or give --scopes`,
  );
}

export const scopeArguments = (help: string) =>
  flag.required(flag.argument(flag.choices("scope", help, SCOPE_NAMES)));

export async function pickProfiles({ ask }: Context, flagName: string): Promise<ProfileName[]> {
  const choiceOf = (name: ProfileName): Choice<ProfileName> => ({
    name: `${name.padEnd(12)} ${PROFILES[name].purpose}`,
    short: name,
    value: name,
    description: profileScopes(name)?.join(", "),
  });
  const several: Choice<"several"> = { name: "Combine several...", value: "several" };
  const one = await ask.pickOne<ProfileName | "several">({ message: "Which scopes?", flag: flagName }, [
    ...PROFILE_NAMES.map(choiceOf),
    several,
  ]);
  return one !== "several"
    ? [one]
    : ask.pickMany(
        { message: "Which profiles?", flag: flagName },
        PROFILE_NAMES.filter(profileScopes).map(choiceOf),
      );
}
