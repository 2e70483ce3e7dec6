import type { MiddlewareHandler } from "hono";
import { type Call, refuse } from "../http/call.ts";
import type { Plan } from "../model.ts";
import type { Platform } from "../platform.ts";
import { isAdmin, requireScope } from "./access.ts";

// What a route asks of the caller, the workspace and the install.

/** Middleware that lets a request through unless `check` refuses it. */
const guard =
  (check: (call: Call) => void): MiddlewareHandler =>
  async (call, next) => {
    check(call);
    await next();
  };

export const needs = (scope: string): MiddlewareHandler => guard((call) => requireScope(call, scope));

export const onPlan = (...plans: Plan[]): MiddlewareHandler =>
  guard(({ var: { workspace } }) => {
    if (!plans.includes(workspace.plan)) refuse(403, `You need the plan ${plans.join(" or ")} for this`);
  });

export const asAdmin = guard((call) => {
  if (!isAdmin(call)) refuse(403, "Only an admin may do this");
});

export const unrestricted = guard(({ var: { token } }) => {
  if (token.rbac_scopes.length > 0) refuse(403, "A token with asset limits may not do this");
});

export function refuseUnpaid(platform: Platform, kind: "scan" | "chat", more: object = {}): never {
  refuse(402, `This workspace has no ${kind} credits left`, {
    code: "scan_credit_limit_reached",
    ...more,
    topup_url: `${platform.url}/settings/billing`,
  });
}

/** The sandbox is both kinds of install at once, unless a quirk makes it one. */
export const onInstall = (kind: "hosted" | "self-hosted"): MiddlewareHandler =>
  guard(({ var: { platform } }) => {
    if (platform.has(kind === "hosted" ? "self-hosted" : "hosted")) refuse(404, "Not found");
  });
