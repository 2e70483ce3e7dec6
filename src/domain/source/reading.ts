import { type BigIntStats, closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { CliError, reasonOf, systemCode, usageError } from "../../errors.ts";

/** Which file a name stands for. Windows has inode numbers that a plain number would round. */
export const inodeOf = ({ dev, ino }: BigIntStats): string =>
  // Some releases of Node on Windows give a path and its descriptor different devices.
  `${process.platform === "win32" ? 0 : dev}:${ino}`;

export function cannotRead(path: string, cause: unknown, fix?: string): CliError {
  return cause instanceof CliError ? cause : usageError(`cannot read ${path}: ${reasonOf(cause)}`, fix);
}

export function changed(path: string, how: string): CliError {
  return usageError(
    `${path} ${how} while the upload was being prepared`,
    "run the command again once nothing is writing there",
  );
}

export const EXCLUDE_IT = "leave it out with --exclude";

/** Without O_NONBLOCK, a FIFO in a file's place would hang the run. Windows has neither flag. */
const UNFOLLOWED = constants.O_RDONLY | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0);

/**
 * Reads a file into `buffer`, as far as that has room, and fails unless it still has this inode. That also catches a
 * parent folder that has become a link. It is synchronous, since the thread pool costs more than reading a source
 * file.
 */
export function readSame(path: string, inode: string, buffer: Buffer): Buffer {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, UNFOLLOWED);
    const found = fstatSync(descriptor, { bigint: true });
    if (!found.isFile() || inodeOf(found) !== inode) throw changed(path, "was replaced");
    // A file that keeps growing is taken as it is now.
    const wanted = Math.min(Number(found.size), buffer.length);
    let length = 0;
    for (let count = 1; count > 0 && length < wanted; length += count) {
      count = readSync(descriptor, buffer, length, wanted - length, null);
    }
    return buffer.subarray(0, length);
  } catch (error) {
    if (systemCode(error) === "ELOOP") throw changed(path, "was replaced by a link");
    throw cannotRead(path, error, EXCLUDE_IT);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Returns a function for long synchronous work to await often, so that Ctrl-C is handled and progress is drawn. */
export function pauses(): () => Promise<void> {
  let last = performance.now();
  return async () => {
    if (performance.now() - last < 10) return;
    await setImmediate();
    last = performance.now();
  };
}
