import type { Group, Leaf, Node } from "./command.ts";

const leaf = (summary: string, load: Leaf["load"]): Leaf => ({ summary, load });
const group = (summary: string, children: Record<string, Node>): Group => ({ summary, children });

/** Every command. Help, completion and the reference are all made from this tree. */
export const TREE = group("Work with an autonomous penetration-testing platform from the command line", {
  login: leaf("Sign in from the browser, or store an API token", () => import("./login.ts")),
  logout: leaf("Revoke a sign-in and forget it", () => import("./logout.ts")),
  whoami: leaf("Show who you are to the platform", () => import("./whoami.ts")),
  scopes: group("See and change what this sign-in may do", {
    show: leaf("Show this sign-in's scopes and how far they can widen", () => import("./scopes/show.ts")),
    set: leaf("Switch to one or more scope profiles", () => import("./scopes/set.ts")),
    add: leaf("Add scopes to this sign-in", () => import("./scopes/add.ts")),
    remove: leaf("Take scopes from this sign-in", () => import("./scopes/remove.ts")),
  }),
  vulns: group("Find, read and triage findings", {
    list: leaf("List findings", () => import("./vulns/list.ts")),
    get: leaf("Show one finding in full", () => import("./vulns/get.ts")),
  }),
  tickets: group("Turn findings into Jira or Linear tickets", {
    preview: leaf("Show the tickets that findings would become", () => import("./tickets/preview.ts")),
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
  }),
  sandbox: group("Run a local simulation of the platform", {
    start: leaf("Serve a sandbox until Ctrl-C", () => import("./sandbox/start.ts")),
    run: leaf("Run a command, or a shell, signed in to a new sandbox", () => import("./sandbox/run.ts")),
  }),
});
