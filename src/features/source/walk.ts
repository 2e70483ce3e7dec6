import { isUtf8 } from "node:buffer";
import { type BigIntStats, existsSync, lstatSync, readdirSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { type CliError, usageError } from "../../errors.ts";
import type { Env } from "../../system.ts";
import { HEAD_BYTES, holdsKey, startsAsArchive, startsAsKey } from "./first-bytes.ts";
import { type Ignoring, ignoringIn } from "./git/ignoring.ts";
import { MAX_FILES } from "./limits.ts";
import { isArchiveName, isDependencyFolder, isKeyName, isSourceCode } from "./names.ts";
import { pauses } from "./pauses.ts";
import { cannotRead, identityOf, piecesOf, surveyed } from "./reading.ts";
import { byPath, type Reason, type Source, type SourceFile } from "./source.ts";

/** Sorts a folder's content into what goes and what stays. It stops at one file over the limit. */
export async function walkFolder(root: string, env: Env): Promise<Pick<Source, "files" | "leftOut">> {
  const files: SourceFile[] = [];
  const leftOut: Source["leftOut"] = [];
  // A hard link's other name may be a .env or lie outside, so a file waits here until all its names have passed.
  const waiting = new Map<string, SourceFile[]>();
  const head = Buffer.alloc(HEAD_BYTES);
  const pause = pauses();

  function take(path: string, found: BigIntStats): void {
    const place = join(root, path);
    const identity = identityOf(found);
    const [start] = piecesOf(place, identity, head);
    const why = start && reasonInContent(basename(path), start);
    if (why) return void leftOut.push({ path, why });
    if (path.includes("\\")) throw badName(place, "holds a backslash");
    if (/^[a-z]:/i.test(path)) throw badName(place, "starts like a Windows drive");
    const file = { path, size: identity.size };
    surveyed.set(file, identity);
    const names = waiting.get(identity.inode) ?? [];
    if (names.push(file) < found.nlink) return void waiting.set(identity.inode, names);
    waiting.delete(identity.inode);
    for (const name of names) files.push(name);
  }

  async function visit(prefix: string, ignoring: Ignoring): Promise<void> {
    const folder = join(root, prefix);
    for (const raw of namesIn(folder)) {
      if (files.length > MAX_FILES) return;
      await pause();
      const bytes = Buffer.from(raw, "latin1");
      const name = bytes.toString();
      const found = entryIn(folder, bytes);
      const isFolder = found.isDirectory();
      const path = `${prefix}${name}${isFolder ? "/" : ""}`;
      const why = ignoring.ignores(bytes, isFolder) ? "ignored" : reasonInEntry(folder, name, found);
      if (why) leftOut.push({ path, why });
      else if (!isUtf8(bytes)) throw badName(join(folder, name), "is not valid UTF-8");
      else if (isFolder) await visit(path, await ignoring.enter(name));
      else take(path, found);
    }
  }

  if (isBareRepository(root)) {
    throw usageError(
      `${root} holds git's own data, with every secret that was ever committed`,
      "name the working tree",
    );
  }
  await visit("", await ignoringIn(root, env));
  for (const { path } of [...waiting.values()].flat()) leftOut.push({ path, why: "link" });
  return { files: files.sort(byPath), leftOut: leftOut.sort(byPath) };
}

function reasonInEntry(folder: string, name: string, found: BigIntStats): Reason | undefined {
  if (name.startsWith(".")) return "hidden";
  // A junction counts as one too.
  if (found.isSymbolicLink()) return "link";
  if (found.isDirectory()) {
    const path = join(folder, name);
    if (isDependencyFolder(name) || isEnvironment(path)) return "dependency folder";
    return isBareRepository(path) ? "archive" : undefined;
  }
  if (!found.isFile()) return "not a file";
  if (isKeyName(name)) return "key";
  return isArchiveName(name) ? "archive" : undefined;
}

/** A Python or conda environment, whatever its folder is called. */
const isEnvironment = (folder: string): boolean =>
  ["pyvenv.cfg", "conda-meta"].some((mark) => existsSync(join(folder, mark)));

/** One holds every secret that was ever committed. */
const isBareRepository = (folder: string): boolean =>
  ["HEAD", "objects", "refs"].every((mark) => existsSync(join(folder, mark)));

function reasonInContent(name: string, head: Buffer): Reason | undefined {
  if (startsAsKey(head) || (!isSourceCode(name) && holdsKey(head))) return "key";
  return startsAsArchive(head) ? "archive" : undefined;
}

/** A character for each byte, so that a name which is not UTF-8 survives. */
function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder, "latin1");
  } catch (error) {
    throw cannotRead(folder, error);
  }
}

function entryIn(folder: string, name: Buffer): BigIntStats {
  const path = join(folder, name.toString());
  try {
    return lstatSync(isUtf8(name) ? path : Buffer.concat([Buffer.from(folder + sep), name]), {
      bigint: true,
    });
  } catch (error) {
    throw cannotRead(path, error);
  }
}

function badName(path: string, problem: string): CliError {
  return usageError(
    `${path} cannot go into a ZIP file, because its name ${problem}`,
    "rename it, or list it in a .gitignore file",
  );
}
