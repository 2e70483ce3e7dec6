import { createSecureContext, type SecureContext } from "node:tls";
import { readAuthorities, readClientPair } from "../input/certificates.ts";
import type { Env } from "../system.ts";

/** The paths behind `--ca-file`, `--client-cert` and `--client-key`. */
export interface TlsFiles {
  caFile?: string;
  clientCert?: string;
  clientKey?: string;
}

export interface Tls {
  secureContext: SecureContext;
  /** Until this is called, no server is trusted. */
  loadAuthorities(): void;
}

/** What Node's own `createSecureContext` calls. Its `ca` option could only replace the roots, and not add to them. */
interface NativeContext {
  addRootCerts(): void;
  addCACert(pem: string): void;
}

/** These versions are known to look at the authorities only when the server's certificate arrives. */
const MAY_LOAD_LATE = Number.parseInt(process.versions.node, 10) <= 24;

/** Reading Node's root certificates takes as long as a round trip, so the caller can do it during one. */
export async function openTls({ caFile, clientCert, clientKey }: TlsFiles, env: Env): Promise<Tls> {
  const authorities = caFile ? [await readAuthorities(caFile)] : [];
  // Node 20 forgets these as soon as another is added. It has already warned of a file that it cannot read.
  if (caFile && env.NODE_EXTRA_CA_CERTS) {
    authorities.push(await readAuthorities(env.NODE_EXTRA_CA_CERTS).catch(() => ""));
  }
  const pair = await readClientPair(clientCert, clientKey, env.PENTESTCTL_CLIENT_KEY_PASSPHRASE);
  const secureContext = createSecureContext({ ...pair, ca: [] });
  const native: NativeContext = secureContext.context;
  let isLoaded = false;
  const loadAuthorities = (): void => {
    if (isLoaded) return;
    isLoaded = true;
    native.addRootCerts();
    for (const pem of authorities) native.addCACert(pem);
  };
  if (!MAY_LOAD_LATE) loadAuthorities();
  return { secureContext, loadAuthorities };
}
