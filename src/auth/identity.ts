import { CliError, Exit, failedWith, usageError } from "../errors.ts";
import type { Platform } from "../http/client.ts";
import type { TlsFiles } from "../http/tls.ts";
import { accountRows } from "./account-rows.ts";
import type { Accounts, StoredAccount } from "./accounts.ts";
import {
  accountIn,
  type Config,
  DEFAULT_ACCOUNT,
  DEFAULT_HEADER_PREFIX,
  type SignIn,
  signedInNames,
} from "./config.ts";
import { tlsFor } from "./platform.ts";
import { loginCommand, shellWord } from "./printed-commands.ts";

/** What flags, variables and the project say about who is calling. At most one of `account` and `token` is set. */
export interface Wanted {
  account?: string;
  token?: { source: string; read(): Promise<string> };
  baseUrl?: string;
  workspace?: string;
  /** The project's file, where that is what names the account or the workspace. */
  accountFrom?: string;
  workspaceFrom?: string;
  headerPrefix?: string;
  tls: TlsFiles;
  /** `PENTESTCTL_TOKEN` exists and is empty, as when a CI secret is missing. */
  tokenIsBlank?: boolean;
}

/** Who this process is. It is read once, so a switch in another terminal cannot move a run. */
export interface Identity extends Platform {
  kind: SignIn["kind"];
  token: string;
  /** Where the token came from, in the user's terms. */
  source: string;
  headerPrefix: string;
  /** The workspace that every request is pinned to. */
  pin?: string;
  /** The project's file, where the pin is from there. */
  pinFrom?: string;
  /** Finds another stored account that is in the workspace that was asked for, and so spares this one a move. */
  findPinnedAccount?(): string | undefined;
  stored?: StoredAccount;
}

export function accountName(wanted: Wanted, config: Config): string {
  return wanted.account ?? config.current ?? DEFAULT_ACCOUNT;
}

/** Told where the requests will go, while the keychain is still being read. */
type Meanwhile = (platform: Platform) => void;

export async function identify(accounts: Accounts, wanted: Wanted, meanwhile?: Meanwhile): Promise<Identity> {
  if (!wanted.token) {
    const identity = await identifyAs(storedAccount(accounts, wanted), wanted, meanwhile);
    return { ...identity, findPinnedAccount: () => wanted.workspace && otherAccountIn(accounts, identity) };
  }

  const { source, read } = wanted.token;
  const config = wanted.baseUrl ? undefined : accounts.config.read();
  const current = config && accountIn(config, accountName(wanted, config));
  const baseUrl = wanted.baseUrl ?? current?.base_url;
  if (!baseUrl) throw usageError(`${source} is set, but no platform: give --base-url or PENTESTCTL_BASE_URL`);
  const headerPrefix = wanted.headerPrefix ?? current?.header_prefix ?? DEFAULT_HEADER_PREFIX;
  const pinned = { pin: wanted.workspace, pinFrom: wanted.workspaceFrom };
  const tls = tlsFor(wanted.tls, current);
  return { kind: "token", baseUrl, tls, token: await read(), source, headerPrefix, ...pinned };
}

function otherAccountIn(accounts: Accounts, { pin, baseUrl, stored }: Identity): string | undefined {
  return accountRows(accounts.config.read()).find(
    ({ name, base_url, organization_id, organization_name }) =>
      name !== stored?.name &&
      base_url === baseUrl &&
      (organization_id === pin || organization_name?.toLowerCase() === pin?.toLowerCase()),
  )?.name;
}

/** Finds the account in the config, without touching its secrets. */
export function storedAccount(accounts: Accounts, wanted: Wanted): StoredAccount {
  const config = accounts.config.read();
  const name = accountName(wanted, config);
  const account = accountIn(config, name);
  const needsNaming = wanted.account !== undefined || name !== DEFAULT_ACCOUNT;
  if (account?.sign_in) {
    const credentials = accounts.credentials(name, account, account.sign_in.storage);
    return { name, account, signIn: account.sign_in, credentials, needsNaming };
  }
  const others = signedInNames(config);
  const which = wanted.accountFrom ? `${name}, which ${wanted.accountFrom} names,` : name;
  const message = [
    needsNaming || others.length > 0 ? `the account ${which} is not signed in` : "not signed in",
    others.length > 0 && ` (signed in: ${others.join(", ")})`,
    wanted.tokenIsBlank && ", and PENTESTCTL_TOKEN is empty",
  ];
  const fix = `pentestctl login${needsNaming ? ` --account ${name}` : ""}`;
  throw new CliError(Exit.signIn, "not_signed_in", message.filter(Boolean).join(""), { fix });
}

export async function identifyAs(
  stored: StoredAccount,
  wanted: Wanted,
  meanwhile?: Meanwhile,
): Promise<Identity> {
  const { name, account, signIn, credentials } = stored;
  const baseUrl = wanted.baseUrl ?? account.base_url;
  const { origin, hostname } = new URL(baseUrl);
  if (origin !== new URL(account.base_url).origin) {
    const message = `the account ${name} is signed in to ${account.base_url}, so its token is not sent to ${origin}`;
    const fix = `pentestctl login --base-url ${shellWord(baseUrl)} --account ${hostname.replace(/[^\w.-]/g, "")}`;
    throw new CliError(Exit.signIn, "other_platform", message, { fix });
  }
  const platform = { baseUrl, tls: tlsFor(wanted.tls, account) };
  const token = storedToken(stored);
  if (signIn.storage === "keychain") meanwhile?.(platform);
  return {
    kind: signIn.kind,
    ...platform,
    token: await token,
    source: credentials.vault.name,
    headerPrefix: wanted.headerPrefix ?? account.header_prefix,
    pin: pinOf(signIn, wanted.workspace),
    pinFrom: wanted.workspaceFrom,
    stored,
  };
}

/** `login` takes a workspace's name, so the name of the stored one is understood here too. */
function pinOf({ kind, workspace }: SignIn, wanted: string | undefined): string | undefined {
  if (wanted === undefined) return kind === "device" ? workspace?.id : undefined;
  return wanted.toLowerCase() === workspace?.name?.toLowerCase() ? workspace.id : wanted;
}

async function storedToken(stored: StoredAccount): Promise<string> {
  const { name, signIn, credentials } = stored;
  const login = loginCommand(stored);
  const fix = signIn.storage === "keychain" ? `unlock the keychain, or sign in again: ${login}` : login;
  const token = await credentials.token().catch((error: unknown) => {
    throw failedWith(error, Exit.signIn) ? error.with({ fix }) : error;
  });
  if (token !== undefined) return token;
  const message =
    signIn.storage === "keychain"
      ? `the keychain is locked, or its entry for the account ${name} is gone`
      : `${credentials.vault.name} has no token for the account ${name}`;
  throw new CliError(Exit.signIn, "credential_missing", message, { fix });
}
