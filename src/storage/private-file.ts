import { lstat, open, realpath, rename, rm, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { systemCode } from "../errors.ts";
import { realClock } from "../system.ts";

/** A new file beside its target. Readers see the old content or the new, never a part. */
export interface PendingFile {
  write(data: Buffer | string): Promise<void>;
  commit(): Promise<void>;
  discard(): Promise<void>;
}

/** Where a file that the user named really is. Replacing a link, a device or a pipe would break it. */
export async function regularFileAt(path: string): Promise<{ path: string; size: number }> {
  const found = await stat(path).catch(async (error: unknown) => {
    if (systemCode(error) !== "ENOENT") throw error;
    if (await lstat(path).catch(() => undefined)) throw new Error("it is a link to nothing");
    if (!(await stat(dirname(path)).catch(() => undefined))) throw new Error("its folder does not exist");
  });
  if (found?.isDirectory() || /[\\/]$/.test(path)) throw new Error("it is a folder");
  // These lead to whatever a descriptor is redirected to, such as a job's log.
  const isDescriptor = /^\/(dev\/(std\w+$|fd\/)|proc\/)/.test(path);
  if (isDescriptor || (found && !found.isFile())) {
    throw new Error("it is not a regular file; - stands for stdout");
  }
  return found ? { path: await realpath(path), size: found.size } : { path, size: 0 };
}

/** Opening it proves that the folder exists and can be written. */
export async function beginFile(path: string, mode = 0o600): Promise<PendingFile> {
  const draft = join(dirname(path), `.${basename(path).slice(0, 64)}.${crypto.randomUUID()}.tmp`);
  const handle = await open(draft, "wx", mode);
  return {
    write: (data) => handle.appendFile(data),
    async commit() {
      await handle.sync();
      await handle.close();
      await replace(draft, path);
    },
    async discard() {
      await handle.close();
      await rm(draft, { force: true });
    },
  };
}

/** Writes a file that only its owner can read, atomically. */
export async function writePrivateFile(path: string, content: string | Buffer): Promise<void> {
  const file = await beginFile(path);
  try {
    await file.write(content);
    await file.commit();
  } finally {
    await file.discard();
  }
}

/** Windows refuses a rename for as long as a reader or a virus scanner has the target open. */
async function replace(from: string, to: string): Promise<void> {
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
