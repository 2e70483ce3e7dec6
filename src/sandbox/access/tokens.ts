import type { CliSession, Token, Workspace } from "../model.ts";
import { USER_EMAIL } from "../platform.ts";
import { DEFAULT_SCOPES, grantable } from "./scopes.ts";

const PERSONAL_LIFETIME_DAYS = 90;

export type NewToken = Pick<Token, "type" | "name"> &
  Partial<Pick<Token, "scopes" | "expires_at" | "rbac_scopes">> & { secret?: string };

export function issueToken(workspace: Workspace, wanted: NewToken): Token {
  const { platform } = workspace;
  const { type, name, secret = platform.secret(`sbx_${type}`) } = wanted;
  const token: Token = {
    id: platform.id("tok"),
    type,
    name,
    scopes: wanted.scopes ?? DEFAULT_SCOPES[type],
    rbac_scopes: wanted.rbac_scopes ?? [],
    secret_prefix: secret.slice(0, type.length + 9),
    expires_at: wanted.expires_at ?? (type === "personal" ? platform.inDays(PERSONAL_LIFETIME_DAYS) : null),
    last_used_at: null,
    revoked_at: null,
    created_at: platform.iso(),
    meta: { secret, workspace },
  };
  platform.tokens.push(token);
  return token;
}

type DeviceSignIn = Omit<CliSession, "approved"> & { deviceName: string };

/** A second sign-in of the same client instance replaces the first. */
export function signInDevice(workspace: Workspace, wanted: DeviceSignIn): Token {
  const { instanceId, deviceName, profile, requested } = wanted;
  for (const earlier of workspace.platform.tokens) {
    if (earlier.meta.session?.instanceId === instanceId) earlier.revoked_at ??= workspace.platform.iso();
  }
  const scopes = grantable(workspace.role, requested);
  const token = issueToken(workspace, { type: "personal", name: deviceName, scopes });
  token.meta.session = { instanceId, profile, requested, approved: requested };
  return token;
}

export function ceilingOf(token: Token, session: CliSession): string[] {
  return grantable(token.meta.workspace.role, session.approved);
}

export function grantOf(token: Token, session: CliSession) {
  return {
    scopes: token.scopes,
    requested_scopes: session.requested,
    scope_ceiling: ceilingOf(token, session),
    scope_profile: session.profile,
  };
}

export function signInRecord(token: Token) {
  const { secret, workspace, session } = token.meta;
  return {
    api_token: secret,
    token_id: token.id,
    organization_id: workspace.id,
    organization_name: workspace.name,
    email: USER_EMAIL,
    device_name: token.name,
    expires_at: token.expires_at,
    ...(session && grantOf(token, session)),
  };
}
