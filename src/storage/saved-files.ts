import type { BigIntStats } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import { Journal } from "./journal.ts";

// The downloads and secrets that were saved on this machine, which an upload of source leaves out. The platform
// decides their shape, so their content cannot tell. A stored format: docs/stored-data.md.

const journalIn = (configFolder: string): Journal<{ file: string }> =>
  new Journal(join(configFolder, "cache", "saved-files.jsonl"), v.object({ file: v.string() }));

/** It stays the same when the file is moved, and not when it is edited. */
const identityOf = ({ ino, size, mtimeNs }: BigIntStats): string => `${ino}:${size}:${mtimeNs}`;

/** The file is saved whether or not this can be noted. */
export async function noteSaved(configFolder: string, path: string): Promise<void> {
  const journal = journalIn(configFolder);
  try {
    await journal.append({ file: identityOf(await stat(path, { bigint: true })) }, { durable: false });
  } catch {
    // A CI job's home is often read-only.
  } finally {
    journal.close();
  }
}

export function savedFiles(configFolder: string): (found: BigIntStats) => boolean {
  try {
    const saved = new Set(
      journalIn(configFolder)
        .read()
        .map(({ file }) => file),
    );
    return (found) => saved.has(identityOf(found));
  } catch {
    return () => false;
  }
}
