import { createSecureContext, rootCertificates, type SecureContext } from "node:tls";
import { readAuthorities, readClientPair } from "../input/certificates.ts";
import type { Env } from "../system.ts";

/** The paths behind `--ca-file`, `--client-cert` and `--client-key`. */
export interface TlsFiles {
  caFile?: string;
  clientCert?: string;
  clientKey?: string;
}

/** Each context is made on its first use. That parses Node's root certificates, which takes about a round trip. */
export interface TlsContexts {
  /** Trusts Node's default authorities and `--ca-file`. */
  full(): SecureContext;
  /** Trusts only `--ca-file`, if that is given. It takes half as long to make, and is usually enough. */
  caFileOnly?(): SecureContext;
}

/** Reads and checks the files now, so that a bad one is reported before anything connects. */
export async function readTlsFiles(
  { caFile, clientCert, clientKey }: TlsFiles,
  env: Env,
): Promise<TlsContexts> {
  const own = caFile && (await readAuthorities(caFile));
  const pair = await readClientPair(clientCert, clientKey, env.PENTESTCTL_CLIENT_KEY_PASSPHRASE);
  const trusting = (ca?: string[]): (() => SecureContext) => {
    let context: SecureContext | undefined;
    return () => (context ??= createSecureContext({ ...pair, ca }));
  };
  if (!own) return { full: trusting() };
  // `ca` replaces Node's default authorities, so they are listed again.
  return { full: trusting([own, ...(await defaultAuthorities(env))]), caFileOnly: trusting([own]) };
}

async function defaultAuthorities({ NODE_EXTRA_CA_CERTS: extraFile }: Env): Promise<readonly string[]> {
  // Since Node 22.15. Unlike `rootCertificates`, it includes what --use-system-ca adds.
  const tls: typeof import("node:tls") & { getCACertificates?(): string[] } = await import("node:tls");
  if (tls.getCACertificates) return tls.getCACertificates();
  // Node has already warned of a file that it cannot read.
  const extra = extraFile ? await readAuthorities(extraFile).catch(() => []) : [];
  return rootCertificates.concat(extra);
}
