/** Every scope of the platform, and what it lets a token do. */
export const SCOPES = {
  "scans:read": "See pentests, retests and templates",
  "scans:write": "Start and manage pentests, which spends credits",
  "scans:message": "Messages to a pentest (going by its name)",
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
  "llm:read": "See language model settings (going by its name)",
  "llm:write": "Change language model settings (going by its name)",
  "discovery:read": "See asset discovery (going by its name)",
  "discovery:write": "Manage asset discovery (going by its name)",
  "license:read": "See the licence (going by its name)",
  "supply_chain:read": "See supply chain data (going by its name)",
  "supply_chain:write": "Manage supply chain data (going by its name)",
  "billing:read": "See billing and credits (going by its name)",
  "billing:write": "Manage billing and credits (going by its name)",
  "containers:read": "See containers (going by its name)",
  "containers:write": "Manage containers (going by its name)",
  "logs:read": "Read run logs (going by its name)",
} as const;

export type Scope = keyof typeof SCOPES;

export const SCOPE_NAMES = Object.keys(SCOPES) as Scope[];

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
