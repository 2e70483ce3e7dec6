import { type BigIntStats, closeSync } from "node:fs";
import { posix } from "node:path";
import { crc32 } from "node:zlib";
import { type Entry, fromFdPromise, type ZipFile } from "yauzl";
import { CliError, reasonOf, usageError } from "../../errors.ts";
import { HEAD_BYTES, startsAsKey, startsAsZip } from "./first-bytes.ts";
import { checkLimits, MAX_FILES, MAX_ZIPPED_BYTES, overZippedLimit } from "./limits.ts";
import { isKeyName } from "./names.ts";
import { type Identity, identityOf, openSame, piecesOf, surveyed } from "./reading.ts";
import { byPath, type Source, type SourceFile } from "./source.ts";

type Listing = Pick<Source, "files" | "keyLike">;

const REMAKE = "make it again, or name the folder that holds the code";

/** What a ZIP file holds. Nothing is taken out of it: it goes as it is, or not at all. */
export async function listZip(path: string, found: BigIntStats): Promise<Listing> {
  const identity = { ...identityOf(found), modified: found.mtimeNs };
  const [head] = found.isFile() ? piecesOf(path, identity, Buffer.alloc(4)) : [];
  if (!head || !startsAsZip(head)) {
    throw usageError(`${path} is neither a folder nor a ZIP file`, "name the folder that holds the code");
  }
  try {
    // Two passes: nothing is unpacked until the limits are known to hold, and no entry is kept in memory.
    const files = await withZip(path, identity, (zip) => filesIn(path, zip));
    const keyLike = await withZip(path, identity, (zip) => keysIn(path, zip));
    surveyed.set(files, identity);
    return { files, keyLike };
  } catch (error) {
    if (error instanceof CliError) throw error;
    throw usageError(`the ZIP file ${path} is damaged: ${reasonOf(error)}`, REMAKE);
  }
}

async function withZip<T>(path: string, identity: Identity, use: (zip: ZipFile) => Promise<T>): Promise<T> {
  const descriptor = openSame(path, identity);
  const zip = await fromFdPromise(descriptor).catch((error: unknown) => {
    closeSync(descriptor);
    throw error;
  });
  try {
    return await use(zip);
  } finally {
    zip.close();
  }
}

const isFolder = (entry: Entry): boolean => entry.fileName.endsWith("/");

async function filesIn(path: string, zip: ZipFile): Promise<SourceFile[]> {
  const files: SourceFile[] = [];
  for await (const entry of zip.eachEntry()) {
    if (!isFolder(entry)) files.push({ path: entry.fileName, size: entry.uncompressedSize });
    if (files.length > MAX_FILES) break;
  }
  if (files.length === 0) throw usageError(`there is nothing to upload: the ZIP file ${path} holds no files`);
  checkLimits(path, files.sort(byPath), "zip");
  if (zip.fileSize > MAX_ZIPPED_BYTES) throw overZippedLimit(path, files, "zip");
  return files;
}

async function keysIn(path: string, zip: ZipFile): Promise<string[]> {
  const keyLike: string[] = [];
  for await (const entry of zip.eachEntry()) {
    if (isFolder(entry)) continue;
    if (!entry.canDecodeFileData()) {
      const how = entry.isEncrypted() ? "is encrypted" : "is compressed by another method than Deflate";
      throw usageError(`${entry.fileName} in the ZIP file ${path} ${how}`, REMAKE);
    }
    const head = await verifiedHead(zip, entry);
    if (isKeyName(posix.basename(entry.fileName)) || startsAsKey(head)) keyLike.push(entry.fileName);
  }
  return keyLike.sort();
}

/** Unpacks the whole entry, since only that shows damage, or a size that was stated too low. */
async function verifiedHead(zip: ZipFile, entry: Entry): Promise<Buffer> {
  let head = Buffer.alloc(0);
  let sum = 0;
  try {
    for await (const piece of (await zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
      if (head.length < HEAD_BYTES) head = Buffer.concat([head, piece.subarray(0, HEAD_BYTES)]);
      sum = crc32(piece, sum);
    }
  } catch (error) {
    throw new Error(`${entry.fileName} cannot be unpacked (${reasonOf(error)})`);
  }
  if (sum !== entry.crc32) throw new Error(`${entry.fileName} does not match its checksum`);
  return head;
}
