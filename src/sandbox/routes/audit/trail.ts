import type { MiddlewareHandler } from "hono";
import { routePath } from "hono/route";
import { actorOf } from "../../access/access.ts";
import type { Call } from "../../http/call.ts";
import type { Token } from "../../model.ts";
import { type Platform, USER_EMAIL } from "../../platform.ts";
import { records } from "../../store.ts";
import { userIdOf } from "../organization/members.ts";

export interface AuditEvent {
  id: string;
  action: string;
  resource_type: string;
  resource_id: string | null;
  actor_id: string;
  actor_email: string | null;
  ip_address: string;
  metadata: object;
  created_at: string;
}

const SAMPLE_COUNT = 120;
const SAMPLE_ACTORS = [USER_EMAIL, "ada@acme.example", "dana@acme.example"];
const SAMPLE_ACTIONS = [
  "session.created",
  "scan.created",
  "vulnerability.updated",
  "vulnerability.pushed",
  "domain.updated",
  "member.invited",
  "token.created",
];

const person = (email: string) => ({ actor_id: userIdOf(email), actor_email: email });

export const eventsOf = records(({ platform }) =>
  Array.from({ length: SAMPLE_COUNT }, (_, index): AuditEvent => {
    const action = SAMPLE_ACTIONS[index % SAMPLE_ACTIONS.length] as string;
    const resource_type = action.replace(/\..*/, "");
    return {
      id: `audit_${index + 1}`,
      action,
      resource_type,
      resource_id: `${resource_type}_old${index + 1}`,
      ...person(SAMPLE_ACTORS[index % SAMPLE_ACTORS.length] as string),
      ip_address: `203.0.113.${10 + (index % SAMPLE_ACTORS.length)}`,
      metadata: { via: "dashboard" },
      created_at: platform.daysAgo((SAMPLE_COUNT - index) / 2),
    };
  }),
);

/** Kinds of resource whose routes lie under another's. Otherwise a path's first word is the kind. */
const NESTED = /^(members|invitations|session|test-users|policies|sources|images|registries|deliveries)$/;
const BY_METHOD: Record<string, string> = { POST: "created", DELETE: "deleted" };
const RENAMED: Record<string, string> = {
  "member.created": "member.invited",
  "scan.cancel": "scan.cancelled",
  "vulnerability.push": "vulnerability.pushed",
  "cli.login.poll": "session.created",
  "cli.login.complete": "session.created",
};

/** Names a write after its route, so that a new route is logged without being listed here. */
function actionOf(call: Call): { action: string; id?: string } {
  const words = routePath(call).split("/").slice(3);
  const start = words.findLastIndex((word) => NESTED.test(word));
  const [kind = "", ...rest] = words.slice(Math.max(start, 0));
  const parts = rest.filter((word) => !word.startsWith(":"));
  const { method } = call.req;
  if (method !== "POST" || parts.length === 0) parts.push(BY_METHOD[method] ?? "updated");
  const singular = kind.replace(/ies$/, "y").replace(/s$/, "");
  const action = [singular, ...parts].join(".").replaceAll("-", "_");
  const parameter = rest.join("/").match(/:(\w+)/)?.[1];
  return { action: RENAMED[action] ?? action, id: parameter && call.req.param(parameter) };
}

/** The id of what a request created. Answers give it as `id` or as `scan_id` and the like, at any depth. */
function idIn(answer: unknown): string | undefined {
  if (typeof answer !== "object" || answer === null) return undefined;
  const own = Object.entries(answer).find(([key, id]) => /(^|_)id$/.test(key) && typeof id === "string");
  return own?.[1] ?? Object.values(answer).map(idIn).find(Boolean);
}

/** Logs each write that succeeds. Bodies can hold secrets, so only ids are logged. */
export function auditTrail(platform: Platform): MiddlewareHandler {
  return async (call: Call, next) => {
    await next();
    const { method, path } = call.req;
    if (method === "GET" || method === "HEAD" || !call.finalized || !call.res.ok) return;
    const answer: unknown = await call.res
      .clone()
      .json()
      .catch(() => null);
    const made = idIn(answer);
    // A sign-in request has no token, so it is logged under the token that it creates.
    const token: Token | undefined = call.var.token ?? platform.tokens.find(({ id }) => id === made);
    if (!token) return;
    const { action, id } = actionOf(call);
    eventsOf(call.var.workspace ?? token.meta.workspace).push({
      id: platform.id("audit"),
      action,
      resource_type: action.replace(/\..*/, ""),
      resource_id: id ?? made ?? null,
      ...(token.type === "personal" ? person(actorOf(token)) : { actor_id: token.id, actor_email: null }),
      ip_address: "127.0.0.1",
      metadata: { via: "api", token_id: token.id, request: `${method} ${path}` },
      created_at: platform.iso(),
    });
  };
}
