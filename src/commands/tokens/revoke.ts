import { revokeToken } from "../../api/tokens.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { fixIfUnknown } from "../../errors.ts";
import { nameAndId } from "../../terminal/view.ts";
import { inUseWarning, isInUse } from "./issuing.ts";
import { tokens } from "./resource.ts";

export default defineCommand({
  summary: "Revoke a token",
  about: "The token stops working with its next request. Warns first if it is the one in use.",
  effect: "destroy",
  operations: ["tokens.delete"],
  input: { id: tokens.argument, yes: flag.yes },
  examples: ["pentestctl tokens revoke tok_5689059a --yes"],

  async run(context, input) {
    const { ask, say, out } = context;
    ask.requireConsent(input.yes, "revoking a token");
    const { api, identity, announce, command } = await connect(context);
    const { id, record: token } = await chooseRecord(context, api, tokens.catalog, input.id);
    const isOwn = isInUse(identity, id, token);

    announce();
    if (isOwn) say.warn(inUseWarning(identity));
    await ask.consent(input.yes, `Revoke ${nameAndId(token?.name, id)}?`);
    await revokeToken(api, id, { known: token, isOwn }).catch(fixIfUnknown(command("tokens", "list")));
    say.done(`Revoked ${nameAndId(token?.name, id)}`);
    if (out.isJson) await out.record({ id, revoked: true });
  },
});
