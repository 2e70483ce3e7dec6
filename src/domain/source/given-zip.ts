import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { CliError, reasonOf, usageError } from "../../errors.ts";
import { firstOf } from "../../terminal/words.ts";
import type { Archive } from "./archive.ts";
import { isKeyContent, startsAsArchive, startsAsZip } from "./first-bytes.ts";
import { checkLimits, MAX_FILES, MAX_ZIPPED_BYTES, overZippedLimit, totalSize } from "./limits.ts";
import { CREDENTIAL, mask } from "./masking.ts";
import { isKeyFolder, isKeyName } from "./names.ts";
import { addToDigest, type Packed, type Packing } from "./pack.ts";
import { cannotRead } from "./reading.ts";
import type { Masked } from "./source.ts";

// A ZIP file that the user made is uploaded unchanged, or refused.

const GIVE_FOLDER = "give --source the folder, whose secrets are masked or left out";

/** Formats that are ZIP files inside, and are usual in a source tree, such as Gradle's wrapper. */
const USUAL_IN_SOURCE = /\.(jar|docx|xlsx|pptx|od[tsp])$/i;

export const notSource = (path: string): CliError =>
  usageError(`${path} is neither a folder nor a ZIP file`, "name the folder that holds the code");

/** Copies it, so that what was checked is what is sent, whatever becomes of the original. */
export async function copyZip(path: string, archive: Archive, packing: Packing): Promise<Packed> {
  const { keys, archives, ...packed } = await inspectZip(path, archive, packing);
  const placeOf = (one: Masked): string => `${one.path}:${one.line} (${one.kind})`;
  const credential = packed.masked.find(({ kind }) => kind === CREDENTIAL);
  if (credential)
    throw usageError(`${path} holds a secret that is never uploaded: ${placeOf(credential)}`, GIVE_FOLDER);
  const secrets = packing.masksSecrets
    ? [
        ...keys,
        ...packed.masked.map(placeOf),
        ...archives.map((name) => `${name} (an archive, which may hold any)`),
      ]
    : [];
  if (secrets.length === 0) return packed;
  const message = `a ZIP goes as it is, and these entries hold secrets or look like keys: ${firstOf(secrets, 20)}`;
  throw usageError(message, GIVE_FOLDER).with({ instead: "add --no-mask-secrets, to upload them" });
}

/** `masked` says where its secrets are, though the archive keeps them. `keys` are the entries that look like keys. */
export async function inspectZip(
  path: string,
  archive: Archive,
  packing: Packing,
): Promise<Packed & { keys: string[]; archives: string[] }> {
  await copyInto(archive, path);
  try {
    const entries = await archive.files(MAX_FILES + 1);
    if (entries.length === 0)
      throw usageError(`there is nothing to upload: the ZIP file ${path} holds no files`);
    checkLimits(path, entries, "zip");

    const [hash, keys, total] = [createHash("sha256"), new Set<string>(), totalSize(entries)];
    const [found, archives]: [Masked[][], string[]] = [[], []];
    let done = 0;
    for (const { path: name, size, read } of entries) {
      const bytes = await read();
      addToDigest(hash, name, bytes);
      const names = name.split("/");
      const base = names.at(-1) ?? "";
      const folder = names.slice(0, -1).findIndex(isKeyFolder);
      if (folder >= 0) keys.add(`${names.slice(0, folder + 1).join("/")}/`);
      else if (isKeyName(base) || isKeyContent(base, bytes)) keys.add(name);
      else if (startsAsArchive(bytes) && !USUAL_IN_SOURCE.test(base)) archives.push(name);
      found.push(await mask(bytes, name, packing));
      done += size;
      packing.onProgress?.(done, total);
    }
    const files = entries.map(({ path, size }) => ({ path, size }));
    return { files, keys: [...keys], archives, masked: found.flat(), digest: hash.digest("hex") };
  } catch (error) {
    if (error instanceof CliError) throw error;
    const fix = "make it again, or name the folder that holds the code";
    throw usageError(`the ZIP file ${path} cannot be read: ${reasonOf(error)}`, fix);
  }
}

async function copyInto(archive: Archive, path: string): Promise<void> {
  try {
    for await (const piece of createReadStream(path) as AsyncIterable<Buffer>) {
      if (archive.size === 0 && !startsAsZip(piece)) break;
      archive.append(piece);
      if (archive.size > MAX_ZIPPED_BYTES) throw overZippedLimit(path, [], "zip");
    }
  } catch (error) {
    throw cannotRead(path, error);
  }
  if (archive.size === 0) throw notSource(path);
}
