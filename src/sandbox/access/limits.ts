import type { MiddlewareHandler } from "hono";
import { guard, refuse } from "../http/call.ts";
import type { Plan } from "../model.ts";
import type { Platform } from "../platform.ts";
import { isAdmin } from "./access.ts";

// What a route asks of the workspace, the install and the caller, besides a scope.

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
