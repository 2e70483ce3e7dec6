import { listTokens, type Token } from "../../api/tokens.ts";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { connect, type Session } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { backUpOtherSecret, KEEP_FLAGS, planHandover, reserveFile } from "../../cli/steps/secret-place.ts";
import { CliError, Exit, toCliError, usageError } from "../../errors.ts";
import { successorOf } from "../../features/secrets/successor.ts";
import { nameAndId } from "../../terminal/view.ts";
import { inUseWarning, isInUse, issueToken } from "./parts/issuing.ts";
import { tokens } from "./parts/resource.ts";
import { retire, revokeLater } from "./parts/retiring.ts";

export default defineCommand({
  summary: "Replace a token with a new one that has the same settings",
  about:
    "The new token has the same name, type, scopes, limits and lifetime. Its secret is shown only once, and " +
    "--secret-file may name the file that holds the old one. The old token works until you revoke it, as " +
    "--revoke-old does. A new personal token acts as you, whoever made the old one.",
  effect: "destroy",
  scopes: ["tokens:write"],
  operations: ["POST /tokens", "GET /tokens"],
  input: {
    id: tokens.argument,
    revokeOld: flag.toggle(
      "Revoke the old token, once the new one is delivered and has passed a test; this asks first",
      {
        operations: ["GET /scans", "DELETE /tokens/{tokenId}"],
      },
    ),
    yes: flag.yes,
    ...KEEP_FLAGS,
  },
  examples: [
    "pentestctl tokens rotate tok_5689059a --secret-cmd 'gh secret set PENTESTCTL_TOKEN' --revoke-old --yes",
    "pentestctl tokens rotate tok_5689059a --secret-file new.token",
  ],

  async run(context, input) {
    const { ask, say, clock } = context;
    const { revokeOld, yes } = input;
    ask.requireConsent(yes || !revokeOld, "revoking the old token");
    const handover = await planHandover(context, input, { replace: true });
    const session = await connect(context);
    const { id, record } = await chooseRecord(context, session.api, tokens.catalog, input.id);
    const isOwn = isInUse(session.identity, id, record);
    refuseSignIn(context, session, id, isOwn);
    if (revokeOld && isOwn) say.warn(inUseWarning(session.identity));
    await ask.consent(yes || !revokeOld, `Make a new token, and then revoke ${nameAndId(record?.name, id)}?`);

    await session.takeTurn(`rotating the token ${id}`);
    const old = await readAgain(session, id);
    const request = successorOf(old, clock.now());
    await reserveFile(context, handover);
    const overwritten = await backUpOtherSecret(context, input, old.secret_prefix);
    const made = await issueToken(context, session, handover, request, { replaces: id }).catch(
      (thrown: unknown) => {
        const error = toCliError(thrown);
        if (error.code !== "secret_not_delivered") throw error;
        const fix = `${error.details.fix}. Do not rotate again: ${revokeLater(session, id)}`;
        throw error.with({
          message: `${error.message}. It is the successor of ${id}, which still works`,
          fix,
        });
      },
    );
    await retire(context, session, { old, made, overwritten, revokesOld: revokeOld });
  },
});

/** The platform lists browser sign-ins among the tokens, unmarked. Only those of this machine can be told. */
function refuseSignIn({ accounts }: Context, { identity }: Session, id: string, isOwn: boolean): void {
  // A run with a token must do without the config.
  const stored = identity.stored ? accounts.config.read().accounts : {};
  const name = Object.keys(stored).find((one) => {
    const { kind, token_id } = stored[one]?.sign_in ?? {};
    return kind === "device" && (token_id === id || (isOwn && one === identity.stored?.name));
  });
  if (!name) return;
  const message = `${id} is the browser sign-in of the account ${name}, and no API token`;
  throw usageError(message, `to renew it, run: pentestctl login --account ${name}`);
}

/** Another rotation may have had its turn first. */
async function readAgain({ api, command }: Session, id: string): Promise<Token> {
  const token = (await listTokens(api)).find((one) => one.id === id);
  const fix = `see them with: ${command("tokens", "list")}`;
  if (!token) throw new CliError(Exit.notFound, "not_found", `no token has the id ${id}`, { fix });
  if (token.revoked_at) throw usageError(`the token ${id} is revoked, and may have a successor already`, fix);
  return token;
}
