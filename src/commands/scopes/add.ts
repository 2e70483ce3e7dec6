import { customScopes } from "../../auth/profiles.ts";
import { defineCommand } from "../../cli/command.ts";
import { changeScopes, scopeArguments } from "./parts/changing.ts";

export default defineCommand({
  about: "Works up to the ceiling that was approved at sign-in. Exits 5 if a scope was not granted.",
  input: { scopes: scopeArguments("The scopes to add") },
  examples: ["pentestctl scopes add webhooks:write"],

  async run(context, { scopes }) {
    const { refusal } = await changeScopes(context, (before) => customScopes([...before.scopes, ...scopes]));
    if (refusal) throw refusal;
  },
});
