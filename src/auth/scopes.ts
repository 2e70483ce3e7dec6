/** Every scope of the platform, and what it lets a token do. A star marks a meaning that is not published. */
export const SCOPES = {
  "scans:read": "See pentests, retests and templates",
  "scans:write": "Start and manage pentests, which spends credits",
  "scans:message": "Send messages to a pentest*",
  "vulnerabilities:read": "See findings, their history and fix PRs",
  "vulnerabilities:write": "Change findings and push them as tickets",
  "dependencies:read": "See dependency findings",
  "schedules:read": "See scheduled pentests",
  "schedules:write": "Manage scheduled pentests",
  "assets:read": "See domains and repositories",
  "assets:write": "Manage domains and repositories",
  "pr_reviews:read": "See pull request reviews and their settings",
  "pr_reviews:write": "Start pull request reviews and change their settings",
  "connectors:read": "See network connectors",
  "connectors:write": "Manage network connectors",
  "knowledge:read": "See the workspace's knowledge, policies and settings",
  "knowledge:write": "Manage the workspace's knowledge, policies and settings",
  "integrations:read": "See integrations and preview tickets",
  "integrations:write": "Connect and disconnect integrations",
  "uploads:write": "Request, finish and delete file uploads",
  "chat:read": "See chats",
  "chat:write": "Start chats and send messages",
  "analytics:read": "See dashboard analytics",
  "test_users:read": "See a domain's test users and their inboxes",
  "test_users:write": "Manage a domain's test users and their inboxes",
  "organizations:read": "See the workspace's settings",
  "organizations:write": "Change the workspace's settings",
  "members:read": "See members",
  "members:write": "Manage members",
  "invitations:read": "See invitations",
  "invitations:write": "Manage invitations",
  "webhooks:read": "See webhooks and their deliveries",
  "webhooks:write": "Create, change, rotate, test and delete webhooks",
  "audit:read": "Read the audit log",
  "tokens:write": "List, create and revoke API tokens",
  "llm:read": "See language model settings*",
  "llm:write": "Change language model settings*",
  "discovery:read": "See asset discovery*",
  "discovery:write": "Manage asset discovery*",
  "license:read": "See the licence*",
  "supply_chain:read": "See supply chain data*",
  "supply_chain:write": "Manage supply chain data*",
  "billing:read": "See billing and credits*",
  "billing:write": "Manage billing and credits*",
  "containers:read": "See containers*",
  "containers:write": "Manage containers*",
  "logs:read": "Read run logs*",
} as const;

export type Scope = keyof typeof SCOPES;

export const SCOPE_NAMES = Object.keys(SCOPES) as Scope[];

/** The write scopes that the platform gives every sign-in, whatever it asked for. */
export const ALWAYS_GRANTED: string[] = ["scans:write"] satisfies Scope[];

export function isAdminOnly(scope: string): boolean {
  return scope === "webhooks:write" || scope === "tokens:write";
}

export function isWriteScope(scope: string): boolean {
  return !scope.endsWith(":read");
}

/**
 * Whether a role is known to rule a scope out. Beyond the admin-only ones this is an assumption, so it is
 * applied only to a scope that the server has left out of the ceiling as well.
 */
export function roleForbids(role: string | null | undefined, scope: string, ceiling: string[] = []): boolean {
  if (role !== "viewer" && role !== "analyst") return false;
  return isAdminOnly(scope) || (role === "viewer" && isWriteScope(scope) && !ceiling.includes(scope));
}

export function union<T>(...lists: (readonly T[])[]): T[] {
  return [...new Set(lists.flat())];
}

export function without<T>(list: readonly T[], removed: readonly T[]): T[] {
  return list.filter((item) => !removed.includes(item));
}

export function shared<T>(list: readonly T[], other: readonly T[]): T[] {
  return list.filter((item) => other.includes(item));
}
