import { compareText, groupBy } from "../../input/grouping.ts";
import { firstOf, plural } from "../../terminal/words.ts";
import type { Archive } from "./archive.ts";
import type { Origin } from "./origin.ts";

export interface SourceFile {
  /** From the uploaded folder, with forward slashes. */
  path: string;
  size: number;
}

/** Code that the repository has and this checkout lacks. */
export const MISSING = ["submodule not fetched", "not in the sparse checkout"] as const;

export type Reason =
  | "excluded"
  | "ignored"
  | "hidden"
  | "dependency folder"
  | "key"
  | "pentestctl's own file"
  | "Git LFS pointer"
  | "archive"
  | "link"
  | "not a file"
  | (typeof MISSING)[number];

export interface LeftOut {
  /** A folder in which git tracks nothing counts once, with a trailing slash. */
  path: string;
  why: Reason;
  isTracked?: boolean;
}

/** Where a secret was. Lines count from 1. */
export interface Masked {
  path: string;
  line: number;
  endLine: number;
  kind: string;
}

/** A folder or a ZIP file, packed and ready to send. Its archive must be closed. */
export interface Source {
  /** As the user named it. */
  path: string;
  origin: Origin;
  /** SHA-256 over the paths and the contents as they are sent. Times, places and logs play no part. */
  digest: string;
  /** Sorted by path, as are the next two. */
  files: SourceFile[];
  leftOut: LeftOut[];
  masked: Masked[];
  archive: Archive;
  /** In a checkout: a file as an earlier commit had it, if git still has that. */
  fileAt?(commit: string, path: string): Promise<string | undefined>;
}

export const byPath = (a: { path: string }, b: { path: string }): number => compareText(a.path, b.path);

/** The first folder of a path, or the path itself if it has none. */
export const topOf = (path: string): string => path.replace(/\/.*/s, "/");

/** The paths for each reason, where many in one folder are counted: ".env, 12 entries in .github/". */
export function byReason(leftOut: LeftOut[], most: number): [why: string, paths: string][] {
  return [...groupBy(leftOut, ({ why }) => why)].map(([why, some]) => {
    const names = [...groupBy(some, ({ path }) => topOf(path))].flatMap(([top, inside]) =>
      inside.length > 3
        ? `${plural(inside.length, "entry", "entries")} in ${top}`
        : inside.map(({ path }) => path),
    );
    return [why, firstOf(names, most)];
  });
}
