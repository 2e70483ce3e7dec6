import type { Token } from "../../api/tokens.ts";
import { expiryState } from "../../auth/expiry.ts";
import { resource } from "../../cli/resource/verbs.ts";
import { isRecord } from "../../input/json.ts";
import { textOf } from "../../terminal/view.ts";

export const tokens = resource({
  noun: "token",
  routes: "tokens",
  name: "name",
  link: "token",
  example: "tok_5689059a",
  isCurrent: ({ revoked_at }) => !revoked_at,
  derive: ({ revoked_at, expires_at }, now) => ({
    state: revoked_at ? "revoked" : expiryState(expires_at, now),
  }),
  columns: [
    ["State", "state", "state"],
    ["Type", "type"],
    ["Name", "name"],
    ["Expires", "expires_at", "time"],
    ["Last used", "last_used_at", "time"],
    ["Limited to", limitsOf],
    ["Scopes", "scopes"],
  ],
});

/** The business units, tags or targets that a token is limited to. */
export function limitsOf({ rbac_scopes }: Partial<Token>): string[] {
  return (Array.isArray(rbac_scopes) ? rbac_scopes : []).filter(isRecord).map(({ value }) => textOf(value));
}
