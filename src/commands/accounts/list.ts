import { defineCommand } from "../../cli/command.ts";
import { LIST_FLAGS, limitOf, showSome } from "../../cli/steps/listing.ts";
import type { ListView } from "../../terminal/view.ts";
import { type AccountRow, accountRows } from "./parts/rows.ts";

export default defineCommand({
  about: "Reads only the config: no keychain and no network. Add a sign-in with `login --account NAME`.",
  input: LIST_FLAGS,
  examples: ["pentestctl accounts list"],

  async run(context, input) {
    await showSome(context, accountRows(context.accounts.config.read()), limitOf(input), view);
  },
});

const view: ListView<AccountRow> = {
  empty: "No sign-ins yet. Make one with: pentestctl login",
  columns: [
    { header: "Name", value: (row) => row.name, kind: "id" },
    { header: "Current", value: (row) => (row.current ? "*" : "") },
    { header: "Workspace", value: (row) => row.organization_name ?? row.organization_id },
    { header: "Platform", value: (row) => row.base_url, kind: "url" },
    { header: "Kind", value: (row) => row.kind, optional: true },
    { header: "Expires", value: (row) => row.expires_at, kind: "time", optional: true },
    { header: "User", value: (row) => row.email, optional: true },
  ],
};
