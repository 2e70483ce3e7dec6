import { getWebhook } from "../../../api/webhooks.ts";
import type { Context } from "../../../cli/context.ts";
import type { Session } from "../../../cli/session.ts";
import { CliError, Exit, ignoring, reasonOf, usageError } from "../../../errors.ts";
import { matchesPrefix } from "../../../secrets/prefix.ts";

// A stored account keeps a copy of a webhook's secret beside its token.

/** Without a secret, it erases the outdated copy. Resolves with the command that prints a saved one. */
export async function saveCopy(
  { say }: Context,
  { identity, command }: Session,
  id: unknown,
  secret?: string,
): Promise<string | undefined> {
  const credentials = identity.stored?.credentials;
  if (!credentials || typeof id !== "string") return undefined;
  if (secret === undefined) return void (await credentials.eraseWebhookSecret(id));
  await credentials.saveWebhookSecret(id, secret);
  const printCommand = command("webhooks", "secret", id);
  say.line(`A copy of the secret is in ${credentials.vault.name}. To show it again: ${printCommand}`);
  return printCommand;
}

/** For a webhook that has been deleted. */
export async function forgetSecret({ say }: Context, { identity }: Session, id: string): Promise<void> {
  await identity.stored?.credentials
    .eraseWebhookSecret(id)
    .catch((error: unknown) => say.warn(`the stored secret of ${id} was not erased: ${reasonOf(error)}`));
}

/** The secret that the account keeps, unless the platform shows that it has been rotated since. */
export async function checkedSecret({ api, identity, command }: Session, id: string): Promise<string> {
  const { stored, source } = identity;
  const fix = `get a new secret, which makes the old one stop working: ${command("webhooks", "rotate", id)}`;
  if (!stored) throw usageError(`only a stored account keeps webhook secrets, and this run uses ${source}`);
  const secret = await stored.credentials.webhookSecret(id);
  if (secret === undefined) {
    const message = `the account ${stored.name} keeps no secret for ${id}`;
    throw new CliError(Exit.notFound, "secret_not_stored", message, { fix });
  }
  const webhook = await getWebhook(api.quietly.with({ tries: 1 }), id).catch(
    ignoring(Exit.denied, Exit.signIn, Exit.temporary),
  );
  if (matchesPrefix(secret, webhook?.secret_prefix)) return secret;
  const message = `the stored secret of ${id} is outdated: it was rotated elsewhere`;
  throw new CliError(Exit.failure, "secret_outdated", message, { fix });
}
