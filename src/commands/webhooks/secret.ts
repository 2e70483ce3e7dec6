import { getWebhook } from "../../api/webhooks.ts";
import { CliError, Exit, ignoring, usageError } from "../../errors.ts";
import { matchesPrefix } from "../../secrets/prefix.ts";
import { defineCommand } from "../command.ts";
import { pickWebhook } from "../pickers.ts";
import { connect, type Session } from "../session.ts";
import { webhookId } from "./shared.ts";

export default defineCommand({
  about:
    "An account keeps the secret of each webhook that it created or rotated without --secret-file or " +
    "--secret-cmd. Where the webhook can be read, the secret is checked against it first.",
  input: { id: webhookId },
  examples: ["pentestctl webhooks secret wh_af9e3081"],

  async run(context, input) {
    const { out, system } = context;
    const session = await connect(context);
    const id = input.id ?? (await pickWebhook(context, session.api));
    const secret = await checkedSecret(session, id);
    if (out.isJson) return out.record({ id, secret });
    await out.write(system.stdout.isTTY ? `${secret}\n` : secret);
  },
});

/** The secret that the account keeps, unless the platform shows that it has been rotated since. */
export async function checkedSecret({ api, identity, command }: Session, id: string): Promise<string> {
  const { stored, source } = identity;
  const fix = `get a new one, which ends the old: ${command("webhooks", "rotate", id)}`;
  if (!stored) throw usageError(`only a stored account keeps webhook secrets, and this run uses ${source}`);
  const secret = await stored.credentials.webhookSecret(id);
  if (secret === undefined) {
    throw new CliError(
      Exit.notFound,
      "secret_not_stored",
      `the account ${stored.name} keeps no secret for ${id}`,
      { fix },
    );
  }
  const webhook = await getWebhook(api.quietly.with({ tries: 1 }), id).catch(
    ignoring(Exit.denied, Exit.signIn, Exit.temporary),
  );
  if (matchesPrefix(secret, webhook?.secret_prefix)) return secret;
  throw new CliError(
    Exit.failure,
    "secret_outdated",
    `the stored secret of ${id} is outdated: it was rotated elsewhere`,
    { fix },
  );
}
