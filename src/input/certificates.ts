import { createPrivateKey, type KeyObject, X509Certificate } from "node:crypto";
import { CliError, Exit, reasonOf } from "../errors.ts";
import { decodeText, readBytes } from "./text.ts";

const MAX_BYTES = 4 * 2 ** 20;
const PEM_BLOCK = /-----BEGIN ([A-Z\d ]+)-----((?:(?!-----).)*?)-----END \1-----/gs;
/** Files that people give in place of a certificate: what marks each, as PEM or as DER, and what to do. */
const NEAR_MISSES: [RegExp, string][] = [
  [/PRIVATE KEY-----/, "that is a private key, which goes with --client-key"],
  [
    /BEGIN PKCS7|^0.{1,9}\*\x86H\x86\xf7\r/s,
    "convert it: openssl pkcs7 -print_certs -in FILE.p7b -out FILE.pem (for a binary one, add -inform der)",
  ],
  [/^0/, "if it is a .p12 or .pfx, convert it: openssl pkcs12 -in FILE.p12 -out FILE.pem"],
];

type Problem = (message: string, fix?: string) => CliError;

const problemWith =
  (code: string): Problem =>
  (message, fix) =>
    new CliError(Exit.usage, code, message, { fix });

/** The certificates in a file of authorities, as PEM. */
export async function readAuthorities(path: string): Promise<string> {
  const problem = problemWith("ca_file");
  return certificatesIn(await read(path, "the authorities (--ca-file)", problem), path, problem).join("");
}

/** A client's certificate with its chain, and the key that belongs to it, as PEM. */
export async function readClientPair(
  certPath: string | undefined,
  keyPath: string | undefined,
  passphrase: string | undefined,
): Promise<{ cert: string; key: string } | undefined> {
  const problem = problemWith("client_certificate");
  if (keyPath && !certPath) throw problem("--client-key needs --client-cert");
  if (!certPath) return undefined;
  const certFile = await read(certPath, "the client certificate (--client-cert)", problem);
  const chain = certificatesIn(certFile, certPath, problem);
  // A pipe can be read only once.
  const isApart = keyPath && keyPath !== certPath;
  const keyFile = isApart ? await read(keyPath, "the private key (--client-key)", problem) : certFile;
  const key = keyIn(keyFile, keyPath ?? certPath, passphrase, problem);

  const own = chain.find((certificate) => certificate.checkPrivateKey(key));
  if (!own)
    throw problem(`the key in ${keyPath ?? certPath} does not belong to the certificate in ${certPath}`);
  if (Date.parse(own.validTo) < Date.now()) {
    const day = new Date(own.validTo).toISOString().slice(0, 10);
    throw problem(`the client certificate in ${certPath} expired on ${day}`, "put a new one in that file");
  }
  const cert = [own, ...chain.filter((other) => other !== own)].join("");
  return { cert, key: key.export({ type: "pkcs8", format: "pem" }).toString() };
}

function read(path: string, what: string, problem: Problem): Promise<Buffer> {
  return readBytes(path, { what, maxBytes: MAX_BYTES }).catch((error: unknown) => {
    throw problem(
      reasonOf(error),
      "correct that flag or its variable; if `login` remembered the path, sign in again with the new one",
    );
  });
}

/** OpenSSL skips without a word what is in UTF-16, indented or on one line, so each block is written anew. */
function blocksIn(file: Buffer, label: RegExp): string[] {
  return [...decodeText(file).matchAll(PEM_BLOCK)]
    .filter(([, name = ""]) => label.test(name))
    .map(([, name, content = ""]) => {
      const text = content.replace(/\\[rn]/g, "\n");
      // An old kind of encrypted key has two headers.
      const [head = "", ...headers] = /^\s*(Proc-Type: \S+)\s+(DEK-Info: \S+)/.exec(text) ?? [];
      const body = text
        .slice(head.length)
        .replace(/\s/g, "")
        .replace(/.{1,64}/g, "$&\n");
      return `-----BEGIN ${name}-----\n${head && `${headers.join("\n")}\n\n`}${body}-----END ${name}-----\n`;
    });
}

/** PEM, or one certificate in DER, as Windows exports it. */
function certificatesIn(file: Buffer, path: string, problem: Problem): X509Certificate[] {
  const blocks = blocksIn(file, /^CERTIFICATE$/);
  const begun = decodeText(file).match(/-----BEGIN CERTIFICATE-----/g)?.length ?? 0;
  if (begun > blocks.length) throw problem(`a certificate in ${path} is cut short`);
  try {
    return (begun > 0 ? blocks : [file]).map((encoded) => new X509Certificate(encoded));
  } catch {
    if (begun > 0) throw problem(`a certificate in ${path} is damaged`);
    const [, fix] = NEAR_MISSES.find(([mark]) => mark.test(file.toString("latin1"))) ?? [];
    throw problem(`${path} holds no certificate in PEM or DER`, fix);
  }
}

function keyIn(file: Buffer, path: string, passphrase: string | undefined, problem: Problem): KeyObject {
  const [key] = blocksIn(file, /PRIVATE KEY$/);
  if (!key) {
    const fix = "give --client-key a key in PEM; `openssl pkey -inform der` converts a binary one";
    throw problem(`${path} holds no private key in PEM`, fix);
  }
  const isEncrypted = /^(-----BEGIN |Proc-Type: 4,)ENCRYPTED/m.test(key);
  const fix = "set PENTESTCTL_CLIENT_KEY_PASSPHRASE to its passphrase";
  if (isEncrypted && !passphrase) throw problem(`the key in ${path} is encrypted`, fix);
  try {
    return createPrivateKey({ key, passphrase });
  } catch {
    throw isEncrypted
      ? problem(`PENTESTCTL_CLIENT_KEY_PASSPHRASE does not unlock the key in ${path}`)
      : problem(`the key in ${path} is damaged`);
  }
}
