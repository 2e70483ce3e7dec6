import { createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import { readAuthorities, readClientPair } from "../input/certificates.ts";
import type { Env } from "../system.ts";

/** The paths behind `--ca-file`, `--client-cert` and `--client-key`. */
export interface TlsFiles {
  caFile?: string;
  clientCert?: string;
  clientKey?: string;
}

/** Makes the context on its first call. That parses every root certificate, so call it during a round trip. */
export type LazyContext = () => SecureContext;

/** Reads and checks the files now, so that a bad one is reported before anything connects. */
export async function readTlsFiles(
  { caFile, clientCert, clientKey }: TlsFiles,
  env: Env,
): Promise<LazyContext> {
  // `ca` replaces Node's default authorities, so they are listed again.
  const ca = caFile ? [await readAuthorities(caFile), ...(await defaultAuthorities(env))] : undefined;
  const pair = await readClientPair(clientCert, clientKey, env.PENTESTCTL_CLIENT_KEY_PASSPHRASE);
  let context: SecureContext | undefined;
  return () => (context ??= createSecureContext({ ...pair, ca }));
}

async function defaultAuthorities({ NODE_EXTRA_CA_CERTS: extraFile }: Env): Promise<readonly string[]> {
  // Since Node 22.15. Unlike `rootCertificates`, it includes what --use-system-ca adds.
  const tls: typeof import("node:tls") & { getCACertificates?(): string[] } = await import("node:tls");
  if (tls.getCACertificates) return tls.getCACertificates();
  // Node has already warned of a file that it cannot read.
  const extra = extraFile ? await readAuthorities(extraFile).catch(() => []) : [];
  return rootCertificates.concat(extra);
}
