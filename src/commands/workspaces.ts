import { getGrant, listWorkspaces, moveSession, type Workspace } from "../api/sessions.ts";
import { CHANGING, signInLock } from "../auth/accounts.ts";
import { sameScopesAs } from "../auth/profiles.ts";
import { findWorkspace, rememberedOf } from "../auth/workspaces.ts";
import { defineCommand } from "../cli/command.ts";
import * as flag from "../cli/flags.ts";
import { writing } from "../cli/resource/writes.ts";
import { connect, connectDevice } from "../cli/session.ts";
import { LIST_FLAGS, limitOf, showSome } from "../cli/steps/listing.ts";
import { workspaces as catalog, pickWorkspace } from "../cli/steps/workspace.ts";
import { fixIfUnknown, usageError } from "../errors.ts";
import { asRecord } from "../input/json.ts";
import { without } from "../input/sets.ts";
import { type ListView, nameAndId } from "../terminal/view.ts";

const list = defineCommand({
  summary: "List your workspaces",
  about: "Needs a browser sign-in or a personal token; a service key belongs to one workspace.",
  operations: ["workspaces.list"],
  input: LIST_FLAGS,
  examples: ["pentestctl workspaces list"],

  async run(context) {
    const limit = limitOf(context);
    const { api, identity, command } = await connect(context);
    const workspaces = await listWorkspaces(api);
    await showSome(context, workspaces, limit, view);
    const current = workspaces.find((workspace) => workspace.current)?.id;
    const stored = identity.kind === "device" ? identity.stored?.signIn.workspace?.id : undefined;
    if (current && stored && current !== stored) {
      context.say.warn(
        `the stored workspace, ${stored}, is out of date`,
        command("workspaces", "use", current),
      );
    }
  },
});

const view: ListView<Workspace> = {
  columns: [
    { header: "ID", value: (workspace) => workspace.id, kind: "id" },
    { header: "Current", value: (workspace) => (workspace.current ? "*" : "") },
    { header: "Name", value: (workspace) => workspace.name },
    { header: "Role", value: (workspace) => workspace.role },
  ],
};

const use = defineCommand({
  summary: "Switch this sign-in to another workspace",
  about:
    "This moves every terminal that uses the account; a run that is under way stops with exit 4. To have " +
    "two workspaces open at once, sign in twice, with `login --account NAME`. It is safe to repeat, and " +
    "also repairs a stored workspace that is out of date.",
  operations: ["workspaces.switch", "workspaces.list", "session.get"],
  input: {
    name: flag.asked(
      flag.argument(flag.id("workspace", "The workspace, by id or name", { completes: catalog })),
    ),
  },
  examples: ["pentestctl workspaces use Globex"],

  async run(context, { name }) {
    const { accounts, ask, say, out } = context;
    if (!name) ask.requirePerson("the <workspace>");
    const { api, identity, stored, command } = await connectDevice(
      context,
      "it stays in the workspace that it was made in",
    );
    const workspaces = await listWorkspaces(api);
    say.note(`This moves every terminal that uses the account ${stored.name}.`);
    const workspace = name
      ? findWorkspace(name, workspaces)
      : await pickWorkspace(context, workspaces, workspaces.find(({ current }) => current)?.id);

    await accounts.config.proveWritable();
    await context.lock(signInLock(stored), CHANGING);
    context.holdInterrupts();
    // An elevation may have begun or ended while this run asked or waited.
    const grant = await getGrant(api);
    const device = {
      client_instance_id: stored.account.client_instance_id,
      device_name: grant.device_name ?? stored.signIn.device_name ?? "pentestctl",
    };
    const record = await moveSession(api, workspace.id, { ...device, ...sameScopesAs(grant) }).catch(
      fixIfUnknown(command("workspaces", "use", workspace.id)),
    );
    if (record.api_token !== identity.token) await stored.credentials.saveToken(record.api_token);
    await accounts.amend(stored.name, rememberedOf({ organization_name: workspace.name, ...record }));

    say.done(`The account ${stored.name} is now in ${nameAndId(workspace.name, workspace.id)}`);
    const scopes = record.scopes ?? grant.scopes;
    const [gained, lost] = [without(scopes, grant.scopes), without(grant.scopes, scopes)];
    if (gained.length > 0) say.line(`Scopes gained: ${gained.join(", ")}`);
    if (lost.length > 0) {
      say.line(`Scopes lost, as ${workspace.role ?? "a member"} there: ${lost.join(", ")}`);
    }
    const { workspace: pin, workspaceFrom } = context.wanted;
    if (workspaceFrom && pin !== workspace.id)
      say.warn(`${workspaceFrom} pins runs in this folder to ${pin}`);
    if (out.isJson) await out.record({ ...workspace, current: true });
  },
});

const create = writing({
  summary: "Create a workspace",
  about:
    "The API cannot delete a workspace. This sign-in stays where it is, until `workspaces use` moves it.",
  operation: "workspaces.create",
  alsoSends: ["workspaces.list"],
  requires: ["personal", "admin"],
  fields: { name: flag.asked(flag.argument(flag.text("name", "What to call the workspace"))) },
  envelope: "workspace",
  async guard({ api, values, command, lock }) {
    await lock("adding a workspace");
    const duplicate = (await listWorkspaces(api)).find(({ name }) => name === values.name);
    if (duplicate)
      throw usageError(
        `you have a workspace of this name already, ${duplicate.id}`,
        command("workspaces", "use", duplicate.id),
      );
  },
  proof: ({ values }) => ({
    before: {},
    read: async (api) => (await listWorkspaces(api)).find(({ name }) => name === values.name) ?? {},
    shows: (found) => "id" in asRecord(found),
  }),
  checkWith: () => ["workspaces", "list"],
  done: ({ values }, { id }) => `Created the workspace ${nameAndId(values.name, id)}`,
  examples: ["pentestctl workspaces create Initech"],
});

export default { list, use, create };
