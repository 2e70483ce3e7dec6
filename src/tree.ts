import { briefly, group, under } from "./cli/group.ts";

/** The first word of every command, as `--help` lists them. The rest is in `commands/`, under the same name. */
export const TREE = group("Work with an autonomous penetration-testing platform from the command line", {
  ...under("Pentest commands", {
    status: () => import("./commands/status/index.ts"),
    triage: () => import("./commands/triage/index.ts"),
    scans: group(
      "Start pentests, follow them, and fail CI on what they find",
      () => import("./commands/scans/index.ts"),
    ),
    vulns: group(
      "List, triage, retest and report vulnerabilities (findings)",
      () => import("./commands/vulns/index.ts"),
    ),
    tickets: group("Turn findings into Jira or Linear tickets", () => import("./commands/tickets/index.ts")),
    reviews: group("Run security reviews of pull requests", () => import("./commands/reviews/index.ts")),
    schedules: group("Schedule recurring pentests", () => import("./commands/schedules/index.ts")),
    webhooks: group(
      "Manage webhooks, and test the receivers of their events",
      () => import("./commands/webhooks/index.ts"),
    ),
  }),
  ...briefly("Sign-in", {
    login: () => import("./commands/login/index.ts"),
    logout: () => import("./commands/logout.ts"),
    whoami: () => import("./commands/whoami.ts"),
    accounts: group(
      "List your stored sign-ins, and switch between them",
      () => import("./commands/accounts.ts"),
    ),
    workspaces: group(
      "List and create workspaces, and switch between them",
      () => import("./commands/workspaces.ts"),
    ),
    scopes: group(
      "Show and change the permissions (scopes) of this sign-in",
      () => import("./commands/scopes/index.ts"),
    ),
    tokens: group("Create, rotate and revoke API tokens", () => import("./commands/tokens/index.ts")),
  }),
  ...briefly("Targets", {
    domains: group("Add domains, and prove that you own them", () => import("./commands/domains/index.ts")),
    repos: group(
      "Add repositories, and set up reviews of their pull requests",
      () => import("./commands/repos.ts"),
    ),
    assets: group(
      "List domains and repositories, and set their business units",
      () => import("./commands/assets/index.ts"),
    ),
    "test-users": group(
      "Manage and check the logins that scans sign in with",
      () => import("./commands/test-users/index.ts"),
    ),
    connectors: group(
      "Manage the connectors that let scans reach private networks",
      () => import("./commands/connectors/index.ts"),
    ),
    discovery: group("Find hosts that you have not added yet", () => import("./commands/discovery.ts")),
  }),
  ...briefly("Insight", {
    analytics: group("Show the dashboard's statistics", () => import("./commands/analytics.ts")),
    audit: group("Search and export the audit log", () => import("./commands/audit.ts")),
    "supply-chain": group(
      "Scan a repository's dependencies, and export an SBOM",
      () => import("./commands/supply-chain.ts"),
    ),
    containers: group("Scan container images", () => import("./commands/containers/index.ts")),
    chat: group("Chat with a pentest agent", () => import("./commands/chat/index.ts")),
    knowledge: group(
      "Give the pentest agents documents and rules about your systems",
      () => import("./commands/knowledge/index.ts"),
    ),
  }),
  ...briefly("Workspace", {
    export: () => import("./commands/export.ts"),
    apply: () => import("./commands/apply.ts"),
    org: group("Show and change the workspace's name and settings", () => import("./commands/org.ts")),
    members: group(
      "List, invite and remove members, and change their roles",
      () => import("./commands/members.ts"),
    ),
    invitations: group("List and revoke pending invitations", () => import("./commands/invitations.ts")),
    integrations: group(
      "Connect source control and Slack, and set up issue trackers",
      () => import("./commands/integrations/index.ts"),
    ),
    billing: group("Show your credits, buy more, and get invoices", () => import("./commands/billing.ts")),
  }),
  ...briefly("Self-hosted", {
    license: () => import("./commands/license.ts"),
    logs: group("Read the logs of a self-hosted install", () => import("./commands/logs.ts")),
    llm: group("Show the language model's costs, requests and settings", () => import("./commands/llm.ts")),
  }),
  ...briefly("Tools", {
    config: group(
      "Show and change your own settings, or a project's",
      () => import("./commands/config/index.ts"),
    ),
    search: () => import("./commands/search.ts"),
    api: () => import("./commands/api/index.ts"),
    mcp: () => import("./commands/mcp/index.ts"),
    schema: () => import("./commands/schema.ts"),
    doctor: () => import("./commands/doctor/index.ts"),
    completion: () => import("./commands/completion.ts"),
    sandbox: group("Run a local simulation of the platform", () => import("./commands/sandbox/index.ts")),
  }),
});
