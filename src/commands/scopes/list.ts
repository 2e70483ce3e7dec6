import { SCOPE_NAMES, SCOPES } from "../../api/scopes.ts";
import { isAdminOnly } from "../../auth/scopes.ts";
import { defineCommand } from "../../cli/command.ts";

export default defineCommand({
  summary: "List all scopes, and what each allows",
  about: "Needs no sign-in. For the scopes that you hold, see `scopes show`.",
  input: {},
  examples: ["pentestctl scopes list"],

  async run({ out, preferences: { profiles } }) {
    const rows = SCOPE_NAMES.map((scope) => ({
      scope,
      description: SCOPES[scope],
      admin_only: isAdminOnly(scope),
      profiles: profiles.filter(({ scopes }) => scopes?.includes(scope)).map(({ name }) => name),
    }));
    await out.list(rows, {
      summary: ["* The platform publishes only this scope's name; the meaning is inferred from it."],
      columns: [
        { header: "Scope", value: (row) => row.scope, kind: "id" },
        { header: "Who", value: (row) => (row.admin_only ? "admins only" : "") },
        { header: "Allows", value: (row) => row.description },
        { header: "In profiles", value: (row) => row.profiles, kind: "id", optional: true },
      ],
    });
  },
});
