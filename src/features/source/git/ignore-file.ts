import ignore from "ignore";
import { decodeText } from "../../../input/text.ts";
import { readGitFile } from "./files.ts";

/** Whether a name is ignored or taken back in; undefined where the file says nothing of it. */
export type Verdict = (name: string, isFolder: boolean) => boolean | undefined;

/** The file's rules for the entries of one folder, given as the names that lead there. */
export type IgnoreFile = (folder: readonly string[]) => Verdict;

/** Git matches bytes, so `?` is not a whole "é" to it, and a pattern need not be UTF-8. */
export const asBytes = (text: string): string => Buffer.from(text).toString("latin1");

export function readIgnoreFile(path: string, ignoreCase: boolean, isInTree: boolean): IgnoreFile | undefined {
  const file = readGitFile(path);
  if (!file) return undefined;
  const { bytes, isLink } = file;
  const isUtf16 = /^(fffe|feff|00|..00)/.test(bytes.toString("hex", 0, 2));
  // Git reads neither of these. Their author's wish to ignore is honoured, but they undo no other file's rule.
  const canTakeBack = !isUtf16 && !(isLink && isInTree);
  const text = isUtf16 ? asBytes(decodeText(bytes)) : bytes.toString("latin1").replace(/^\xef\xbb\xbf/, "");
  const rules = ignore({ ignoreCase }).add(`${text}\n${appendedUtf16(isUtf16 ? "" : text)}\n`);
  return (folder) => {
    // The package would ignore all below a folder that this file ignores, though another has taken it back in.
    const parents = folder.map((_, depth) => `!/${"*/".repeat(depth + 1)}`);
    const here = ignore({ ignoreCase, allowRelativePaths: true }).add(rules).add(parents);
    const prefix = folder.map((name) => `${name}/`).join("");
    return (name, isFolder) => {
      const { ignored, unignored } = here.test(`${prefix}${name}${isFolder ? "/" : ""}`);
      return ignored || (unignored && canTakeBack ? false : undefined);
    };
  };
}

/** What `echo name >> .gitignore` in Windows PowerShell adds to a file that is UTF-8. */
function appendedUtf16(text: string): string {
  return text
    .split("\n")
    .filter((line) => line.includes("\0"))
    .map((line) => line.replaceAll("\0", ""))
    .filter((line) => !line.startsWith("!"))
    .join("\n");
}
