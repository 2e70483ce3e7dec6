import { listWorkspaces, type Workspace } from "../../api/sessions.ts";
import { WORKSPACE_NAMING } from "../../auth/workspaces.ts";
import { nameAndId } from "../../terminal/view.ts";
import type { Catalog } from "../catalog.ts";
import type { Context } from "../context.ts";

export const workspaces: Catalog<Workspace> = {
  ...WORKSPACE_NAMING,
  operations: ["workspaces.list"],
  list: listWorkspaces,
};

export function pickWorkspace({ ask }: Context, known: Workspace[], initial?: string): Promise<Workspace> {
  const choices = known.map((workspace) => ({
    name: nameAndId(workspace.name, workspace.id) + (workspace.role ? `, ${workspace.role}` : ""),
    value: workspace,
  }));
  const question = { message: "Which workspace?", flag: "the workspace's id or name" };
  return ask.pickOne(
    question,
    choices,
    known.find(({ id }) => id === initial),
  );
}
