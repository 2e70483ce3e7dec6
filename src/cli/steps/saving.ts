import { cannotWrite, usageError } from "../../errors.ts";
import { beginFile, type PendingFile, regularFileAt, writeWholeFile } from "../../storage/private-file.ts";

/** For what holds no secret: the user's umask decides who can read it. */
export const ORDINARY_FILE = 0o666;

/** A draft of a file that the user named. It is private unless `mode` says otherwise. */
export async function openFile(path: string, mode?: number): Promise<PendingFile> {
  try {
    return await beginFile((await regularFileAt(path)).path, mode);
  } catch (error) {
    throw usageError(cannotWrite(path, error).message);
  }
}

/** Fails now, before the work, if the file could not be saved. */
export async function proveSavable(path: string): Promise<void> {
  await (await openFile(path)).discard();
}

/** Replaces a file whole, or leaves it as it was. */
export async function saveFile(path: string, content: string, mode?: number): Promise<void> {
  try {
    await writeWholeFile((await regularFileAt(path)).path, content, mode);
  } catch (error) {
    throw cannotWrite(path, error);
  }
}
