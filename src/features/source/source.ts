import { compareText } from "../../input/grouping.ts";

export interface SourceFile {
  /** Relative, with forward slashes. */
  path: string;
  size: number;
}

export type Reason = "ignored" | "hidden" | "link" | "dependency folder" | "key" | "archive" | "not a file";

export interface Source {
  kind: "folder" | "zip";
  /** Where the folder or the ZIP file really is. */
  root: string;
  /** The upload's file name: plain ASCII that ends in .zip. */
  name: string;
  /** Sorted by path. */
  files: SourceFile[];
  /** A folder counts once, with a trailing slash. */
  leftOut: { path: string; why: Reason }[];
  /** Only for a ZIP file: its entries that look like keys or .env files. */
  keyLike: string[];
}

export const byPath = (a: { path: string }, b: { path: string }): number => compareText(a.path, b.path);
