import type { Grant } from "../api/sessions.ts";
import { sameScopesAs, unaskedBy } from "../auth/profiles.ts";
import { ALWAYS_GRANTED } from "../auth/scopes.ts";

/**
 * Releases up to 0.2.0 stored a sign-in without `unasked_scopes`, so they are worked out from the request that the
 * platform remembers. Until that `grant` has been read, any scope that is always granted may be one.
 */
export function inferUnaskedScopes(grant?: Grant): string[] {
  return grant ? unaskedBy(sameScopesAs(grant)) : ALWAYS_GRANTED;
}
