import type { MiddlewareHandler } from "hono";
import { isAdmin } from "./access.ts";
import { type Call, refuse } from "./http.ts";
import type { Plan } from "./model.ts";
import type { Platform } from "./platform.ts";

// What a route asks of the workspace, the install and the caller, besides a scope.

const check =
  (require: (call: Call) => void): MiddlewareHandler =>
  async (call, next) => {
    require(call);
    await next();
  };

export const onPlan = (...plans: Plan[]): MiddlewareHandler =>
  check(({ var: { workspace } }) => {
    if (!plans.includes(workspace.plan)) refuse(403, `You need the plan ${plans.join(" or ")} for this`);
  });

export const asAdmin = check((call) => {
  if (!isAdmin(call)) refuse(403, "Only an admin may do this");
});

export const unrestricted = check(({ var: { token } }) => {
  if (token.rbac_scopes.length > 0) refuse(403, "A token with asset limits may not do this");
});

/** The sandbox is both kinds of install at once, unless a quirk makes it one. */
export const onInstall = (platform: Platform, kind: "hosted" | "self-hosted"): MiddlewareHandler =>
  check(() => {
    if (platform.has(kind === "hosted" ? "self-hosted" : "hosted")) refuse(404, "Not found");
  });
