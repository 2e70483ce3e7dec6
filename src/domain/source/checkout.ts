import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { keptIn } from "../../input/grouping.ts";
import type { Env } from "../../system.ts";
import { git } from "./git.ts";

/** What git's index has under a name. `sparse` is a file that a sparse checkout need not have. */
export type Tracked = "file" | "sparse" | "submodule" | "folder";

/** Git looks past a `.git` folder that is no repository. */
export function isCheckoutRoot(folder: string): boolean {
  const mark = join(folder, ".git");
  return existsSync(mark) && (statSync(mark).isFile() || existsSync(join(mark, "HEAD")));
}

/** The root of the checkout that a folder is in. */
export function checkoutRootOf(folder: string): string | undefined {
  if (isCheckoutRoot(folder)) return folder;
  return dirname(folder) === folder ? undefined : checkoutRootOf(dirname(folder));
}

/** One working tree, as git sees it. Paths are from its root, and those of folders end in a slash. */
export class Checkout {
  readonly #tracked = new Map<string, Map<string, Tracked>>();

  private constructor(
    readonly root: string,
    private readonly env: Env,
  ) {}

  /** Knows what is tracked below `folder`. */
  static async open(root: string, env: Env, folder = ""): Promise<Checkout> {
    const checkout = new Checkout(root, env);
    const listed = await git(root, env, [
      "ls-files",
      "-z",
      "-t",
      "--stage",
      "--",
      `:(literal)${folder || "."}`,
    ]);
    for (const [, tag, mode, path = ""] of listed.toString().matchAll(/(.) (\d+) [^\t]+\t([^\0]+)\0/g)) {
      checkout.#track(path, mode === "160000" ? "submodule" : tag === "S" ? "sparse" : "file");
    }
    return checkout;
  }

  #track(path: string, kind: Tracked): void {
    const folder = path.slice(0, path.lastIndexOf("/") + 1);
    if (folder && !this.#tracked.has(folder)) this.#track(folder.slice(0, -1), "folder");
    keptIn(this.#tracked, folder, () => new Map<string, Tracked>()).set(path.slice(folder.length), kind);
  }

  /** By name. */
  trackedIn(folder: string): ReadonlyMap<string, Tracked> | undefined {
    return this.#tracked.get(folder);
  }

  /**
   * Those that the ignore rules name, even if they are tracked. Each path has a character for each of its bytes,
   * since a name need not be UTF-8, and no slash at its end.
   */
  async ignoredAmong(paths: string[]): Promise<Set<string>> {
    if (paths.length === 0) return new Set();
    // Without the dot, a name that starts with a colon would be taken for a pattern.
    const input = Buffer.from(paths.map((path) => `./${path}\0`).join(""), "latin1");
    const said = await git(this.root, this.env, ["check-ignore", "--no-index", "-z", "--stdin"], input);
    return new Set(
      said
        .toString("latin1")
        .split("\0")
        .map((path) => path.slice(2)),
    );
  }
}
