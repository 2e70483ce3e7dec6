import { customScopes } from "../../auth/profiles.ts";
import { defineCommand } from "../../cli/command.ts";
import { scopeArguments } from "../../domain/scopes/flags/profiles.ts";
import { CHANGE_OPERATIONS, changeScopes } from "./changing.ts";

export default defineCommand({
  summary: "Add scopes to this sign-in",
  about:
    "You can add any scope up to the limit (the ceiling) that was approved at sign-in. Exits 5 if a scope was not granted. To add scopes for one command only, give that command --elevate.",
  operations: CHANGE_OPERATIONS,
  input: { scopes: scopeArguments("The scopes to add") },
  examples: ["pentestctl scopes add webhooks:write"],

  async run(context, { scopes }) {
    const { refusal } = await changeScopes(context, (usable) => customScopes([...usable, ...scopes]), scopes);
    if (refusal) throw refusal;
  },
});
