import { existsSync } from "node:fs";
import { lstat, mkdir, open, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { systemCode } from "../errors.ts";
import { realClock } from "../system.ts";
import { NOT_REGULAR, nameProblem } from "./file-names.ts";

/** A large file comes in parts, which are never joined in memory. */
export type Content = string | Buffer | Iterable<string | Buffer>;

/** A new file beside its target. Readers see the old content or the new, never a part. */
export interface PendingFile {
  write(data: Content): Promise<void>;
  commit(): Promise<void>;
  discard(): Promise<void>;
}

/** Where a file that the user named really is. Replacing a link, a device or a pipe would break it. */
export async function regularFileAt(path: string): Promise<{ path: string; size: number }> {
  const problem = nameProblem(path);
  if (problem) throw new Error(problem);
  const found = await stat(path).catch(async (error: unknown) => {
    if (systemCode(error) !== "ENOENT") throw error;
    if (await lstat(path).catch(() => undefined)) throw new Error("it is a link to nothing");
    if (!(await stat(dirname(path)).catch(() => undefined))) throw new Error("its folder does not exist");
  });
  if (found?.isDirectory() || /[\\/]$/.test(path)) throw new Error("it is a folder");
  if (found && !found.isFile()) throw new Error(NOT_REGULAR);
  // Elsewhere the folder's mode decides whether a file can be replaced.
  if (found && process.platform === "win32" && !(found.mode & 0o200)) throw new Error("it is read-only");
  if (found) return { path: await realpath(path), size: found.size };
  return { path: join(await realpath(dirname(path)), basename(path)), size: 0 };
}

/** Makes a private folder and its parents. Node's own `recursive` never returns below /proc. */
export async function makeFolder(path: string): Promise<void> {
  if (existsSync(path)) return;
  if (dirname(path) !== path) await makeFolder(dirname(path));
  await mkdir(path, { mode: 0o700 }).catch((error: unknown) => {
    if (systemCode(error) !== "EEXIST") throw error;
  });
}

export function draftBeside(path: string): string {
  return join(dirname(path), `.${basename(path).slice(0, 64)}.${crypto.randomUUID()}.tmp`);
}

/** `mode` is the most that the content allows. Nobody gains a right that they lacked on the file it replaces. */
export async function beginFile(path: string, mode = 0o600): Promise<PendingFile> {
  const draft = draftBeside(path);
  const old = await stat(path).catch(() => undefined);
  const handle = await open(draft, "wx", mode & (old?.mode ?? mode));
  return {
    write: (data) => writeFile(handle, data),
    async commit() {
      await handle.sync();
      await handle.close();
      await replaceFile(draft, path);
    },
    async discard() {
      await handle.close();
      await rm(draft, { force: true });
    },
  };
}

/** Writes a file atomically. Only its owner can read it, unless `mode` says otherwise. */
export async function writeWholeFile(path: string, content: Content, mode?: number): Promise<void> {
  const file = await beginFile(path, mode);
  try {
    await file.write(content);
    await file.commit();
  } finally {
    await file.discard();
  }
}

/** Fails now if `bytes` could not be written beside `path`. A full disk still lets an empty file be made. */
export async function proveWritable(path: string, bytes: number): Promise<void> {
  const file = await beginFile(path);
  try {
    await file.write(Buffer.alloc(bytes));
  } finally {
    await file.discard();
  }
}

/** Windows refuses a rename for as long as a reader or a virus scanner has the target open. */
export async function replaceFile(from: string, to: string): Promise<void> {
  for (let tried = 1; ; tried++) {
    try {
      return await rename(from, to);
    } catch (error) {
      const busy = process.platform === "win32" && /EPERM|EBUSY|EACCES/.test(systemCode(error) ?? "");
      if (!busy || tried === 10) throw error;
      await realClock.sleep(20 * tried);
    }
  }
}
