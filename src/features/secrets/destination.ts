import { reasonOf, usageError } from "../../errors.ts";
import { proveWritable, regularFileAt, writeWholeFile } from "../../storage/private-file.ts";

/** A place, other than stdout, that takes a secret. */
export interface Destination {
  /** Completes "The secret was …". */
  done: string;
  /** Set for a file: its real path, and the check that it can still take a secret. */
  file?: { path: string; check(): Promise<unknown> };
  put(secret: string): Promise<void>;
}

const USUAL_SECRET_BYTES = 256;

/** Proves, before any request, that the file can be written. Only a rotation may replace content. */
export async function fileDestination(path: string, replace: boolean): Promise<Destination> {
  const inspect = async (): Promise<string> => {
    const file = await regularFileAt(path);
    if (file.size > 0 && !replace) throw new Error("it already has content");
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
    done: `saved in ${path}`,
    file: { path: await check(), check },
    put: async (secret) => writeWholeFile(await inspect(), secret),
  };
}
