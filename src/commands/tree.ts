import type { Group, Leaf, Node } from "./command.ts";

const leaf = (summary: string, load: Leaf["load"]): Leaf => ({ summary, load });
const group = (summary: string, children: Record<string, Node>): Group => ({ summary, children });

/** Every command. Help, completion and the reference are all made from this tree. */
export const TREE = group("Work with an autonomous penetration-testing platform from the command line", {
  login: leaf("Sign in from the browser, or store an API token", () => import("./login.ts")),
  logout: leaf("Revoke a sign-in and forget it", () => import("./logout.ts")),
  whoami: leaf("Show who you are to the platform", () => import("./whoami.ts")),
  accounts: group("Keep several sign-ins side by side", {
    list: leaf("List the stored sign-ins", () => import("./accounts/list.ts")),
    use: leaf("Make one of them the current one", () => import("./accounts/use.ts")),
  }),
  workspaces: group("See your workspaces, and move between them", {
    list: leaf("List your workspaces", () => import("./workspaces/list.ts")),
    use: leaf("Move this sign-in to another workspace", () => import("./workspaces/use.ts")),
  }),
  scopes: group("See and change what this sign-in may do", {
    show: leaf("Show this sign-in's scopes and how far they can widen", () => import("./scopes/show.ts")),
    set: leaf("Switch to one or more scope profiles", () => import("./scopes/set.ts")),
    add: leaf("Add scopes to this sign-in", () => import("./scopes/add.ts")),
    remove: leaf("Take scopes from this sign-in", () => import("./scopes/remove.ts")),
    list: leaf("Explain every scope", () => import("./scopes/list.ts")),
    needed: leaf("Print the least that some commands need", () => import("./scopes/needed.ts")),
  }),
  tokens: group("Hand out and revoke API tokens", {
    list: leaf("List personal tokens and service keys", () => import("./tokens/list.ts")),
    create: leaf("Make a personal token or a service key", () => import("./tokens/create.ts")),
    revoke: leaf("Revoke a token", () => import("./tokens/revoke.ts")),
  }),
  vulns: group("Find, read and triage findings", {
    list: leaf("List findings", () => import("./vulns/list.ts")),
    get: leaf("Show one finding in full", () => import("./vulns/get.ts")),
    update: leaf("Change the status or severity of findings", () => import("./vulns/update.ts")),
  }),
  tickets: group("Turn findings into Jira or Linear tickets", {
    preview: leaf("Show the tickets that findings would become", () => import("./tickets/preview.ts")),
    push: leaf("File or update those tickets", () => import("./tickets/push.ts")),
  }),
  scans: group("Start pentests, wait for them and gate on what they find", {
    list: leaf("List scans", () => import("./scans/list.ts")),
    get: leaf("Show one scan", () => import("./scans/get.ts")),
    start: leaf("Start a pentest, which spends credits", () => import("./scans/start.ts")),
    wait: leaf("Wait for a scan, and fail on what it finds", () => import("./scans/wait.ts")),
    cancel: leaf("Stop a scan", () => import("./scans/cancel.ts")),
    sarif: leaf("Download a scan's findings as SARIF", () => import("./scans/sarif.ts")),
  }),
  assets: group("See domains and repositories, and set their business units", {
    list: leaf("List domains and repositories", () => import("./assets/list.ts")),
    update: leaf("Set an asset's business unit", () => import("./assets/update.ts")),
  }),
  webhooks: group("Manage webhooks, and build what receives them", {
    list: leaf("List webhooks and their health", () => import("./webhooks/list.ts")),
    get: leaf("Show one webhook", () => import("./webhooks/get.ts")),
    create: leaf("Subscribe a URL to events", () => import("./webhooks/create.ts")),
    update: leaf("Change a webhook's URL, events or business unit", () => import("./webhooks/update.ts")),
    rotate: leaf("Replace a webhook's signing secret", () => import("./webhooks/rotate.ts")),
    delete: leaf("Delete a webhook", () => import("./webhooks/delete.ts")),
    secret: leaf("Print the signing secret that this account keeps", () => import("./webhooks/secret.ts")),
    deliveries: leaf("Show what was sent to a webhook", () => import("./webhooks/deliveries.ts")),
    test: leaf("Have the platform send a test event", () => import("./webhooks/test.ts")),
    resend: leaf("Send failed deliveries again", () => import("./webhooks/resend.ts")),
    listen: leaf("Receive, verify and print or forward deliveries", () => import("./webhooks/listen.ts")),
    verify: leaf("Check the signature of a captured delivery", () => import("./webhooks/verify.ts")),
    trigger: leaf("Send a signed sample event to a receiver", () => import("./webhooks/trigger.ts")),
    check: leaf("Test that your receiver is safe", () => import("./webhooks/check.ts")),
    events: leaf("List the events and their fields", () => import("./webhooks/events.ts")),
  }),
  api: leaf("Call any route of the API", () => import("./api.ts")),
  doctor: leaf("Check the set-up, and say how to fix it", () => import("./doctor.ts")),
  completion: leaf("Print the completion script for a shell", () => import("./completion.ts")),
  sandbox: group("Run a local simulation of the platform", {
    start: leaf("Serve a sandbox until Ctrl-C", () => import("./sandbox/start.ts")),
    run: leaf("Run a command, or a shell, signed in to a new sandbox", () => import("./sandbox/run.ts")),
  }),
});
