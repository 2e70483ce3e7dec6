import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { Ignore } from "ignore";
import { A_SLIP, nearest } from "../../input/near-match.ts";
import { union } from "../../input/sets.ts";
import { folderIn } from "./checkout.ts";
import { asPattern, rulesOf } from "./ignore-files.ts";

/** The values of `--exclude` or `--include`: lines of a .gitignore in the uploaded folder. */
export class Patterns {
  readonly #all: Ignore;
  readonly #patterns: string[];
  /** By each item of a list with commas, so that a typo in one is not hidden by the others. */
  readonly #unused = new Map<string, Ignore>();

  constructor(typed: string[], root: string, cwd: string) {
    const read = (text: string): string[] => readingsOf(text, root, cwd);
    const itemsOf = (list: string): string[] => list.split(",").flatMap((item) => item.trim() || []);
    this.#patterns = typed.flatMap((list) => [...new Set([list, ...itemsOf(list)])].flatMap(read));
    this.#all = rulesOf(this.#patterns);
    for (const list of typed) {
      for (const item of itemsOf(list).filter((one) => !one.startsWith("!")))
        this.#unused.set(item, rulesOf([list, item].flatMap(read)));
    }
  }

  /** A folder's path ends in a slash. What is below a match matches too. */
  match(path: string): boolean {
    if (this.#patterns.length === 0) return false;
    for (const [typed, rules] of this.#unused) if (rules.ignores(path)) this.#unused.delete(typed);
    return this.#all.ignores(path);
  }

  /** Whether one names a path inside this folder. A bare name does not, or `*.js` would lead into every dependency. */
  leadInto(folder: string): boolean {
    const depth = folder.split("/").length - 1;
    return this.#patterns.some((pattern) => {
      const names = pattern.split("/").filter(Boolean);
      const start = names.slice(0, depth);
      const goesOn = names.length > depth || (names.length > 1 && start.includes("**"));
      return goesOn && rulesOf(`/${start.join("/")}/`).ignores(folder);
    });
  }

  /** The patterns that no path has matched so far, as they were typed. */
  get unused(): string[] {
    return [...this.#unused.keys()];
  }
}

/** The text as a pattern, and also as a path from the working folder, which is how a shell completes it. */
function readingsOf(typed: string, root: string, cwd: string): string[] {
  const place = resolve(cwd, typed);
  const asPath = existsSync(place)
    ? anchored(root, realpathSync.native(place))?.replace(/[[\]*?\\]/g, "\\$&")
    : undefined;
  return [asPattern(typed).replace(/^#/, "\\#"), asPath ?? []].flat();
}

/** A path as a pattern that starts at the uploaded folder. Unset if it is not inside that folder. */
function anchored(root: string, place: string): string | undefined {
  const inside = folderIn(root, place);
  return inside && !/^\.\.(\/|$)/.test(inside) ? `/${inside}` : undefined;
}

/** The text between slashes and wildcards, but no ending after a wildcard: `*.pyc` is no typo for `*.py`. */
const LITERAL = /(?<![^/*?])(?!(?<=\*)\.)[^/*?]*[^/*?._-]/g;

/** The file or folder that a pattern would match if a typo in one of its names were corrected. */
export function nearMissOf(typed: string, files: string[], root: string, cwd: string): string | undefined {
  const withFolders = (file: string): string[] =>
    file.split(/(?<=\/)/).map((_, depth, names) => names.slice(0, depth + 1).join(""));
  const paths = union(files.flatMap(withFolders));
  const names = union(paths.flatMap((path) => [...path.split("/"), ...path.split(/[/._-]/)]));
  for (const pattern of [asPattern(typed), anchored(root, resolve(cwd, typed)) ?? []].flat()) {
    for (const { 0: word, index } of pattern.matchAll(LITERAL)) {
      const corrections = names
        .filter((name) => isTypo(word, name))
        .map((name) => pattern.slice(0, index) + name + pattern.slice(index + word.length));
      const rules = rulesOf(corrections);
      const meant = paths.find((path) => rules.ignores(path));
      if (meant) return meant;
    }
  }
  return undefined;
}

/** Two edits at most, and fewer in a short name. Two letters that changed places count in a name of any length. */
function isTypo(word: string, name: string): boolean {
  if (Math.abs(word.length - name.length) > 2) return false;
  // `.env` is no typo for `env`, nor `dist` for `list`: a short name with another first letter is another word.
  if (word.startsWith(".") !== name.startsWith(".")) return false;
  if (word.length <= 4 && word.slice(1) === name.slice(1)) return word.toLowerCase() === name.toLowerCase();
  const letters = (text: string): string => [...text.toLowerCase()].sort().join("");
  const twoEdits = 2.5 / Math.max(word.length, name.length);
  return !!nearest(word, [name], letters(word) === letters(name) ? twoEdits : Math.min(twoEdits, A_SLIP));
}
