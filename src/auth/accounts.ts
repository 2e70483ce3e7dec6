import { without } from "../input/sets.ts";
import type { StateFile } from "../storage/state-file.ts";
import type { Vault } from "../system.ts";
import { type Account, accountIn, type Config, configFile, type SignIn, type Storage } from "./config.ts";
import { Credentials, fileVault, type SecretIndex } from "./credentials.ts";

export interface StoredAccount {
  name: string;
  account: Account;
  signIn: SignIn;
  credentials: Credentials;
  /** Whether a command needs `--account` to reach this one for sure. */
  needsNaming: boolean;
}

/** Names the lock for changing a sign-in. A change replaces all its scopes, so two at once would undo each other. */
export const signInLock = ({ name, account }: StoredAccount): string =>
  `${name}/${account.client_instance_id}`;

/** What a run that waits for that lock is told the holder is doing. */
export const CHANGING = "changing this sign-in";

const NO_SECRETS = { webhook_secrets: [], lists_all_secrets: true };

/** The stored sign-ins: the config, and the vaults that hold their secrets. */
export class Accounts {
  readonly config: StateFile<Config>;

  constructor(
    private readonly folder: string,
    private readonly keychain: Vault,
  ) {
    this.config = configFile(folder);
  }

  credentials(name: string, account: Account, storage: Storage): Credentials {
    const vault = storage === "file" ? fileVault(this.folder) : { ...this.keychain, name: "the keychain" };
    const { origin } = new URL(account.base_url);
    return new Credentials(vault, `${name}/${account.client_instance_id}`, origin, this.#secretIndex(name));
  }

  #secretIndex(name: string): SecretIndex {
    const read: SecretIndex["read"] = () => {
      const account = accountIn(this.config.read(), name);
      return { ids: account?.webhook_secrets ?? [], isComplete: !!account?.lists_all_secrets };
    };
    const note: SecretIndex["note"] = async (id, isKept) => {
      if (read().ids.includes(id) === isKept) return;
      await this.config.update((config) => {
        const account = accountIn(config, name);
        const others = without(account?.webhook_secrets ?? [], [id]);
        if (account) account.webhook_secrets = isKept ? [...others, id] : others;
      });
    };
    return { read, note };
  }

  /** Stores the token first, so that the config never points at nothing. Resolves with whether it is current. */
  async signIn(name: string, account: Account, signIn: SignIn, token: string): Promise<boolean> {
    await this.credentials(name, account, signIn.storage).saveToken(token);
    return this.config.update((config) => {
      const { webhook_secrets, lists_all_secrets } = accountIn(config, name) ?? NO_SECRETS;
      config.accounts[name] = { ...account, sign_in: signIn, webhook_secrets, lists_all_secrets };
      if (config.current === undefined || !accountIn(config, config.current)?.sign_in) config.current = name;
      return config.current === name;
    });
  }

  async amend(name: string, changes: Partial<SignIn>): Promise<void> {
    await this.config.update((config) => {
      Object.assign(accountIn(config, name)?.sign_in ?? {}, changes);
    });
  }

  /** The account stays current: moving on to another client's workspace must be the user's own choice. */
  async signOut(name: string, isErased: boolean): Promise<void> {
    await this.config.update((config) => {
      const account = accountIn(config, name);
      delete account?.sign_in;
      if (account && isErased) Object.assign(account, NO_SECRETS);
    });
  }
}
