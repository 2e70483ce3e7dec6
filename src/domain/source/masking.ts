import { looksRandom, type Secret, secretsIn } from "./secret-rules.ts";
import type { Masked } from "./source.ts";

export const CREDENTIAL = "the credential in use";

/** Repeated to the secret's length. Letters are valid wherever a secret is, so the code still parses. */
export const MASK = "MASKED";

/** The lines of a private key, without the quotes and operators between them. The last may be short. */
const KEY_LINES =
  /-----[A-Z\d ]+-----|([A-Za-z\d+/=]{16,}|[A-Za-z\d][A-Za-z\d+/=]*(?= {0,4}(?:["'`]|-----|$)))/gm;

export interface Masking {
  /** They are masked whatever their shape, and whatever `masksSecrets` says. */
  credentials: string[];
  masksSecrets: boolean;
}

/** Overwrites the secrets in a file's content. No byte moves, so each line stays where it was. */
export async function mask(bytes: Buffer, path: string, masking: Masking): Promise<Masked[]> {
  // A character for each byte, or for each pair of them in UTF-16, so that an index leads back to its bytes.
  const isBigEndian = bytes[0] === 0xfe && bytes[1] === 0xff;
  const width = isBigEndian || (bytes[0] === 0xff && bytes[1] === 0xfe) ? 2 : 1;
  const units = bytes.subarray(0, bytes.length - (bytes.length % width));
  const encoding = width === 2 ? "utf16le" : "latin1";
  const original = (isBigEndian ? Buffer.from(units).swap16() : units).toString(encoding);
  // The rules would take the n of `\n` for the start of the next word, and JSON's `\/` for the end of a secret.
  const text = original.replace(/\\[nrt]/g, "  ").replaceAll("\\/", "//");

  const secrets = masking.credentials.flatMap((credential) => copiesOf(credential, original));
  const all = masking.masksSecrets
    ? secrets.concat(await secretsIn(text, path), otherTokensIn(masking.credentials, text))
    : secrets;

  const masked: Masked[] = [];
  const lineOf = lineCounter(text);
  let done = 0;
  for (const { kind, start, end } of all.sort((a, b) => a.start - b.start)) {
    const from = Math.max(start, done);
    if (from >= end) continue;
    const parts = kind === "private key" ? KEY_LINES : /(.+)/g;
    for (const { index, 1: part = "" } of text.slice(from, end).matchAll(parts)) {
      const cover = Buffer.from("".padEnd(part.length, MASK), encoding);
      (isBigEndian ? cover.swap16() : cover).copy(bytes, (from + index) * width);
    }
    if (start >= done) masked.push({ path, line: lineOf(from), endLine: lineOf(end - 1), kind });
    done = end;
  }
  return masked;
}

/** The second spelling is for UTF-16 without a byte-order mark. */
function copiesOf(credential: string, text: string): Secret[] {
  const found: Secret[] = [];
  for (const spelled of [credential, [...credential].join("\0")]) {
    for (let at = text.indexOf(spelled); at >= 0; at = text.indexOf(spelled, at + spelled.length)) {
      found.push({ kind: CREDENTIAL, start: at, end: at + spelled.length });
    }
  }
  return found;
}

/** The platform's other tokens. Their shape is not published, but they start as the one in use does. */
function otherTokensIn(credentials: string[], text: string): Secret[] {
  const prefixes = credentials.flatMap((credential) => /^[a-z]{2,12}[_-]/i.exec(credential) ?? []);
  return prefixes
    .flatMap((prefix) => [...text.matchAll(new RegExp(`\\b${prefix}[\\w-]{24,4096}`, "g"))])
    .filter(([value]) => looksRandom(value))
    .map(({ index, 0: value }) => ({ kind: "platform token", start: index, end: index + value.length }));
}

/** Gives the line of each index, for indexes that never go back. */
function lineCounter(text: string): (index: number) => number {
  let [line, end] = [1, text.indexOf("\n")];
  return (index) => {
    for (; end >= 0 && end < index; end = text.indexOf("\n", end + 1)) line++;
    return line;
  };
}
