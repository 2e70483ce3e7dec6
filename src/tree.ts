import { briefly, group, under } from "./cli/group.ts";

/** The first word of every command, as `--help` lists them. The rest is in `commands/`, under the same name. */
export const TREE = group("Work with an autonomous penetration-testing platform from the command line", {
  ...under("Pentest commands", {
    scans: group(
      "Start pentests, watch them and gate on what they find",
      () => import("./commands/scans/index.ts"),
    ),
    vulns: group("Triage findings, gate on them and report them", () => import("./commands/vulns/index.ts")),
    tickets: group("Turn findings into Jira or Linear tickets", () => import("./commands/tickets/index.ts")),
    reviews: group(
      "Have pull requests reviewed, and gate on that",
      () => import("./commands/reviews/index.ts"),
    ),
    schedules: group("Run pentests again and again", () => import("./commands/schedules/index.ts")),
    webhooks: group(
      "Manage webhooks, and build what receives them",
      () => import("./commands/webhooks/index.ts"),
    ),
  }),
  ...briefly("Sign-in", {
    login: () => import("./commands/login/index.ts"),
    logout: () => import("./commands/logout.ts"),
    whoami: () => import("./commands/whoami.ts"),
    accounts: group("Keep several sign-ins side by side", () => import("./commands/accounts.ts")),
    workspaces: group("See your workspaces, and move between them", () => import("./commands/workspaces.ts")),
    scopes: group("See and change what this sign-in may do", () => import("./commands/scopes/index.ts")),
    tokens: group("Hand out, rotate and revoke API tokens", () => import("./commands/tokens/index.ts")),
  }),
  ...briefly("Targets", {
    domains: group("Add domains, and prove that you own them", () => import("./commands/domains/index.ts")),
    repos: group(
      "Add repositories, and set how they are reviewed",
      () => import("./commands/repos/index.ts"),
    ),
    assets: group(
      "See domains and repositories, and set their business units",
      () => import("./commands/assets/index.ts"),
    ),
    "test-users": group(
      "Keep the logins that scans use, and check them",
      () => import("./commands/test-users/index.ts"),
    ),
    connectors: group("Reach private networks", () => import("./commands/connectors/index.ts")),
    discovery: group("Find hosts that you have not added yet", () => import("./commands/discovery.ts")),
  }),
  ...briefly("Insight", {
    search: () => import("./commands/search.ts"),
    analytics: group("See the dashboard's figures", () => import("./commands/analytics.ts")),
    "supply-chain": group(
      "See a repository's dependencies, and export an SBOM",
      () => import("./commands/supply-chain.ts"),
    ),
    containers: group("Scan container images", () => import("./commands/containers/index.ts")),
    chat: group("Work with an agent, a message at a time", () => import("./commands/chat/index.ts")),
    knowledge: group("Tell the agents about your systems", () => import("./commands/knowledge/index.ts")),
  }),
  ...briefly("Workspace", {
    org: group("See and change the workspace's name and settings", () => import("./commands/org.ts")),
    members: group("See who has access, invite and remove", () => import("./commands/members/index.ts")),
    invitations: group("See and revoke invitations that wait", () => import("./commands/invitations.ts")),
    integrations: group(
      "Connect source control, Slack and trackers",
      () => import("./commands/integrations/index.ts"),
    ),
    audit: group("See and export who did what", () => import("./commands/audit.ts")),
    billing: group("See the credits, and buy more", () => import("./commands/billing.ts")),
  }),
  ...briefly("Self-hosted", {
    license: () => import("./commands/license.ts"),
    logs: group("Read the logs of a self-hosted install", () => import("./commands/logs.ts")),
    llm: group("See the language model's costs and settings", () => import("./commands/llm.ts")),
  }),
  ...briefly("Tools", {
    config: group("See and change your settings and a project's", () => import("./commands/config/index.ts")),
    api: () => import("./commands/api/index.ts"),
    schema: () => import("./commands/schema.ts"),
    doctor: () => import("./commands/doctor.ts"),
    completion: () => import("./commands/completion.ts"),
    sandbox: group("Run a local simulation of the platform", () => import("./commands/sandbox/index.ts")),
  }),
});
