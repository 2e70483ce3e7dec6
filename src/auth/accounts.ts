import type { StateFile } from "../storage/state-file.ts";
import type { Vault } from "../system.ts";
import { type Account, accountIn, type Config, configFile, type SignIn, type Storage } from "./config.ts";
import { Credentials, fileVault } from "./credentials.ts";

export interface StoredAccount {
  name: string;
  account: Account;
  signIn: SignIn;
  credentials: Credentials;
  /** Whether a command needs `--account` to reach this one for sure. */
  needsNaming: boolean;
}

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
    return new Credentials(vault, `${name}/${account.client_instance_id}`, new URL(account.base_url).origin);
  }

  /** Stores the token first, so that the config never points at nothing. Resolves with whether it is current. */
  async signIn(name: string, account: Account, signIn: SignIn, token: string): Promise<boolean> {
    await this.credentials(name, account, signIn.storage).saveToken(token);
    return this.config.update((config) => {
      config.accounts[name] = { ...account, sign_in: signIn };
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
  async signOut(name: string): Promise<void> {
    await this.config.update((config) => {
      delete accountIn(config, name)?.sign_in;
    });
  }
}
