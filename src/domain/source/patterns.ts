import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { Ignore } from "ignore";
import { asPattern, rulesOf } from "./ignore-files.ts";
import { folderIn } from "./repository.ts";

/** The values of `--exclude` or `--include`: lines of a .gitignore in the uploaded folder. */
export class Patterns {
  readonly #all: Ignore;
  readonly #patterns: string[];
  readonly #unused: Map<string, Ignore>;

  constructor(typed: string[], root: string, cwd: string) {
    const readings = typed.map((one) => [one, readingsOf(one, root, cwd)] as const);
    this.#patterns = readings.flatMap(([, patterns]) => patterns);
    this.#all = rulesOf(this.#patterns);
    const positive = readings.filter(([one]) => !one.startsWith("!"));
    this.#unused = new Map(positive.map(([one, patterns]) => [one, rulesOf(patterns)]));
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

  /** As typed: those that no path has matched. */
  get unused(): string[] {
    return [...this.#unused.keys()];
  }
}

/** Also a list with commas, and a path as the shell completes it, from the working folder. */
function readingsOf(typed: string, root: string, cwd: string): string[] {
  return [...new Set([typed, ...typed.split(",")].map(asPattern))].flatMap((pattern) => {
    const place = resolve(cwd, typed.includes(",") ? pattern : typed);
    const inside = existsSync(place) ? folderIn(root, realpathSync.native(place)) : "";
    const asPath = inside && !/^\.\.(\/|$)/.test(inside) ? `/${inside.replace(/[[\]*?\\]/g, "\\$&")}` : [];
    return [pattern.replace(/^#/, "\\#"), asPath].flat();
  });
}
