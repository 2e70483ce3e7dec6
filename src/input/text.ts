import { createReadStream, readFileSync, statSync } from "node:fs";
import { CliError, reasonOf, usageError } from "../errors.ts";
import type { InputStream } from "../system.ts";

export interface InputLimit {
  /** What is being read, for messages: "the token". */
  what: string;
  maxBytes: number;
  /** The limit as the user knows it, where that is not `maxBytes`. */
  named?: string;
}

function describeBytes(bytes: number): string {
  return bytes >= 2 ** 20 ? `${bytes / 2 ** 20} MiB` : `${bytes / 1024} KiB`;
}

/** Reads a file, or `stdin` if one is given, and stops as soon as it is too long. */
export async function readBytes(source: string | InputStream, limit: InputLimit): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of typeof source === "string" ? chunksOf(source, limit) : source) {
      const bytes = Buffer.from(chunk as Buffer | string);
      chunks.push(bytes);
      size += bytes.length;
      if (size > limit.maxBytes) {
        throw usageError(
          `${limit.what} is over the limit of ${limit.named ?? describeBytes(limit.maxBytes)}`,
        );
      }
    }
  } catch (error) {
    if (error instanceof CliError) throw error;
    const name = typeof source === "string" ? source : "stdin";
    throw usageError(`cannot read ${limit.what} from ${name}: ${reasonOf(error)}`);
  }
  return Buffer.concat(chunks);
}

/** A stream takes longer to set up than an ordinary file takes to read. Others may wait, or have no end. */
function chunksOf(path: string, { maxBytes }: InputLimit): Iterable<Buffer> | AsyncIterable<Buffer> {
  const stats = statSync(path);
  return stats.isFile() && stats.size > 0 && stats.size <= maxBytes
    ? [readFileSync(path)]
    : createReadStream(path);
}

/** Text as people save it: UTF-8 or UTF-16, with or without a byte-order mark, or pasted with its code fence. */
export function decodeText(bytes: Buffer): string {
  const [first, second] = bytes;
  const littleEndian = (first === 0xff && second === 0xfe) || (first !== 0 && second === 0);
  const bigEndian = (first === 0xfe && second === 0xff) || (first === 0 && second !== 0);
  const even = (): Buffer => Buffer.from(bytes.subarray(0, bytes.length & ~1));
  const text =
    littleEndian || bigEndian ? (bigEndian ? even().swap16() : even()).toString("utf16le") : bytes.toString();
  const plain = text.replace(/^\uFEFF+/, "");
  return /^```\w*(\r?\n.*\n)```$/s.exec(plain.trim())?.[1]?.replace(/^\r?\n/, "") ?? plain;
}

export function splitLines(text: string): string[] {
  return text.split(/\r\n|\r|\n/);
}

/** One pair of quotes around the whole, and not those of a first and a last item. */
const QUOTED = /^(?:"([^"]*)"|'([^']*)'|`([^`]*)`|“([^”]*)”|‘([^’]*)’|<([^>]*)>)$/;

/** A pasted value without the invisible characters, blanks and quotes that came with it. */
export function unwrapPasted(pasted: string): string {
  const text = pasted.replace(/[\u200B-\u200F\u2060\uFEFF]/g, "").trim();
  const inner = QUOTED.exec(text)
    ?.slice(1)
    .find((group) => group !== undefined);
  return inner === undefined ? text : inner.trim();
}
