import { createHash } from "node:crypto";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { interruption } from "../../errors.ts";
import { startsAsArchive, startsAsKey } from "./first-bytes.ts";
import { MAX_ZIPPED_BYTES, overZippedLimit, totalSize } from "./limits.ts";
import { pauses } from "./pauses.ts";
import { changed, type Identity, piecesOf, surveyed } from "./reading.ts";
import { type ScratchFile, scratchFile } from "./scratch-file.ts";
import type { Source, SourceFile } from "./source.ts";
import { zipWriter } from "./zip-writer.ts";

export interface Archive {
  size: number;
  /** SHA-256 over the paths and contents, not times; for a ZIP file, of its bytes. */
  digest: string;
  /** May be called again, for a retry. */
  open(): Readable;
  close(): Promise<void>;
}

interface Options {
  signal: AbortSignal;
  onProgress(doneBytes: number, totalBytes: number): void;
}

type Packed = Pick<Archive, "size" | "digest">;

/** Packs exactly the files that `surveySource` found, or fails. */
export async function packSource(source: Source, options: Options): Promise<Archive> {
  const file = await scratchFile();
  try {
    const packed = await (source.kind === "zip" ? copyZip : zipFolder)(source, file, options);
    return { ...packed, open: file.read, close: file.close };
  } catch (error) {
    await file.close();
    throw error;
  }
}

/** A copy, so that a retry sends the bytes that the digest is of, whatever becomes of the original. */
async function copyZip({ root, files }: Source, file: ScratchFile, options: Options): Promise<Packed> {
  const identity = seenAs(files);
  const hash = createHash("sha256");
  let size = 0;
  for await (const piece of reader(identity.size, options)(root, identity)) {
    file.write(piece, size);
    hash.update(piece);
    size += piece.length;
  }
  return { size, digest: hash.digest("hex") };
}

async function zipFolder({ root, files }: Source, file: ScratchFile, options: Options): Promise<Packed> {
  const hash = createHash("sha256");
  const read = reader(totalSize(files), options);
  const zip = zipWriter((bytes, position) => {
    if (position + bytes.length > MAX_ZIPPED_BYTES) throw overZippedLimit(root, files, "folder");
    file.write(bytes, position);
  });
  async function* contentOf(entry: SourceFile): AsyncGenerator<Buffer> {
    const path = join(root, entry.path);
    let isFirst = true;
    hash.update(`${entry.path}\0${entry.size}\0`);
    for await (const piece of read(path, seenAs(entry))) {
      // A file can be rewritten at the same size, and a new one can be given the old inode.
      if (isFirst && (startsAsKey(piece) || startsAsArchive(piece))) {
        throw changed(path, "became a key or an archive");
      }
      isFirst = false;
      hash.update(piece);
      yield piece;
    }
  }
  for (const entry of files) await zip.add(entry.path, entry.size, contentOf(entry));
  return { size: zip.end(), digest: hash.digest("hex") };
}

function seenAs(key: object): Identity {
  const identity = surveyed.get(key);
  if (!identity) throw new Error("only what has been surveyed can be packed");
  return identity;
}

/** Reads one file after another through one buffer, tells the progress, and stops when asked to. */
function reader(total: number, options: Options): (path: string, seen: Identity) => AsyncGenerator<Buffer> {
  const buffer = Buffer.alloc(256 * 1024);
  const pause = pauses();
  let done = 0;
  const advance = async (bytes: number): Promise<void> => {
    done += bytes;
    options.onProgress(done, total);
    await pause();
    if (options.signal.aborted) throw interruption();
  };
  return async function* (path, seen) {
    if (done === 0) await advance(0);
    for (const piece of piecesOf(path, seen, buffer)) {
      yield piece;
      await advance(piece.length);
    }
  };
}
