import type { Group, Leaf, Node } from "./cli/command.ts";

const leaf = (summary: string, load: Leaf["load"]): Leaf => ({ summary, load });
const group = (summary: string, children: Record<string, Node>): Group => ({ summary, children });

/** Every command. Help, completion and the reference are all made from this tree. */
export const TREE = group("Work with an autonomous penetration-testing platform from the command line", {
  login: leaf("Sign in from the browser, or store an API token", () => import("./commands/login/index.ts")),
  logout: leaf("Revoke a sign-in and forget it", () => import("./commands/logout.ts")),
  whoami: leaf("Show who you are to the platform", () => import("./commands/whoami.ts")),
  accounts: group("Keep several sign-ins side by side", {
    list: leaf("List the stored sign-ins", () => import("./commands/accounts/list.ts")),
    use: leaf("Make one of them the current one", () => import("./commands/accounts/use.ts")),
  }),
  workspaces: group("See your workspaces, and move between them", {
    list: leaf("List your workspaces", () => import("./commands/workspaces/list.ts")),
    use: leaf("Move this sign-in to another workspace", () => import("./commands/workspaces/use.ts")),
  }),
  scopes: group("See and change what this sign-in may do", {
    show: leaf(
      "Show this sign-in's scopes and how far they can widen",
      () => import("./commands/scopes/show.ts"),
    ),
    set: leaf("Switch to one or more scope profiles", () => import("./commands/scopes/set.ts")),
    add: leaf("Add scopes to this sign-in", () => import("./commands/scopes/add.ts")),
    remove: leaf("Take scopes from this sign-in", () => import("./commands/scopes/remove.ts")),
    list: leaf("Explain every scope", () => import("./commands/scopes/list.ts")),
    needed: leaf("Print the least that some commands need", () => import("./commands/scopes/needed.ts")),
  }),
  tokens: group("Hand out and revoke API tokens", {
    list: leaf("List personal tokens and service keys", () => import("./commands/tokens/list.ts")),
    create: leaf("Make a personal token or a service key", () => import("./commands/tokens/create.ts")),
    revoke: leaf("Revoke a token", () => import("./commands/tokens/revoke.ts")),
  }),
  vulns: group("Find, read and triage findings", {
    list: leaf("List findings", () => import("./commands/vulns/list.ts")),
    get: leaf("Show one finding in full", () => import("./commands/vulns/get.ts")),
    update: leaf("Change the status or severity of findings", () => import("./commands/vulns/update.ts")),
  }),
  tickets: group("Turn findings into Jira or Linear tickets", {
    preview: leaf(
      "Show the tickets that findings would become",
      () => import("./commands/tickets/preview.ts"),
    ),
    push: leaf("File or update those tickets", () => import("./commands/tickets/push.ts")),
  }),
  scans: group("Start pentests, wait for them and gate on what they find", {
    list: leaf("List scans", () => import("./commands/scans/list.ts")),
    get: leaf("Show one scan", () => import("./commands/scans/get.ts")),
    start: leaf("Start a pentest, which spends credits", () => import("./commands/scans/start.ts")),
    wait: leaf("Wait for a scan, and fail on what it finds", () => import("./commands/scans/wait.ts")),
    cancel: leaf("Stop a scan", () => import("./commands/scans/cancel.ts")),
    sarif: leaf("Download a scan's findings as SARIF", () => import("./commands/scans/sarif.ts")),
  }),
  assets: group("See domains and repositories, and set their business units", {
    list: leaf("List domains and repositories", () => import("./commands/assets/list.ts")),
    update: leaf("Set an asset's business unit", () => import("./commands/assets/update.ts")),
  }),
  webhooks: group("Manage webhooks, and build what receives them", {
    list: leaf("List webhooks and their health", () => import("./commands/webhooks/list.ts")),
    get: leaf("Show one webhook", () => import("./commands/webhooks/get.ts")),
    create: leaf("Subscribe a URL to events", () => import("./commands/webhooks/create.ts")),
    update: leaf(
      "Change a webhook's URL, events or business unit",
      () => import("./commands/webhooks/update.ts"),
    ),
    rotate: leaf("Replace a webhook's signing secret", () => import("./commands/webhooks/rotate.ts")),
    delete: leaf("Delete a webhook", () => import("./commands/webhooks/delete.ts")),
    secret: leaf(
      "Print the signing secret that this account keeps",
      () => import("./commands/webhooks/secret.ts"),
    ),
    deliveries: leaf("Show what was sent to a webhook", () => import("./commands/webhooks/deliveries.ts")),
    test: leaf("Have the platform send a test event", () => import("./commands/webhooks/test.ts")),
    resend: leaf("Send failed deliveries again", () => import("./commands/webhooks/resend.ts")),
    listen: leaf(
      "Receive, verify and print or forward deliveries",
      () => import("./commands/webhooks/listen.ts"),
    ),
    verify: leaf("Check the signature of a captured delivery", () => import("./commands/webhooks/verify.ts")),
    trigger: leaf("Send a signed sample event to a receiver", () => import("./commands/webhooks/trigger.ts")),
    check: leaf("Test that your receiver is safe", () => import("./commands/webhooks/check.ts")),
    events: leaf("List the events and their fields", () => import("./commands/webhooks/events.ts")),
  }),
  api: leaf("Call any route of the API", () => import("./commands/api.ts")),
  doctor: leaf("Check the set-up, and say how to fix it", () => import("./commands/doctor.ts")),
  completion: leaf("Print the completion script for a shell", () => import("./commands/completion.ts")),
  sandbox: group("Run a local simulation of the platform", {
    start: leaf("Serve a sandbox until Ctrl-C", () => import("./commands/sandbox/start.ts")),
    run: leaf(
      "Run a command, or a shell, signed in to a new sandbox",
      () => import("./commands/sandbox/run.ts"),
    ),
  }),
});
