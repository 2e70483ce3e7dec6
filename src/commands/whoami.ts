import { type Caller, describeCaller } from "../auth/describe.ts";
import { requirePinnedWorkspace } from "../auth/refusals.ts";
import { defineCommand } from "../cli/command.ts";
import type { Elevated } from "../cli/elevated-run.ts";
import { connect, hiddenAccount } from "../cli/session.ts";
import { type Detail, type Field, nameAndId } from "../terminal/view.ts";
import { present } from "../terminal/words.ts";

export default defineCommand({
  summary: "Show your account, workspace and scopes",
  about:
    "Checks the credential with the platform, and exits 4 if it is refused. Also shows the project file in use, whether read-only mode is on, and any scopes that --elevate has added.",
  scopes: [],
  operations: ["session.get", "workspaces.list", "scans.list"],
  input: {},
  examples: ["pentestctl whoami", "pentestctl whoami --jq .organization_id"],

  async run(context) {
    const { api, identity, elevated } = await connect(context);
    const { project, readOnly } = context.preferences;
    const { caller } = await describeCaller(api, identity);
    const here = { project_file: project.path ?? null, read_only: !!readOnly, elevation: elevated ?? null };
    const lateFields: Field[] = [
      ["Project", project.path],
      ["Read-only", readOnly && `on, from ${readOnly.from}`],
      ["Elevation", elevated && describeElevation(elevated)],
    ];
    await context.out.record({ ...caller, ...here }, { ...view(caller), lateFields });
    const hidden = hiddenAccount(context);
    if (hidden) context.say.line(`${identity.source} hides the account ${hidden}.`);
    await requirePinnedWorkspace(api, identity, caller.organization_id);
  },
});

function describeElevation({ in_use, left_behind, undone }: Elevated): string {
  const outcome = undone ? "now taken away" : "not yet taken away";
  return present([
    in_use.length > 0 && `${in_use.join(", ")}, for a run that is under way`,
    left_behind.length > 0 && `${left_behind.join(", ")}, left behind by an earlier run and ${outcome}`,
  ]).join("; ");
}

function view(caller: Caller): Detail {
  const unknown = "unknown for an API token";
  const isToken = caller.kind === "token";
  return {
    title: `Signed in to ${caller.base_url}`,
    fields: [
      ["Account", caller.account],
      ["User", caller.email],
      ["Credential", `${isToken ? "API token" : "browser sign-in"}, from ${caller.source}`],
      ["Device", caller.device_name],
      ["Workspace", nameAndId(caller.organization_name, caller.organization_id) || unknown],
      ["Role", caller.role],
      ["Scopes", caller.scopes ?? unknown],
      ["Expires", caller.expires_at ?? (isToken ? unknown : "unknown"), "time"],
    ],
  };
}
