import { revokeSession } from "../../api/sessions.ts";
import type { StoredAccount } from "../../auth/accounts.ts";
import { type Account, DEFAULT_ACCOUNT, type SignIn, type Storage } from "../../auth/config.ts";
import { platformOf } from "../../auth/platform.ts";
import type { Context } from "../../cli/context.ts";
import { apiAt } from "../../cli/session.ts";
import { CliError, reasonOf } from "../../errors.ts";

/** Proves the storage before the browser step, so that nobody approves a sign-in that cannot be kept. */
export async function chooseStorage(
  context: Context,
  name: string,
  account: Account,
  asked?: Storage,
): Promise<Storage> {
  const storage = asked ?? account.sign_in?.storage ?? "keychain";
  try {
    await context.accounts.credentials(name, account, storage).prove();
    return storage;
  } catch (error) {
    await offerFile(context, error);
    return chooseStorage(context, name, account, "file");
  }
}

/** Resolves only if the keychain failed and a person chose a file instead. */
async function offerFile({ ask, say }: Context, error: unknown): Promise<void> {
  if (!(error instanceof CliError) || error.code !== "keychain_unavailable") throw error;
  if (ask.available) {
    say.warn(error.message);
    if (await ask.confirm("Keep the token in a file that only you can read instead?")) return;
  }
  throw error.with({
    fix: "add --storage file to keep the token in a private file, or set PENTESTCTL_TOKEN",
  });
}

export async function store(
  context: Context,
  name: string,
  account: Account,
  signIn: SignIn,
  token: string,
): Promise<StoredAccount & { isCurrent: boolean }> {
  try {
    const isCurrent = await context.accounts.signIn(name, account, signIn, token);
    const credentials = context.accounts.credentials(name, account, signIn.storage);
    return { name, account, signIn, credentials, isCurrent, needsNaming: name !== DEFAULT_ACCOUNT };
  } catch (error) {
    await offerFile(context, error);
    return store(context, name, account, { ...signIn, storage: "file" }, token);
  }
}

/** The token of a sign-in that the platform will not replace by itself when this new one is made. */
export async function tokenToRetire(
  { accounts }: Context,
  name: string,
  earlier: Account | undefined,
  baseUrl: string,
  withToken: boolean,
): Promise<string | undefined> {
  if (earlier?.sign_in?.kind !== "device" || (earlier.base_url === baseUrl && !withToken)) return undefined;
  return accounts
    .credentials(name, earlier, earlier.sign_in.storage)
    .token()
    .catch(() => undefined);
}

/** Leaves nothing of a replaced sign-in behind, except its webhook secrets, which move to the new storage. */
export async function retireEarlierSignIn(
  context: Context,
  earlier: Account,
  token: string | undefined,
  now: StoredAccount,
): Promise<void> {
  const { accounts, say } = context;
  if (token) {
    await revokeSession(apiAt(context, platformOf(earlier), { token, tries: 1 })).catch((error: unknown) =>
      say.warn(`the earlier sign-in to ${earlier.base_url} was not revoked: ${reasonOf(error)}`),
    );
  }
  const storage = earlier.sign_in?.storage;
  if (!storage || storage === now.signIn.storage) return;
  await accounts
    .credentials(now.name, earlier, storage)
    .moveWebhookSecretsTo(now.credentials)
    .then(({ doubt }) => doubt && say.warn(doubt))
    .catch((error: unknown) =>
      say.warn(`what the earlier sign-in stored was left where it is: ${reasonOf(error)}`),
    );
}
