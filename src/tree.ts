import { group, under } from "./cli/group.ts";

/** The first word of every command, as `--help` lists them. The rest is in `commands/`, under the same name. */
export const TREE = group("Work with an autonomous penetration-testing platform from the command line", {
  ...under("Pentest commands", {
    scans: group(
      "Start pentests, wait for them and gate on what they find",
      () => import("./commands/scans/index.ts"),
    ),
    vulns: group("Triage findings, gate on them and report them", () => import("./commands/vulns/index.ts")),
    tickets: group("Turn findings into Jira or Linear tickets", () => import("./commands/tickets/index.ts")),
    webhooks: group(
      "Manage webhooks, and build what receives them",
      () => import("./commands/webhooks/index.ts"),
    ),
    schedules: group("See and delete recurring pentests", () => import("./commands/schedules.ts")),
    assets: group(
      "See domains and repositories, and set their business units",
      () => import("./commands/assets/index.ts"),
    ),
  }),
  ...under("Sign-in commands", {
    login: () => import("./commands/login/index.ts"),
    logout: () => import("./commands/logout.ts"),
    whoami: () => import("./commands/whoami.ts"),
    accounts: group("Keep several sign-ins side by side", () => import("./commands/accounts.ts")),
    workspaces: group("See your workspaces, and move between them", () => import("./commands/workspaces.ts")),
    scopes: group("See and change what this sign-in may do", () => import("./commands/scopes/index.ts")),
    tokens: group("Hand out, rotate and revoke API tokens", () => import("./commands/tokens/index.ts")),
  }),
  ...under("Other commands", {
    config: group("See and change your settings and a project's", () => import("./commands/config/index.ts")),
    api: () => import("./commands/api.ts"),
    schema: () => import("./commands/schema.ts"),
    doctor: () => import("./commands/doctor.ts"),
    completion: () => import("./commands/completion.ts"),
    sandbox: group("Run a local simulation of the platform", () => import("./commands/sandbox/index.ts")),
  }),
});
