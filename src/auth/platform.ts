import type { Platform } from "../http/client.ts";
import type { TlsFiles } from "../http/tls.ts";
import { isSameOrigin } from "../input/url.ts";
import type { Account } from "./config.ts";

/** In place of a path, it drops the one that `login` remembered. */
const NONE = "none";

/** The files to use: those that are given, or else the account's. A new certificate does not take the old key. */
export function tlsFor(given: TlsFiles, account: Account | undefined): TlsFiles {
  const unlessNone = (path: string | undefined): string | undefined => (path === NONE ? undefined : path);
  const clientKey = given.clientKey ?? (given.clientCert ? undefined : account?.client_key);
  return {
    caFile: unlessNone(given.caFile ?? account?.ca_file),
    clientCert: unlessNone(given.clientCert ?? account?.client_cert),
    clientKey: given.clientCert === NONE ? undefined : unlessNone(clientKey),
  };
}

/** The account, if it is one of that platform. Its certificates are for no other. */
export function accountAt(baseUrl: string, account: Account | undefined): Account | undefined {
  return account && isSameOrigin(account.base_url, baseUrl) ? account : undefined;
}

export const platformOf = (account: Account): Platform => ({
  baseUrl: account.base_url,
  tls: tlsFor({}, account),
});
