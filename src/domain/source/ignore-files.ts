import { lstatSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import ignore, { type Ignore } from "ignore";
import { reasonOf, systemCode, usageError } from "../../errors.ts";
import { homeFolder } from "../../input/path.ts";
import { decodeInput, splitLines } from "../../input/text.ts";
import type { Env } from "../../system.ts";
import { findGit, git } from "./git.ts";

const MAX_BYTES = 16 * 2 ** 20;

/** Ours, and that of the platform's own client. */
const EXCLUDING = [".pentestctlignore", ".strixignore"];

/** The ignore files in force in one folder, in the syntax of .gitignore. A deeper one has the last word. */
export class IgnoreFiles {
  /** The deepest first, each with the names that lead from its folder to this one. */
  constructor(private readonly files: { rules: Ignore; below: string[] }[] = []) {
    this.#here = files.map(({ rules, below }) => {
      // The package would ignore all below a folder that this file ignores, though another has taken it back in.
      const parents = below.map((_, depth) => `!/${"*/".repeat(depth + 1)}`);
      return { rules: rulesOf(rules).add(parents), prefix: below.map((name) => `${name}/`).join("") };
    });
  }

  readonly #here: { rules: Ignore; prefix: string }[];

  /** A folder's name ends in a slash. */
  ignores(name: string): boolean {
    for (const { rules, prefix } of this.#here) {
      const { ignored, unignored } = rules.test(prefix + name);
      if (ignored || unignored) return ignored;
    }
    return false;
  }

  enter(name: string): IgnoreFiles {
    return new IgnoreFiles(this.files.map(({ rules, below }) => ({ rules, below: [...below, name] })));
  }

  with(text: string | undefined): IgnoreFiles {
    return text ? new IgnoreFiles([{ rules: rulesOf(text), below: [] }, ...this.files]) : this;
  }
}

/** Letter case makes no difference: in doubt, a file stays here. */
export const rulesOf = (patterns: string | string[] | Ignore): Ignore =>
  ignore({ allowRelativePaths: true }).add(patterns);

/** What a folder's own files exclude. People write these by hand, so `./` and Windows' separator are understood. */
export function exclusionsIn(folder: string): string {
  const lines = EXCLUDING.flatMap((name) => splitLines(readIgnoreFile(join(folder, name)) ?? ""));
  return lines.map(asPattern).join("\n").trim();
}

export const asPattern = (typed: string): string =>
  typed
    .trim()
    .replace(/(?<=[\w*.])\\(?![ #![\]?])/g, "/")
    .replace(/^(!?)\.\//, "$1/");

/** The rules of a folder's .gitignore that are left to us. In a checkout, that is a file which git would not read. */
export function gitignoreIn(folder: string, isInCheckout: boolean): string | undefined {
  return readIgnoreFile(join(folder, ".gitignore"), (bytes, isLink) => {
    // git follows no link to this file, and cannot read UTF-16.
    if (isLink || bytes.includes(0)) return rulesIn(bytes).replace(/^!.*/gm, "");
    return isInCheckout ? undefined : rulesIn(bytes);
  });
}

/** The user's own rules, for a folder that is in no checkout. */
export async function globalIgnores(folder: string, env: Env): Promise<string | undefined> {
  const words = ["config", "--path", "--get", "core.excludesFile"];
  const named = findGit(env) && (await git(folder, env, words)).toString().trimEnd();
  const usual = join(env.XDG_CONFIG_HOME || join(homeFolder(env), ".config"), "git", "ignore");
  return readIgnoreFile(resolve(folder, named || usual));
}

/** A rule that cannot be decoded would match nothing, and its files would be uploaded. */
function rulesIn(bytes: Buffer): string {
  const text = decodeInput(bytes, "it");
  const damaged = splitLines(text).findIndex((line) => /^(?!\s*#).*\uFFFD/.test(line));
  if (damaged >= 0) throw new Error(`line ${damaged + 1} is not UTF-8`);
  // UTF-8 that was appended to a UTF-16 file decodes as characters of Asian scripts, and cannot be told from them.
  if (bytes.includes(0) && /[\u0A00-\uFFFF]/.test(text))
    throw new Error("it may mix UTF-16 and UTF-8; save it as UTF-8");
  return text;
}

/** Only a file that is not there at all counts as saying nothing. */
function readIgnoreFile(
  path: string,
  read: (bytes: Buffer, isLink: boolean) => string | undefined = rulesIn,
): string | undefined {
  let isLink: boolean | undefined;
  try {
    isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
    if (isLink === undefined) return undefined;
    const found = statSync(path);
    // /dev/null is the usual way to switch such a file off.
    if (found.isCharacterDevice()) return undefined;
    if (!found.isFile()) throw new Error(found.isDirectory() ? "it is a folder" : "it is not a regular file");
    if (found.size > MAX_BYTES) throw new Error("it is over the limit of 16 MiB");
    return read(readFileSync(path), isLink);
  } catch (error) {
    if (isLink === undefined && systemCode(error) === "ENOTDIR") return undefined;
    const reason = isLink && systemCode(error) === "ENOENT" ? "it is a link to nothing" : reasonOf(error);
    throw usageError(`cannot tell which files are ignored, because ${path} cannot be read: ${reason}`);
  }
}
