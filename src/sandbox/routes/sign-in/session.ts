import * as v from "valibot";
import { asAdmin, needs } from "../../access/guards.ts";
import { grantable } from "../../access/scopes.ts";
import { ceilingOf, grantOf, signInRecord } from "../../access/tokens.ts";
import { type Call, type Routes, refuse } from "../../http/call.ts";
import { bodyOf, filled } from "../../http/requests.ts";
import type { CliSession, Token } from "../../model.ts";
import { addWorkspace } from "../../simulation/records.ts";
import { named } from "../../store.ts";
import { chosenScopes, DEVICE, SCOPE_CHOICE } from "./request-fields.ts";

function sessionOf(call: Call): CliSession {
  return (
    call.var.token.meta.session ?? refuse(403, "Only a CLI session can use this route, not an API token")
  );
}

function requirePerson(call: Call, action: string): void {
  if (call.var.token.type !== "personal") {
    refuse(403, `A service key belongs to one workspace, and cannot ${action}`);
  }
}

function regrant(token: Token, session: CliSession): void {
  const ceiling = ceilingOf(token, session);
  token.scopes = grantable(token.meta.workspace.role, session.requested).filter((scope) =>
    ceiling.includes(scope),
  );
}

export const sessionRoutes: Routes = (api, platform) => {
  api.get("/cli/session", (call) => {
    const { token, workspace } = call.var;
    return call.json({
      organization_id: workspace.id,
      device_name: token.name,
      ...grantOf(token, sessionOf(call)),
    });
  });

  api.patch("/cli/session", async (call) => {
    const { token } = call.var;
    const session = sessionOf(call);
    const choice = chosenScopes(await bodyOf(call, v.object(SCOPE_CHOICE)));
    const beyond = choice.requested.filter((scope) => !ceilingOf(token, session).includes(scope));
    if (choice.profile === "custom" && beyond.length > 0) {
      refuse(403, `Beyond this session's ceiling: ${beyond.join(", ")}`);
    }
    regrant(token, Object.assign(session, choice));
    return call.json(grantOf(token, session));
  });

  api.delete("/cli/session", (call) => {
    sessionOf(call);
    call.var.token.revoked_at = platform.iso();
    return call.body(null, 204);
  });

  api.get("/workspaces", (call) => {
    requirePerson(call, "list them");
    const current = call.var.workspace;
    return call.json({
      workspaces: platform.workspaces.map(({ id, name, role }) => ({
        id,
        name,
        role,
        current: id === current.id,
      })),
    });
  });

  api.post("/workspaces", needs("organizations:write"), asAdmin, async (call) => {
    requirePerson(call, "make another");
    const { name } = await bodyOf(call, v.object({ name: filled }));
    const workspace = { id: platform.id("org"), name, role: "admin" } as const;
    addWorkspace(platform, { ...workspace, plan: "free", providers: [], groupsByPentest: false });
    return call.json({ workspace }, 201);
  });

  api.post("/workspaces/:id/token", async (call) => {
    const { token } = call.var;
    const session = sessionOf(call);
    const body = await bodyOf(call, v.object({ ...DEVICE, ...SCOPE_CHOICE }));
    const workspace = named(call, platform.workspaces, "Workspace");
    if (platform.strikesOnce("token-conflict")) {
      refuse(409, "Another request is changing this token", { code: "token_conflict" });
    }
    if (body.scope_profile || body.scopes) Object.assign(session, chosenScopes(body));
    token.meta.workspace = workspace;
    regrant(token, session);
    return call.json(signInRecord(token));
  });
};
