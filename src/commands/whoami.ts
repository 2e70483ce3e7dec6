import { type Caller, describeCaller } from "../auth/describe.ts";
import { requirePinnedWorkspace } from "../auth/refusals.ts";
import { defineCommand } from "../cli/command.ts";
import { connect, hiddenAccount } from "../cli/session.ts";
import { type Detail, nameAndId } from "../terminal/view.ts";

export default defineCommand({
  summary: "Show who you are to the platform",
  about: "Asks the platform, so it also proves that the credential works. Exits 4 if it does not.",
  effect: "read",
  scopes: [],
  operations: ["GET /cli/session", "GET /workspaces", "GET /scans"],
  input: {},
  examples: ["pentestctl whoami", "pentestctl whoami --jq .organization_id"],

  async run(context) {
    const { api, identity } = await connect(context);
    const caller = await describeCaller(api, identity);
    await context.out.record(caller, view(caller));
    const hidden = hiddenAccount(context);
    if (hidden) context.say.line(`${identity.source} hides the account ${hidden}.`);
    await requirePinnedWorkspace(api, identity, caller.organization_id);
  },
});

function view(caller: Caller): Detail {
  const unknown = "unknown: the platform does not tell this of an API token";
  const isToken = caller.kind === "token";
  return {
    title: `Signed in to ${caller.base_url}`,
    fields: [
      ["Account", caller.account],
      ["User", caller.email],
      ["Credential", `${isToken ? "API token" : "device sign-in"}, from ${caller.source}`],
      ["Device", caller.device_name],
      ["Workspace", nameAndId(caller.organization_name, caller.organization_id) || unknown],
      ["Role", caller.role],
      ["Scopes", caller.scopes ?? unknown],
      ["Expires", caller.expires_at ?? (isToken ? unknown : "unknown"), "time"],
    ],
  };
}
