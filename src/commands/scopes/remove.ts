import { customScopes } from "../../auth/profiles.ts";
import { defineCommand } from "../../cli/command.ts";
import { scopeArguments } from "../../domain/scopes/flags/profiles.ts";
import { CliError, Exit } from "../../errors.ts";
import { without } from "../../input/sets.ts";
import { CHANGE_OPERATIONS, changeScopes } from "./changing.ts";

export default defineCommand({
  summary: "Remove scopes from this sign-in",
  about:
    "The platform keeps its minimum scopes whatever you ask, but commands stop using scans:write. Exits 5 if a scope could not be removed.",
  operations: CHANGE_OPERATIONS,
  input: { scopes: scopeArguments("The scopes to take away") },
  examples: ["pentestctl scopes remove vulnerabilities:write"],

  async run(context, { scopes }) {
    const { usable: left } = await changeScopes(
      context,
      (usable) => customScopes(without(usable, scopes)),
      [],
    );
    const kept = scopes.filter((scope) => left.includes(scope));
    if (kept.length === 0) return;
    const message = `the platform gives every sign-in ${kept.join(", ")}; only an API token can do without`;
    throw new CliError(Exit.denied, "scope_not_removed", message);
  },
});
