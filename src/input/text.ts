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
  const requireRoom = (size: number): void => {
    if (size <= limit.maxBytes) return;
    throw usageError(`${limit.what} is over the limit of ${limit.named ?? describeBytes(limit.maxBytes)}`);
  };
  try {
    if (typeof source === "string") {
      const stats = statSync(source);
      // A stream takes longer to set up than an ordinary file takes to read. Others may wait, or have no end.
      if (stats.isFile() && stats.size > 0) {
        requireRoom(stats.size);
        return readFileSync(source);
      }
    }
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of typeof source === "string" ? createReadStream(source) : source) {
      const bytes = typeof chunk === "string" ? Buffer.from(chunk) : (chunk as Buffer);
      chunks.push(bytes);
      size += bytes.length;
      requireRoom(size);
    }
    return Buffer.concat(chunks);
  } catch (error) {
    if (error instanceof CliError) throw error;
    const name = typeof source === "string" ? source : "stdin";
    throw usageError(`cannot read ${limit.what} from ${name}: ${reasonOf(error)}`);
  }
}

type Encodings = typeof import("@exodus/bytes/encoding-lite.js");

/** UTF-8, or UTF-16 with a byte-order mark. Bytes that are neither become U+FFFD, so this never fails. */
export function decodeText(bytes: Buffer): string {
  // Required here, so that a command that reads no file does not wait for the library to start.
  return (require("@exodus/bytes/encoding-lite.js") as Encodings).legacyHookDecode(bytes);
}

/** For a file whose content is acted on. A NUL is refused: it shows a binary file, or UTF-16 without its mark. */
export function decodeInput(bytes: Buffer, what: string): string {
  // A pipe in Windows PowerShell can add a second byte-order mark.
  const text = decodeText(bytes).replace(/^\uFEFF+/, "");
  if (!text.includes("\0")) return text;
  const line = lineAt(text, text.indexOf("\0"));
  throw usageError(`${what} is not UTF-8 text (line ${line} has a NUL byte)`, "save it as UTF-8");
}

/** The number of the line that holds `offset`, or of the last that is not blank. */
export function lineAt(text: string, offset: number): number {
  const end = Math.min(offset, text.trimEnd().length);
  let line = 1;
  for (let at = 0; at < end; at++) {
    if (text[at] === "\n" || (text[at] === "\r" && text[at + 1] !== "\n")) line++;
  }
  return line;
}

export function splitLines(text: string, most?: number): string[] {
  return text.split(/\r\n|\r|\n/, most);
}

/** One pair of quotes around the whole value. `"a", "b"` does not match. */
const QUOTED = /^(?:"([^"]*)"|'([^']*)'|`([^`]*)`|“([^”]*)”|‘([^’]*)’|<([^>]*)>)$/;

const INVISIBLE = /[\u200B\u200E\u200F\u2060\uFEFF]/g;
/** Between two characters that are not ASCII, a joiner is part of an emoji or a word. */
const STRAY_JOINERS = /(?<!\P{ASCII})[\u200C\u200D]+|(?<![\u200C\u200D])[\u200C\u200D]+(?!\P{ASCII})/gu;

/** A pasted value without the invisible characters, blanks and quotes that came with it. */
export function unwrapPasted(pasted: string): string {
  const text = pasted.replace(INVISIBLE, "").replace(STRAY_JOINERS, "").trim();
  const inner = QUOTED.exec(text)
    ?.slice(1)
    .find((group) => group !== undefined);
  return inner === undefined ? text : inner.trim();
}

/** A character for each byte of its UTF-8. */
export const asBytes = (text: string): string => Buffer.from(text).toString("latin1");

export const fromBytes = (bytes: string): string => Buffer.from(bytes, "latin1").toString();
