import { join } from "node:path";
import { reasonOf, usageError } from "../errors.ts";
import { makeFolder, proveWritable, regularFileAt, writeWholeFile } from "../storage/private-file.ts";
import type { Env } from "../system.ts";

/** The record that a secret belongs to, for a destination that takes several secrets. */
interface Owner {
  id: unknown;
  /** Environment variables that describe it to `--secret-cmd`. */
  variables?: Env;
}

/** A place, other than stdout, that takes a secret. */
export interface Destination {
  /** Set for a file: the name as typed, its real path, and the check that it can still take a secret. */
  file?: { name: string; path: string; check(): Promise<unknown> };
  /** Resolves with what completes "The secret was …". */
  put(secret: string, owner: Owner): Promise<string>;
}

const USUAL_SECRET_BYTES = 256;

/** Proves, before any request, that the file can be written. Only a rotation may replace content. */
export async function fileDestination(path: string, replace: boolean): Promise<Destination> {
  const inspect = async (): Promise<string> => {
    const file = await regularFileAt(path);
    if (file.size > 0 && !replace) throw new Error("it already has content; delete it, or name another file");
    return file.path;
  };
  const check = async (): Promise<string> => {
    try {
      const realPath = await inspect();
      await proveWritable(realPath, USUAL_SECRET_BYTES);
      return realPath;
    } catch (error) {
      throw usageError(`cannot write the secret to ${path}: ${reasonOf(error)}`);
    }
  };
  return {
    file: { name: path, path: await check(), check },
    async put(secret) {
      await writeWholeFile(await inspect(), secret);
      return `saved in ${path}`;
    },
  };
}

/** Ids are opaque, so whatever could lead out of the folder is escaped. */
export function secretPath(folder: string, id: string): string {
  return join(folder, `${encodeURIComponent(id).replaceAll("*", "%2A")}.secret`);
}

/** Makes the folder, and proves that it takes files. `backUp` is called before a file is replaced. */
export async function folderDestination(
  folder: string,
  backUp: (path: string) => Promise<unknown>,
): Promise<Destination> {
  try {
    await makeFolder(folder);
    await proveWritable(secretPath(folder, "new"), USUAL_SECRET_BYTES);
  } catch (error) {
    throw usageError(`cannot write secrets into ${folder}: ${reasonOf(error)}`);
  }
  return {
    async put(secret, owner) {
      if (typeof owner.id !== "string") throw new Error("the answer has no id to name its file by");
      const path = secretPath(folder, owner.id);
      const file = await fileDestination(path, true);
      await backUp(path);
      return file.put(secret, owner);
    },
  };
}
