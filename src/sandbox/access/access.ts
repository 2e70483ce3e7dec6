import type { MiddlewareHandler } from "hono";
import { type Call, refuse } from "../http/call.ts";
import type { Finding, Token } from "../model.ts";
import { type Platform, USER_EMAIL } from "../platform.ts";
import { leastRole, roleHolds } from "./scopes.ts";

/** These answer whatever workspace a request is pinned to, so that a client can recover from a switch. */
const RECOVERY_ROUTES = /^\/api\/v1\/(cli\/session|workspaces)/;

export function authenticate(platform: Platform): MiddlewareHandler {
  return async (call, next) => {
    const secret = call.req.header("authorization")?.match(/^Bearer (.+)$/)?.[1];
    const token = platform.tokens.find(({ meta }) => meta.secret === secret);
    if (!token) refuse(401, "Missing or invalid API token");
    if (token.revoked_at) refuse(401, "This token was revoked");
    if (token.expires_at && Date.parse(token.expires_at) <= platform.now()) {
      refuse(401, "This token has expired");
    }

    const { workspace, session } = token.meta;
    const header = `${platform.headerPrefix}-Workspace`;
    const pin = call.req.header(header);
    if (!RECOVERY_ROUTES.test(call.req.path)) {
      if (session && !pin && !platform.has("optional-pin")) {
        refuse(400, `A CLI session must send the header ${header}`);
      }
      if (pin && pin !== workspace.id) {
        const more = { code: "workspace_session_changed", current_organization_id: workspace.id };
        refuse(409, "The token is in another workspace", more);
      }
    }
    token.last_used_at = platform.iso();
    call.set("platform", platform);
    call.set("token", token);
    call.set("workspace", workspace);
    await next();
  };
}

const isBeyondRole = (token: Token, scope: string): boolean =>
  token.type === "personal" && !roleHolds(token.meta.workspace.role, scope);

export function holds(token: Token, scope: string): boolean {
  return token.scopes.includes(scope) && !isBeyondRole(token, scope);
}

export function requireScope(call: Call, scope: string): void {
  const { token } = call.var;
  if (holds(token, scope)) return;
  const { origin } = new URL(call.req.url);
  const hint = isBeyondRole(token, scope)
    ? `Ask an admin to change your role to ${leastRole(scope)}.`
    : token.meta.session
      ? "Set the session's scope profile to full: pentestctl scopes set full"
      : `Create a token with ${scope} at ${origin}/settings/tokens`;
  const more = { code: "insufficient_scope", required_scope: scope, hint, docs: `${origin}/docs/scopes` };
  refuse(403, `This token lacks the scope ${scope}`, more);
}

/** A service key acts for no user. */
export function actorOf(token: Token): string {
  return token.type === "personal" ? USER_EMAIL : token.id;
}

/** A service key acts for the workspace, and counts as an admin. */
export const isAdmin = ({ var: { token, workspace } }: Call): boolean =>
  token.type === "service" || workspace.role === "admin";

/** The business units that a token is limited to; none if it sees the whole workspace. */
export function unitsOf(token: Token): string[] {
  return token.rbac_scopes.filter(({ type }) => type === "business_unit").map(({ value }) => value);
}

/** Whether a token may see something that belongs to any of these units. */
export function sees(token: Token, ...units: (string | null)[]): boolean {
  return token.rbac_scopes.length === 0 || unitsOf(token).some((unit) => units.includes(unit));
}

export function seesFinding(token: Token, finding: Finding): boolean {
  return sees(token, finding.meta.asset?.business_unit ?? null);
}

/** For a request that puts something in a business unit, or with `null` in none. */
export function requireUnit(call: Call, unit: string | null): void {
  const { token, workspace } = call.var;
  if (unit !== null && workspace.plan !== "enterprise") {
    refuse(403, "Business units need the Enterprise plan (rbac)");
  }
  if (!sees(token, unit)) {
    refuse(403, `This token is limited to the business unit ${unitsOf(token).join(", ")}`);
  }
}
