import { listTokens, revokeToken, type Token } from "../../api/tokens.ts";
import { proveToken } from "../../auth/probe.ts";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import * as flag from "../../cli/flags.ts";
import { connect, type Session } from "../../cli/session.ts";
import { chooseRecord } from "../../cli/steps/choosing.ts";
import { backUpOtherSecret, KEEP_FLAGS, planHandover, reserveFile } from "../../cli/steps/new-secret.ts";
import { CliError, Exit, toCliError, usageError } from "../../errors.ts";
import { differences, successorOf } from "../../features/secrets/successor.ts";
import type { Issued } from "../../http/response.ts";
import { nameAndId } from "../../terminal/view.ts";
import { inUseWarning, isInUse, issueToken } from "./parts/issuing.ts";
import { tokens } from "./parts/resource.ts";

export default defineCommand({
  summary: "Make a successor for a token",
  about:
    "The new token has the same name, type, scopes, limits and lifetime, and its secret is handed over as that " +
    "of `tokens create` is. --secret-file may name the file with the old one. The old token works until it is " +
    "revoked. A new personal token acts as you, whoever made the old one.",
  effect: "destroy",
  scopes: ["tokens:write"],
  operations: ["POST /tokens", "GET /tokens"],
  input: {
    id: tokens.argument,
    revokeOld: flag.toggle(
      "Revoke the old token, once the new one is handed over and seen to work; this asks first",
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
    if (isOwn && session.identity.kind === "device") {
      throw usageError(
        `${id} is this browser sign-in, and no API token`,
        `renew it with: ${session.command("login")}`,
      );
    }
    if (revokeOld && isOwn) say.warn(inUseWarning(session.identity));
    await ask.consent(yes || !revokeOld, `Make a new token, and then revoke ${nameAndId(record?.name, id)}?`);

    await session.takeTurn(`rotating the token ${id}`);
    const old = await readAgain(session, id);
    const request = successorOf(old, clock.now());
    await reserveFile(context, handover);
    await backUpOtherSecret(context, input, old.secret_prefix);
    const made = await issueToken(context, session, handover, request, { replaces: id });

    const revoke = session.command("tokens", "revoke", id, "--yes");
    await retire(context, session, old, made, revokeOld).catch((thrown: unknown) => {
      const { exit, code, message } = toCliError(thrown);
      const state = exit === Exit.unknownOutcome ? "may still work" : "was not revoked";
      // Running it again would make a third token, so no exit code may invite that.
      throw new CliError(
        exit === Exit.unknownOutcome || exit === Exit.interrupted ? exit : Exit.failure,
        code,
        `the new token was handed over, but the old one ${state}: ${message}`,
        { fix: `once the new one does its job, run: ${revoke}` },
      );
    });
    if (!revokeOld) say.line(`The old token works until you revoke it: ${revoke}`);
  },
});

/** Another rotation may have had its turn first. */
async function readAgain({ api, command }: Session, id: string): Promise<Token> {
  const token = (await listTokens(api)).find((one) => one.id === id);
  const fix = `see them with: ${command("tokens", "list")}`;
  if (!token) throw new CliError(Exit.notFound, "not_found", `no token has the id ${id}`, { fix });
  if (token.revoked_at) throw usageError(`the token ${id} is revoked, and may have a successor already`, fix);
  return token;
}

async function retire(
  { say }: Context,
  session: Session,
  old: Token,
  made: Issued,
  revokes: boolean,
): Promise<void> {
  const { api, identity } = session;
  const other = differences(old, made.record);
  if (other.length > 0) {
    throw new CliError(
      Exit.failure,
      "not_applied",
      `the new one differs from it in its ${other.join(" and ")}`,
    );
  }
  if (!revokes) return;
  await proveToken(api.quietly.with({ token: made.secret })).catch((thrown: unknown) => {
    const error = toCliError(thrown);
    throw error.with({ message: `the new one was not seen to work (${error.message})` });
  });
  await revokeToken(api, old.id, { known: old, isOwn: isInUse(identity, old.id, old) });
  say.done(`Revoked the old token, ${old.id}`);
}
