import { type BigIntStats, closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { CliError, reasonOf, systemCode, usageError } from "../../errors.ts";

/** Which file a name stood for when it was surveyed. */
export interface Identity {
  inode: string;
  size: number;
  /** For a ZIP file, whose listing holds only for the bytes that were listed. */
  modified?: bigint;
}

/** By each `SourceFile` of a folder, and by the `files` of a ZIP file. */
export const surveyed = new WeakMap<object, Identity>();

/** Windows has inode numbers that a plain number would round. */
export const identityOf = ({ dev, ino, size }: BigIntStats): Identity => ({
  // Some releases of Node on Windows give a path and its descriptor different devices.
  inode: [process.platform === "win32" ? 0 : dev, ino].join(":"),
  size: Number(size),
});

export function cannotRead(path: string, cause: unknown): CliError {
  return cause instanceof CliError ? cause : usageError(`cannot read ${path}: ${reasonOf(cause)}`);
}

export function changed(path: string, how: string): CliError {
  return usageError(
    `${path} ${how} while the upload was being prepared`,
    "run the command again once nothing is writing there",
  );
}

/** Without O_NONBLOCK, a FIFO in a file's place would hang the run. Windows has neither flag. */
const UNFOLLOWED = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);

/** Opens the very file that was seen. The inode also gives away a folder on the way that has become a link. */
export function openSame(path: string, seen: Identity): number {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, UNFOLLOWED);
    const found = fstatSync(descriptor, { bigint: true });
    const { inode, size } = identityOf(found);
    if (!found.isFile() || inode !== seen.inode) throw changed(path, "was replaced");
    if (size !== seen.size) throw changed(path, "changed size");
    if (found.mtimeNs !== (seen.modified ?? found.mtimeNs)) throw changed(path, "was rewritten");
    return descriptor;
  } catch (error) {
    if (descriptor !== undefined) closeSync(descriptor);
    throw systemCode(error) === "ELOOP" ? changed(path, "was replaced by a link") : cannotRead(path, error);
  }
}

/**
 * The content of a file that was seen, each piece valid until the next is asked for. The calls are synchronous
 * because a trip through the thread pool costs more than reading a source file does.
 */
export function* piecesOf(path: string, seen: Identity, buffer: Buffer): Generator<Buffer, void> {
  const descriptor = openSame(path, seen);
  try {
    for (let done = 0; ; ) {
      const length = fill(descriptor, buffer);
      done += length;
      const isLast = length < buffer.length;
      if (isLast ? done !== seen.size : done > seen.size) throw changed(path, "changed size");
      if (length > 0) yield buffer.subarray(0, length);
      if (isLast) return;
    }
  } catch (error) {
    throw cannotRead(path, error);
  } finally {
    closeSync(descriptor);
  }
}

function fill(descriptor: number, buffer: Buffer): number {
  let length = 0;
  while (length < buffer.length) {
    const count = readSync(descriptor, buffer, length, buffer.length - length, null);
    if (count === 0) break;
    length += count;
  }
  return length;
}
