import { listTokens, revokeToken } from "../../api/tokens.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { pickId } from "../../cli/steps/picking.ts";
import { matchesPrefix } from "../../features/secrets/prefix.ts";
import { nameAndId } from "../../terminal/view.ts";

export default defineCommand({
  about: "The token stops working with its next request. Warns first if it is the one in use.",
  input: { id: flag.argument(flag.reference("token", "The token")), yes: flag.yes },
  examples: ["pentestctl tokens revoke tok_5689059a"],

  async run(context, input) {
    const { ask, say, out } = context;
    ask.requireConsent(input.yes, "revoking a token");
    const { api, identity, announce, command } = await connect(context);
    const unrevoked = async () => (await listTokens(api)).filter(({ revoked_at }) => !revoked_at);
    const id =
      input.id ?? (await pickId(context, "token", unrevoked, (token) => [token.id, token.type, token.name]));
    const token = (await listTokens(api)).find((known) => known.id === id);
    const ownId = identity.stored?.signIn.token_id;
    const isOwn = ownId
      ? ownId === id
      : !!token?.secret_prefix && matchesPrefix(identity.token, token.secret_prefix);

    announce();
    if (isOwn) {
      say.warn(
        `this is the token in use, from ${identity.source}; commands that use it will fail from now on`,
      );
    }
    await ask.consent(input.yes, `Revoke ${nameAndId(token?.name, id)}?`);
    await revokeToken(api, id, { known: token, isOwn }, command("tokens", "list"));
    say.done(`Revoked ${nameAndId(token?.name, id)}`);
    if (out.isJson) await out.record({ id, revoked: true });
  },
});
