import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { readGitFile } from "./files.ts";

export interface Checkout {
  gitFolder: string;
  /** Where `config` and `info/exclude` are: for a linked worktree, with the main one. */
  commonFolder: string;
}

/** The checkout whose root is this very folder. Git is not asked, since it may be missing or refuse. */
export function checkoutAt(folder: string): Checkout | undefined {
  const mark = join(folder, ".git");
  if (!existsSync(mark)) return undefined;
  const named = statSync(mark).isFile() ? /^gitdir: (.+)/.exec(firstLine(mark))?.[1] : undefined;
  const gitFolder = resolve(folder, named ?? mark);
  return { gitFolder, commonFolder: resolve(gitFolder, firstLine(join(gitFolder, "commondir"))) };
}

/** The root of the checkout that a folder is in, or else the folder itself. */
export function topOf(start: string): string {
  let top = start;
  for (let folder = start; ; folder = dirname(folder)) {
    const checkout = checkoutAt(folder);
    if (checkout) top = folder;
    // Git looks past a .git that is no repository, so the rules further up still hold.
    if (checkout && existsSync(join(checkout.gitFolder, "HEAD"))) return top;
    if (dirname(folder) === folder) return top;
  }
}

const firstLine = (path: string): string => readGitFile(path)?.bytes.toString().split(/\r?\n/)[0] ?? "";
