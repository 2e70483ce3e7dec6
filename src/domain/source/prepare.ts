import { realpath, stat } from "node:fs/promises";
import { basename, posix, resolve } from "node:path";
import { type CliError, usageError } from "../../errors.ts";
import type { Env } from "../../system.ts";
import { Archive } from "./archive.ts";
import { checkoutRootOf, committedFile, folderIn, repositoryOf } from "./checkout.ts";
import { copyZip, notSource } from "./given-zip.ts";
import { checkLimits } from "./limits.ts";
import { ownFiles } from "./own-files.ts";
import { type Packing, packFolder } from "./pack.ts";
import { nearMissOf, Patterns } from "./patterns.ts";
import { cannotRead } from "./reading.ts";
import { byReason, type LeftOut, type Source } from "./source.ts";
import { walkFolder } from "./walk.ts";

interface Options extends Packing {
  env: Env;
  cwd: string;
  configFolder: string;
  exclude: string[];
  include: string[];
  /** The files that this run was given or will write. */
  own: string[];
  onUnused?(flag: "--exclude" | "--include", pattern: string): void;
}

/** Decides what an upload of a folder or a ZIP file holds, and packs it now, so that what is listed is what is sent. */
export async function prepareSource(path: string, options: Options): Promise<Source> {
  const unreadable = (error: unknown): never => {
    throw cannotRead(path, error);
  };
  const root = await realpath(resolve(options.cwd, path)).catch(unreadable);
  const found = await stat(root).catch(unreadable);
  if (!found.isDirectory() && !found.isFile()) throw notSource(path);
  if (found.isFile() && options.exclude.length + options.include.length > 0)
    throw usageError("a ZIP file goes as it is, so --exclude and --include need a folder");

  const archive = await Archive.create();
  try {
    const top = found.isDirectory() ? checkoutRootOf(root) : undefined;
    const folder = top ? folderIn(top, root) : "";
    const repository = top ? await repositoryOf(top, folder, options.env) : undefined;
    const { digest: whole, ...content } = found.isDirectory()
      ? await folderInto(archive, root, options)
      : { leftOut: [], ...(await copyZip(root, archive, options)) };
    const digest = whole.slice(0, 12);
    const name = basename(resolve(options.cwd, path)).replace(/\.zip$/i, "");
    const fileAt = top
      ? (commit: string, file: string) => committedFile(top, commit, posix.join(folder, file), options.env)
      : undefined;
    const origin = { key: digest, name, ...repository, digest, folder };
    return { ...content, fileAt, path, archive, digest: whole, origin };
  } catch (error) {
    await archive.close();
    throw error;
  }
}

async function folderInto(
  archive: Archive,
  root: string,
  options: Options,
): Promise<Pick<Source, "files" | "leftOut" | "masked" | "digest">> {
  const { env, cwd, own, configFolder } = options;
  const exclude = new Patterns(options.exclude, root, cwd);
  const include = new Patterns(options.include, root, cwd);
  const isOwn = ownFiles(own, configFolder);
  const { files, leftOut } = await walkFolder(root, { env, exclude, include, isOwn });
  if (files.length === 0) throw nothingLeft(root, leftOut);
  checkLimits(root, files);
  const paths = files.map(({ path }) => path);
  for (const pattern of exclude.unused) {
    // A mistyped exclusion would upload the very files that it was meant to keep here.
    const meant = nearMissOf(pattern, paths, root, cwd);
    if (meant) {
      const problem = `--exclude ${pattern} matches nothing, and ${meant} would be uploaded; did you mean that?`;
      throw usageError(problem, "correct the pattern, or remove it");
    }
    options.onUnused?.("--exclude", pattern);
  }
  for (const pattern of include.unused) options.onUnused?.("--include", pattern);
  return { leftOut, ...(await packFolder(root, files, archive, options)) };
}

function nothingLeft(root: string, leftOut: LeftOut[]): CliError {
  if (leftOut.length === 0) return usageError(`there is nothing to upload: ${root} holds no files`);
  const reasons = byReason(leftOut, 3).map(([why, paths]) => `${why}: ${paths}`);
  return usageError(
    `there is nothing to upload: all of ${root} is left out (${reasons.join("; ")})`,
    leftOut.some(({ why }) => why === "ignored")
      ? "to upload what git ignores, add --include '*'"
      : undefined,
  );
}
