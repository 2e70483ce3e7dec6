import { isSourceCode } from "./names.ts";

/** Enough for a key that follows a chain of certificates. */
export const HEAD_BYTES = 64 * 1024;
/** Enough for a service account's file. */
const START_BYTES = 4096;

const PRIVATE_KEY =
  /^[ \t]*(-{4,5} ?BEGIN [A-Z0-9 ]*(PRIVATE KEY|OpenVPN Static key)|PuTTY-User-Key-File-\d|AGE-SECRET-KEY-1)/m;

/** What tools write ahead of a key: a certificate, curve parameters or attributes. */
const PREAMBLE = /^(-----BEGIN |Bag Attributes|Key Attributes|(RSA )?Private-Key: )/;

/** In hex: DER of PKCS #1 and #8, of SEC 1 and of PKCS #12; Java's key stores; KeePass. */
const BINARY_KEY = /^(30([0-7].|81..|82....)0201(00(02|30)|0104|0330)|feedfeed|cececece|03d9a29a)/;

/** In hex: gzip, compress, bzip2, xz, zstd, lz4, 7z, rar and cab. */
const COMPRESSED =
  /^(1f8b08|1f9d|425a683.314159|fd377a585a00|28b52ffd|04224d18|377abcaf271c|526172211a07|4d53434600000000)/;

/** The markers are ASCII, so without NULs and a byte-order mark they are found in UTF-16 too, marked or not. */
const searchable = (head: Buffer): string => head.toString().replace(/^[\uFEFF\uFFFD]+|\0/g, "");

const hexOf = (head: Buffer): string => head.toString("hex", 0, 16);

/** Source code that quotes a key further down is what a review should see, with the key masked. */
export function startsAsKey(bytes: Buffer): boolean {
  const head = bytes.subarray(0, START_BYTES);
  if (BINARY_KEY.test(hexOf(head))) return true;
  const text = searchable(head).replace(/^(\s|#.*)+/, "");
  if (text.startsWith("{")) return isAccountKey(text);
  return PREAMBLE.test(text) ? PRIVATE_KEY.test(text) : PRIVATE_KEY.exec(text)?.index === 0;
}

/** In a file that is no source code, a key may follow anything. A saved token is one long word and nothing else. */
export function isKeyContent(name: string, bytes: Buffer): boolean {
  if (startsAsKey(bytes)) return true;
  const text = isSourceCode(name) ? "" : searchable(bytes.subarray(0, HEAD_BYTES)).trim();
  return PRIVATE_KEY.test(text) || /^(?=[\w+/=.~-]{24,2048}$).*\d[a-z].*\d/i.test(text);
}

/** A placeholder for a file that Git LFS has not fetched. */
export const isLfsPointer = (head: Buffer): boolean =>
  head.length < 1024 &&
  /^version \S+\/spec\/v1\n(.*\n)*oid sha256:/.test(head.toString("latin1").replaceAll("\r", ""));

function isAccountKey(json: string): boolean {
  return (
    /"private_?key"\s*:\s*"-----BEGIN /i.test(json) ||
    (/"type"\s*:\s*"(service_account|authorized_user)"/.test(json) &&
      /"(private_key(_id)?|refresh_token)"\s*:/.test(json))
  );
}

export const startsAsZip = (head: Buffer): boolean => /^504b(0304|0506|0708)/.test(hexOf(head));

/** An archive under another name could carry everything that the rules leave out. */
export function startsAsArchive(head: Buffer): boolean {
  return (
    startsAsZip(head) ||
    COMPRESSED.test(hexOf(head)) ||
    ["ustar\0", "ustar  \0"].some((magic) => head.toString("latin1", 257, 257 + magic.length) === magic) ||
    /^# v\d git bundle\n/.test(head.toString("latin1", 0, 16))
  );
}
