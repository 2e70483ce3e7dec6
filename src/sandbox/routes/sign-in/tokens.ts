import * as v from "valibot";
import { holds, requireScope, requireUnit, sees, unitsOf } from "../../access/access.ts";
import { issueToken } from "../../access/tokens.ts";
import { type Call, type Routes, refuse, withoutMeta } from "../../http/call.ts";
import { bodyOf, filled } from "../../http/requests.ts";
import type { Token } from "../../model.ts";
import { named } from "../../store.ts";
import { Scopes } from "./request-fields.ts";

const Create = v.object({
  type: v.picklist(["personal", "service"]),
  name: filled,
  scopes: v.optional(Scopes),
  expires_in_days: v.optional(v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(36_500))),
  expires_at: v.optional(v.pipe(v.string(), v.isoTimestamp())),
  rbac_scopes: v.optional(
    v.array(v.object({ type: v.picklist(["business_unit", "tag", "target"]), value: v.string() })),
    [],
  ),
});

export const tokenRoutes: Routes = (api, platform) => {
  const requireManager = (call: Call): void => {
    requireScope(call, "tokens:write");
    if (platform.has("token-rules") && call.var.token.rbac_scopes.length > 0) {
      refuse(403, "A token with rbac_scopes cannot manage tokens");
    }
  };
  const listsOnlyOwn = (token: Token): boolean =>
    platform.has("token-rules") &&
    token.type === "personal" &&
    token.rbac_scopes.length === 0 &&
    !holds(token, "tokens:write");
  const visibleTokens = ({ var: { token: caller, workspace } }: Call): Token[] =>
    platform.tokens.filter((token) => token.meta.workspace === workspace && sees(caller, ...unitsOf(token)));

  api.get("/tokens", (call) => {
    const onlyOwn = listsOnlyOwn(call.var.token);
    if (!onlyOwn) requireManager(call);
    const type = call.req.query("type");
    return call.json({
      tokens: visibleTokens(call)
        // A sandbox has one user, who owns every personal token.
        .filter((token) => !onlyOwn || token.type === "personal")
        .filter((token) => !type || token.type === type)
        .reverse()
        .map(withoutMeta),
    });
  });

  api.post("/tokens", async (call) => {
    requireManager(call);
    const { expires_in_days, ...body } = await bodyOf(call, Create);
    if (body.rbac_scopes.some(({ type }) => type !== "business_unit")) {
      refuse(422, "The sandbox limits tokens only by business unit");
    }
    for (const unit of body.rbac_scopes.length > 0 ? body.rbac_scopes.map(({ value }) => value) : [null]) {
      requireUnit(call, unit);
    }
    const expires_at = expires_in_days ? platform.inDays(expires_in_days) : body.expires_at;
    const token = issueToken(call.var.workspace, { ...body, expires_at });
    return call.json({ token: token.meta.secret, token_record: withoutMeta(token) }, 201);
  });

  api.delete("/tokens/:id", (call) => {
    requireManager(call);
    named(call, visibleTokens(call), "Token").revoked_at ??= platform.iso();
    return call.body(null, 204);
  });
};
