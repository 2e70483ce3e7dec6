import * as v from "valibot";
import { usageError } from "../errors.ts";
import { StateFile } from "../storage/state-file.ts";

export const DEFAULT_ACCOUNT = "default";
export const DEFAULT_HEADER_PREFIX = "X-Service";
export const workspaceHeader = (prefix: string): string => `${prefix}-Workspace`;
export const STORAGES = ["keychain", "file"] as const;

export type Storage = (typeof STORAGES)[number];

const text = v.optional(v.string());

const names = v.array(v.string());

const ElevationRecord = v.looseObject({
  /** What `--elevate` has added, and must take away again. */
  scopes: names,
  /** The scopes that each run needs, by the number of the lock that it holds while it lives. */
  runs: v.record(v.string(), names),
  /** A request to add scopes got no answer. Until this time, it may still take effect. */
  unsure_until: text,
  /** The scopes before the first run, and the request that gave them, which may name a profile. */
  before: v.looseObject({
    scopes: names,
    request: v.looseObject({ scope_profile: v.string(), scopes: v.optional(names) }),
  }),
});
export type ElevationRecord = v.InferInput<typeof ElevationRecord>;

const SignIn = v.looseObject({
  /** `device`: made in the browser. `token`: an API token, stored by `login --with-token`. */
  kind: v.picklist(["device", "token"]),
  storage: v.picklist(STORAGES),
  workspace: v.optional(v.looseObject({ id: v.string(), name: text })),
  email: text,
  device_name: text,
  token_id: text,
  expires_at: text,
  /** The workspace header that the platform was seen to enforce for this sign-in. */
  enforced_header: text,
  /** Those of `ALWAYS_GRANTED` that the user did not ask for. Unset where release 0.2.0 or earlier signed in. */
  unasked_scopes: v.optional(names),
  /** It stands here so that it ends with its sign-in, whichever release signs in or out. */
  elevation: v.optional(ElevationRecord),
});
export type SignIn = v.InferInput<typeof SignIn>;

const Account = v.looseObject({
  base_url: v.pipe(v.string(), v.url()),
  header_prefix: v.string(),
  /** The paths that `login` was given, for this `base_url`. */
  ca_file: text,
  client_cert: text,
  client_key: text,
  /** Outlives a sign-in: the next one then replaces the old token instead of adding to it. */
  client_instance_id: v.string(),
  sign_in: v.optional(SignIn),
  /** The webhooks whose secrets the account keeps, so that its vault never has to be listed. */
  webhook_secrets: v.optional(v.array(v.string())),
  /** Unset where release 0.1.0, which kept no such list, may have stored more. */
  lists_all_secrets: v.optional(v.boolean()),
});
export type Account = v.InferInput<typeof Account>;

const Config = v.looseObject({
  version: v.literal(1),
  current: text,
  accounts: v.record(v.string(), Account),
});
export type Config = v.InferInput<typeof Config>;

/** Holds no secret. */
export function configFile(folder: string): StateFile<Config> {
  return new StateFile<Config>(folder, {
    name: "config",
    schema: Config,
    empty: () => ({ version: 1, accounts: {} }),
  });
}

export function accountIn(config: Config, name: string): Account | undefined {
  return Object.hasOwn(config.accounts, name) ? config.accounts[name] : undefined;
}

export function signedInNames(config: Config): string[] {
  return Object.keys(config.accounts).filter((name) => config.accounts[name]?.sign_in);
}

/** Names stay plain, so that they can stand in a shell command and a keychain key. */
export function parseAccountName(typed: string): string {
  if (/^[a-z\d][\w.-]{0,63}$/i.test(typed)) return typed;
  throw usageError(
    `"${typed}" cannot name an account; use up to 64 letters, digits, dots, dashes and underscores`,
  );
}

export function parseHeaderPrefix(typed: string): string {
  if (/^[a-z\d][a-z\d-]{0,63}$/i.test(typed)) return typed.replace(/-+$/, "");
  throw usageError(`"${typed}" is not a header prefix; one looks like ${DEFAULT_HEADER_PREFIX}`);
}
