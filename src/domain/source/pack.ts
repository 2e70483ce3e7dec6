import { createHash, type Hash } from "node:crypto";
import { join } from "node:path";
import { crc32, deflateRawSync } from "node:zlib";
import { Zip, type ZipInputFile } from "fflate";
import type { Archive } from "./archive.ts";
import { startsAsArchive, startsAsKey } from "./first-bytes.ts";
import { checkLimits, MAX_FILE_BYTES, MAX_ZIPPED_BYTES, overZippedLimit, totalSize } from "./limits.ts";
import { type Masking, mask } from "./masking.ts";
import { changed, pauses, readSame } from "./reading.ts";
import type { Source } from "./source.ts";
import type { SeenFile } from "./walk.ts";

export type Packed = Pick<Source, "files" | "masked" | "digest">;

export interface Packing extends Masking {
  onProgress?(doneBytes: number, totalBytes: number): void;
}

/** Logs are left out of the digest, since a CI job's own log differs in each run. */
export function addToDigest(hash: Hash, path: string, bytes: Buffer): void {
  if (!path.endsWith(".log")) hash.update(`${path}\0${bytes.length}\0`).update(bytes);
}

/** A deflated plain file from Unix. Without its real time, the same files make the same bytes. */
const ENTRY = { compression: 8, os: 3, attrs: 0o100644 * 2 ** 16, mtime: new Date(1980, 0, 2) };

/** Packs exactly the files that the walk saw, each as it is by now, with its secrets masked. */
export async function packFolder(
  root: string,
  seen: SeenFile[],
  archive: Archive,
  packing: Packing,
): Promise<Packed> {
  const packed: Omit<Packed, "digest"> = { files: [], masked: [] };
  const hash = createHash("sha256");
  const buffer = Buffer.alloc(MAX_FILE_BYTES + 1);
  const pause = pauses();
  let failure: unknown;
  const zip = new Zip((error, bytes) => {
    try {
      if (error) throw error;
      archive.append(bytes);
    } catch (thrown) {
      failure ??= thrown;
    }
  });
  const requireRoom = (): void => {
    if (failure) throw failure;
    if (archive.size > MAX_ZIPPED_BYTES) throw overZippedLimit(root, seen, "folder");
  };

  const total = totalSize(seen);
  let done = 0;
  for (const { path, size, inode } of seen) {
    const place = join(root, path);
    const bytes = readSame(place, inode, buffer);
    // A file can be rewritten, and a new one can be given the old inode.
    if (startsAsKey(bytes) || startsAsArchive(bytes)) throw changed(place, "became a key or an archive");
    for (const one of await mask(bytes, path, packing)) packed.masked.push(one);
    packed.files.push({ path, size: bytes.length });
    addToDigest(hash, path, bytes);

    const entry: ZipInputFile = { ...ENTRY, filename: path, size: bytes.length, crc: crc32(bytes) };
    zip.add(entry);
    entry.ondata?.(null, deflateRawSync(bytes), true);
    requireRoom();
    done += size;
    packing.onProgress?.(done, total);
    await pause();
  }
  zip.end();
  requireRoom();
  checkLimits(root, packed.files);
  return { ...packed, digest: hash.digest("hex") };
}
