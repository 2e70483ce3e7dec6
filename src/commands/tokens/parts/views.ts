import type { Token } from "../../../api/tokens.ts";
import { expiryState } from "../../../auth/expiry.ts";
import { isRecord } from "../../../input/json.ts";
import { textOf } from "../../../terminal/view.ts";

export function tokenState(token: Token, now: number): string {
  return token.revoked_at ? "revoked" : expiryState(token.expires_at, now);
}

/** The business units, tags or targets that a token is limited to. */
export function limitsOf({ rbac_scopes }: Partial<Token>): string[] {
  return (Array.isArray(rbac_scopes) ? rbac_scopes : []).filter(isRecord).map(({ value }) => textOf(value));
}
