import { cannotWrite, outputClosed, usageError } from "../../errors.ts";
import {
  beginFile,
  type Content,
  type PendingFile,
  regularFileAt,
  writeWholeFile,
} from "../../storage/private-file.ts";
import { noteSaved } from "../../storage/saved-files.ts";
import type { Context } from "../context.ts";

/** For what holds no secret and names no finding: the user's umask decides who can read it. */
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
export async function saveFile(path: string, content: Content, mode?: number): Promise<void> {
  try {
    await writeWholeFile((await regularFileAt(path)).path, content, mode);
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

/** `saveFile`, where `-` is stdout. The text must arrive whole. `what` names it: "the baseline". */
export async function saveOrPrint(
  { out, settings }: Context,
  path: string,
  text: string,
  what: string,
  mode?: number,
): Promise<void> {
  if (path !== "-") return saveFile(path, text, mode).then(() => noteSaved(settings.configFolder, path));
  if (!(await out.write(text))) throw outputClosed(`stdout was closed before ${what} was written`);
}
