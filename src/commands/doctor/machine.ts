import type { Accounts } from "../../auth/accounts.ts";
import { type Account, accountIn, DEFAULT_HEADER_PREFIX, signedInNames } from "../../auth/config.ts";
import { accountName, type Identity, identify, type Wanted } from "../../auth/identity.ts";
import { accountAt, tlsFor } from "../../auth/platform.ts";
import { toCliError } from "../../errors.ts";
import type { Platform } from "../../http/client.ts";
import { recoveryFiles } from "../../secrets/recovery.ts";
import { type Diagnosis, failure, pass, skip, warn } from "./result.ts";

export interface MachineReport {
  results: Diagnosis[];
  identity?: Identity;
  /** Known even where the credential is not. */
  platform?: Platform;
}

/** What can be checked without the network: the config, the keychain and the credential. */
export async function checkMachine(accounts: Accounts, wanted: Wanted): Promise<MachineReport> {
  const results: Diagnosis[] = [];
  let account: Account | undefined;
  try {
    const config = accounts.config.read();
    account = accountIn(config, accountName(wanted, config));
    results.push(pass("config", `${accounts.config.path}; sign-ins: ${signedInNames(config).length}`));
  } catch (error) {
    results.push(failure("config", error, "make the file readable, or set PENTESTCTL_CONFIG_DIR"));
    if (!wanted.token || !wanted.baseUrl) {
      return {
        results: [...results, skip("credential", "it needs the config")],
        platform: platformWanted(wanted, undefined),
      };
    }
  }

  const outcome = await identify(accounts, wanted).then(
    (identity) => ({ identity, error: undefined }),
    (error: unknown) => ({ identity: undefined, error: toCliError(error) }),
  );
  const { identity, error } = outcome;
  const storage = wanted.token ? undefined : account?.sign_in?.storage;
  if (wanted.token || storage === "file") results.push(skip("keychain", "this credential does not use it"));
  else if (storage === undefined) results.push(await tryKeychain(accounts));
  else if (error && /^(keychain_unavailable|credential_missing)$/.test(error.code)) {
    results.push(failure("keychain", error, "unlock the keychain"));
  } else {
    results.push(identity ? pass("keychain", "it holds the token") : skip("keychain", "it was not reached"));
  }

  if (identity) {
    const { kind, source, stored } = identity;
    const what = `${kind === "device" ? "a browser sign-in" : "an API token"} from ${source}`;
    const hides = wanted.token && account?.sign_in ? ", which hides a stored sign-in" : "";
    results.push(pass("credential", stored ? `${what}, account ${stored.name}` : what + hides));
  } else if (results.at(-1)?.status === "fail") {
    results.push(skip("credential", "it is in the keychain"));
  } else {
    results.push(failure("credential", error, "give a token and a base URL, or run: pentestctl login"));
  }
  return { results, identity, platform: identity ?? platformWanted(wanted, account) };
}

function platformWanted({ baseUrl, tls }: Wanted, account: Account | undefined): Platform | undefined {
  const url = baseUrl ?? account?.base_url;
  return url ? { baseUrl: url, tls: tlsFor(tls, accountAt(url, account)) } : undefined;
}

/** Each is a secret in plain text that somebody was told to move. */
export async function checkRecoveryFiles(configFolder: string): Promise<Diagnosis[]> {
  const files = await recoveryFiles(configFolder);
  const fix = "put each secret where it belongs, unless it has been rotated since, then delete its file";
  return files.length > 0 ? [warn("recovery files", `secrets remain in ${files.join(", ")}`, fix)] : [];
}

async function tryKeychain(accounts: Accounts): Promise<Diagnosis> {
  const account = {
    base_url: "http://localhost",
    header_prefix: DEFAULT_HEADER_PREFIX,
    client_instance_id: "doctor",
  };
  try {
    await accounts.credentials("doctor", account, "keychain").prove();
    return pass("keychain", "it can store a token");
  } catch (error) {
    return warn(
      "keychain",
      toCliError(error).message,
      "sign in with --storage file, or set PENTESTCTL_TOKEN",
    );
  }
}
