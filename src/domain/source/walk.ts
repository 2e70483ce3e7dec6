import { isUtf8 } from "node:buffer";
import { type BigIntStats, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { type CliError, usageError } from "../../errors.ts";
import { groupBy } from "../../input/grouping.ts";
import type { Env } from "../../system.ts";
import { isDependencyFolder } from "./dependency-folders.ts";
import { HEAD_BYTES, isKeyContent, isLfsPointer, startsAsArchive } from "./first-bytes.ts";
import { type Entry, enter, entriesOf, type Folder, ignoredAmong, topFolder } from "./folders.ts";
import { MAX_FILES } from "./limits.ts";
import { isArchiveName, isKeyFolder, isKeyName } from "./names.ts";
import { startsAsOwnFile } from "./own-files.ts";
import type { Patterns } from "./patterns.ts";
import { inodeOf, pauses, readSame } from "./reading.ts";
import { byPath, type LeftOut, type Reason, type SourceFile } from "./source.ts";

export interface SeenFile extends SourceFile {
  inode: string;
}

interface Choices {
  env: Env;
  exclude: Patterns;
  include: Patterns;
  isOwn(found: BigIntStats): boolean;
}

/** The reasons that `--include` overrules. */
const INCLUDABLE: unknown[] = ["ignored", "hidden", "dependency folder"] satisfies Reason[];

/** Decides which files are uploaded and which are left out. It stops at one file over the limit. */
export async function walkFolder(
  root: string,
  choices: Choices,
): Promise<{ files: SeenFile[]; leftOut: LeftOut[] }> {
  if (isBareRepository(root)) {
    const problem = `${root} holds git's own data, with every secret that was ever committed`;
    throw usageError(problem, "name the working tree");
  }
  const files: SeenFile[] = [];
  const leftOut: LeftOut[] = [];
  const hardLinks: { file: SeenFile; names: bigint; isTracked: boolean }[] = [];
  const head = Buffer.alloc(HEAD_BYTES);
  const pause = pauses();

  const top = await topFolder(root, choices.env);
  /** Why each folder is left out. Such a folder is still entered for what git tracks or `--include` names in it. */
  const folderReasons = new Map<Folder, Reason | undefined>([[top, top.isExcluded ? "excluded" : undefined]]);
  for (let level: Folder[] = [top]; level.length > 0 && files.length <= MAX_FILES; ) {
    const entries = level.flatMap((folder) => [...entriesOf(folder)]);
    const ignored = await ignoredAmong(entries);
    level = [];
    for (const entry of entries) {
      if (files.length > MAX_FILES) break;
      await pause();
      const { parent, found, tracked, isFolder } = entry;
      const [path, isTracked] = [pathOf(entry), !!tracked];
      let why = reasonFor(entry, folderReasons.get(parent), ignored.has(entry), choices);
      if (tracked === "submodule" && (!found || (isFolder && isUnfetched(placeOf(entry))))) {
        leftOut.push({ path, why: why ?? "submodule not fetched", isTracked });
      } else if (isFolder) {
        const isEntered =
          isTracked || (INCLUDABLE.includes(why) && entry.name !== ".git" && choices.include.leadInto(path));
        // Git is asked about each entry, since it does not ignore what a submodule in here tracks.
        const isUpToGit = why === "ignored" && isTracked && !parent.ignoring.ignores(`${entry.name}/`);
        if (why && !isEntered) {
          leftOut.push({ path, why });
        } else {
          const folder = await enter(requireUtf8(entry), choices.env);
          folderReasons.set(folder, isUpToGit ? undefined : why);
          level.push(folder);
        }
      } else if (why || !found) {
        leftOut.push({ path, why: why ?? "not in the sparse checkout", isTracked });
      } else {
        const file = { path, size: Number(found.size), inode: inodeOf(found) };
        why = reasonInContent(entry.name, readSame(placeOf(requireUtf8(entry)), file.inode, head));
        if (why) leftOut.push({ path, why, isTracked });
        else if (found.nlink > 1)
          hardLinks.push({ file: requireZippable(file), names: found.nlink, isTracked });
        else files.push(requireZippable(file));
      }
    }
  }

  // A hard link's other name may be a .env, or outside the folder, so a file is uploaded only if all its names are.
  for (const links of groupBy(hardLinks, ({ file }) => file.inode).values()) {
    for (const { file, names, isTracked } of links) {
      if (links.length < names) leftOut.push({ path: file.path, why: "link", isTracked });
      else files.push(file);
    }
  }
  return { files: files.sort(byPath), leftOut: leftOut.sort(byPath) };
}

const pathOf = ({ parent, name, isFolder }: Entry): string => `${parent.path}${name}${isFolder ? "/" : ""}`;
const placeOf = ({ parent, name }: Entry): string => join(parent.place, name);

/** Why an entry is left out, judging by its name and kind. `inherited` is the reason for its folder. */
function reasonFor(
  entry: Entry,
  inherited: Reason | undefined,
  isIgnored: boolean,
  { exclude, include, isOwn }: Choices,
): Reason | undefined {
  const { parent, name, found, isFolder } = entry;
  const [path, place] = [pathOf(entry), placeOf(entry)];
  const isIncluded = include.match(path);
  if (exclude.match(path) || parent.excluding.ignores(path.slice(parent.path.length))) return "excluded";
  if (inherited && !INCLUDABLE.includes(inherited)) return inherited;
  // These come first, so that no --include leads into such a folder.
  if (name === ".git") return "hidden";
  if (found && isOwn(found)) return "pentestctl's own file";
  if (isFolder && isKeyFolder(name)) return "key";
  if (isFolder && isBareRepository(place)) return "archive";
  if (!isIncluded) {
    if (inherited) return inherited;
    if (name.startsWith(".")) return "hidden";
    if (isFolder && isDependencyFolder(place)) return "dependency folder";
    if (isIgnored && entry.tracked !== "submodule") return "ignored";
  }
  if (isFolder) return undefined;
  // A junction counts as a link too.
  if (found?.isSymbolicLink()) return "link";
  if (found && !found.isFile()) return "not a file";
  if (isKeyName(name)) return "key";
  return isArchiveName(name) ? "archive" : undefined;
}

/** Whether a submodule's folder is empty, apart from hidden files that a file manager may have left. */
const isUnfetched = (folder: string): boolean =>
  readdirSync(folder).every((name) => name.startsWith(".") && name !== ".git");

/** A bare repository holds every secret that was ever committed. */
const isBareRepository = (folder: string): boolean =>
  ["HEAD", "objects", "refs"].every((name) => existsSync(join(folder, name)));

function reasonInContent(name: string, head: Buffer): Reason | undefined {
  if (isKeyContent(name, head)) return "key";
  if (isLfsPointer(head)) return "Git LFS pointer";
  if (startsAsOwnFile(head)) return "pentestctl's own file";
  return startsAsArchive(head) ? "archive" : undefined;
}

function requireUtf8(entry: Entry): Entry {
  if (isUtf8(Buffer.from(entry.bytes, "latin1"))) return entry;
  throw badName(pathOf(entry), "is not valid UTF-8");
}

function requireZippable(file: SeenFile): SeenFile {
  if (file.path.includes("\\")) throw badName(file.path, "holds a backslash");
  if (/^[a-z]:/i.test(file.path)) throw badName(file.path, "starts like a Windows drive");
  return file;
}

function badName(path: string, problem: string): CliError {
  const fix = "rename it, or leave it out with --exclude";
  return usageError(`${path} cannot go into a ZIP file, because its name ${problem}`, fix);
}
