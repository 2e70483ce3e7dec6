import { revokeSession } from "../api/sessions.ts";
import { identifyAs, storedAccount } from "../auth/identity.ts";
import { commandLine } from "../auth/printed-commands.ts";
import { defineCommand } from "../cli/command.ts";
import * as flag from "../cli/flags.ts";
import { sessionFor } from "../cli/session.ts";
import { requireUnambiguous } from "../cli/steps/project-account.ts";
import { reasonOf, toCliError, usageError } from "../errors.ts";
import { plural } from "../terminal/words.ts";

export default defineCommand({
  summary: "Revoke a sign-in and forget it",
  about:
    "Revokes the sign-in on the platform first, and keeps it if that fails. Then erases the token and " +
    "the webhook secrets that the account keeps. An API token is only forgotten, and stays valid.",
  effect: "destroy",
  role: "signs in or out",
  operations: ["session.delete"],
  input: { localOnly: flag.toggle("Forget the token without revoking it") },
  examples: ["pentestctl logout", "pentestctl logout --account acme"],

  async run(context, { localOnly }) {
    const { accounts, wanted, say, out } = context;
    if (wanted.token) {
      const message = `the token in use comes from ${wanted.token.source}, and logout only ends a stored sign-in`;
      throw usageError(message, "name the sign-in with --account, or stop giving that token");
    }
    const stored = storedAccount(accounts, wanted);
    requireUnambiguous(context, stored.name);
    await accounts.config.proveWritable();
    const revoked = stored.signIn.kind === "device" && !localOnly;
    if (revoked) {
      try {
        const session = sessionFor(context, await identifyAs(stored, wanted));
        session.announce();
        await revokeSession(session.api);
      } catch (thrown) {
        const error = toCliError(thrown);
        const fix = `try again, or forget it without revoking: ${commandLine(stored, "logout", "--local-only")}`;
        throw error.with({
          message: `the sign-in could not be revoked, so it is kept: ${error.message}`,
          fix,
        });
      }
    }

    context.holdInterrupts();
    const erased = await stored.credentials.eraseAll().catch((error: unknown) => {
      if (!localOnly) throw toCliError(error).with({ fix: commandLine(stored, "logout", "--local-only") });
      say.warn(`not everything was erased: ${reasonOf(error)}`);
    });
    await accounts.signOut(stored.name, !!erased);
    const secrets = erased?.webhookSecrets;
    say.done(
      `Signed out of the account ${stored.name}${secrets === undefined ? "" : `, and erased ${plural(secrets, "webhook secret")}`}`,
    );
    if (erased?.doubt) say.warn(erased.doubt);
    if (!revoked) {
      say.note("The token was not revoked: it stays valid until it expires or is revoked on the platform.");
    }
    const temporary = stored.signIn.elevation?.scopes;
    if (!revoked && temporary)
      say.warn(`it may still hold ${temporary.join(", ")} from an elevation, which nothing will undo now`);
    if (out.isJson)
      await out.record({ account: stored.name, revoked, webhook_secrets_erased: secrets ?? null });
  },
});
