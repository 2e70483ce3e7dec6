import { lstatSync, realpathSync, type Stats, statSync } from "node:fs";
import { dirname, join } from "node:path";

export const PROJECT_FILE = ".pentestctl.json";

export interface ProjectSearch {
  /** The nearest file. */
  path?: string;
  /** The files above it, nearest first, from which some keys are inherited. */
  outer: string[];
  /** Where a first one belongs: the repository's root, or else the working folder. */
  home?: string;
  /** Files on the way that another user owns. */
  foreign: string[];
}

/** Finds the project files, from the working folder up to the repository's root, or without one to the top. */
export function searchProject(cwd: () => string): ProjectSearch {
  const start = orNothing(cwd);
  const paths: string[] = [];
  const foreign: string[] = [];
  let home = start;
  for (
    let folder = start;
    start && folder;
    folder = dirname(folder) === folder ? undefined : dirname(folder)
  ) {
    const path = join(folder, PROJECT_FILE);
    const found = entryAt(path);
    if (found) (isTrusted(found, start) ? paths : foreign).push(path);
    if (entryAt(join(folder, ".git"))) {
      home = folder;
      break;
    }
  }
  const [path, ...outer] = paths;
  return { path, outer, home, foreign };
}

/** Where a folder really is, or the one that holds a file. */
export function folderAt(path: string): string {
  const real = realpathSync(path);
  return statSync(real).isDirectory() ? real : dirname(real);
}

/**
 * Anyone can put a file in a folder such as /tmp. The owner of the working folder counts too, since a job in a
 * container often runs as another user than the one who checked out its code.
 */
function isTrusted({ uid }: Stats, workingFolder: string): boolean {
  return uid === (process.getuid?.() ?? uid) || uid === orNothing(() => statSync(workingFolder))?.uid;
}

const entryAt = (path: string): Stats | undefined =>
  orNothing(() => lstatSync(path, { throwIfNoEntry: false }));

/** A folder that has been deleted, or may not be entered, holds no project. */
function orNothing<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
