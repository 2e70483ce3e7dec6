import { lstatSync, readFileSync, statSync } from "node:fs";
import { reasonOf, systemCode, usageError } from "../../../errors.ts";

const MAX_BYTES = 16 * 2 ** 20;

export interface GitFile {
  bytes: Buffer;
  isLink: boolean;
}

/** One of the files that say what is ignored. Only one that is not there at all counts as saying nothing. */
export function readGitFile(path: string): GitFile | undefined {
  let isLink: boolean | undefined;
  try {
    isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
    if (isLink === undefined) return undefined;
    const found = statSync(path);
    // /dev/null is the usual way to switch such a file off.
    if (found.isCharacterDevice()) return undefined;
    if (!found.isFile()) throw new Error(found.isDirectory() ? "it is a folder" : "it is not a regular file");
    if (found.size > MAX_BYTES) throw new Error("it is over the limit of 16 MiB");
    return { bytes: readFileSync(path), isLink };
  } catch (error) {
    if (isLink === undefined && systemCode(error) === "ENOTDIR") return undefined;
    const reason = isLink && systemCode(error) === "ENOENT" ? "it is a link to nothing" : reasonOf(error);
    throw usageError(`cannot tell which files are ignored, because ${path} cannot be read: ${reason}`);
  }
}
