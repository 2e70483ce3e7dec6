import { type BigIntStats, readFileSync } from "node:fs";
import { appendFile, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { makeFolder } from "./private-file.ts";

// The downloads and secrets that were saved on this machine, which an upload of source leaves out. The platform
// decides their shape, so their content cannot tell. A stored format: docs/stored-data.md.

const listIn = (configFolder: string): string => join(configFolder, "cache", "saved-files.jsonl");

/** It stays the same when the file is moved, and not when it is edited. */
const lineOf = ({ ino, size, mtimeNs }: BigIntStats): string =>
  JSON.stringify({ version: 1, file: `${ino}:${size}:${mtimeNs}` });

/** The file is saved whether or not this can be noted. */
export async function noteSaved(configFolder: string, path: string): Promise<void> {
  const list = listIn(configFolder);
  try {
    await makeFolder(dirname(list));
    await appendFile(list, `${lineOf(await stat(path, { bigint: true }))}\n`, { mode: 0o600 });
  } catch {
    // A CI job's home is often read-only.
  }
}

export function savedFiles(configFolder: string): (found: BigIntStats) => boolean {
  try {
    const lines = new Set(readFileSync(listIn(configFolder), "utf8").split("\n"));
    return (found) => lines.has(lineOf(found));
  } catch {
    return () => false;
  }
}
