import { listWorkspaces, type Workspace } from "../../api/sessions.ts";
import { defineCommand } from "../../cli/command.ts";
import { connect } from "../../cli/session.ts";
import { LIST_FLAGS, limitOf, showSome } from "../../cli/steps/listing.ts";
import type { ListView } from "../../terminal/view.ts";

export default defineCommand({
  about: "Needs a browser sign-in or a personal token; a service key belongs to one workspace.",
  input: LIST_FLAGS,
  examples: ["pentestctl workspaces list"],

  async run(context, input) {
    const limit = limitOf(input);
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
