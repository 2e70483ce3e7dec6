import { cannotWrite, usageError } from "../../errors.ts";
import { beginFile, type PendingFile, regularFileAt } from "../../storage/private-file.ts";

/** For what holds no secret: the user's umask decides who can read it. */
export const ORDINARY_FILE = 0o666;

const draftOf = async (path: string, mode?: number): Promise<PendingFile> =>
  beginFile((await regularFileAt(path)).path, mode);

/** A draft of a file that the user named. It is private unless `mode` says otherwise. */
export function openFile(path: string, mode?: number): Promise<PendingFile> {
  return draftOf(path, mode).catch((error: unknown) =>
    Promise.reject(usageError(cannotWrite(path, error).message)),
  );
}

/** Fails now, before the work, if the file could not be saved. */
export async function proveSavable(path: string): Promise<void> {
  await (await openFile(path)).discard();
}

/** Replaces a file whole, or leaves it as it was. */
export async function saveFile(path: string, content: string, mode?: number): Promise<void> {
  let file: PendingFile | undefined;
  try {
    file = await draftOf(path, mode);
    await file.write(content);
    await file.commit();
  } catch (error) {
    throw cannotWrite(path, error);
  } finally {
    await file?.discard();
  }
}
