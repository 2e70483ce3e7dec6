import { join, relative, sep } from "node:path";
import { usageError } from "../../../errors.ts";
import type { Env } from "../../../system.ts";
import { checkoutAt, topOf } from "./checkout.ts";
import { asBytes, type IgnoreFile, readIgnoreFile } from "./ignore-file.ts";
import { ignoreSettings } from "./settings.ts";

/** The rules of one checkout. */
interface Scope {
  ignoreCase: boolean;
  /** The strongest first, each with the names that lead from its folder to the current one. */
  files: { rules: IgnoreFile; folder: string[] }[];
}

/** What is ignored in one folder. The index is never read, so a file that is tracked is ignored all the same. */
export interface Ignoring {
  ignores(name: Buffer, isFolder: boolean): boolean;
  enter(name: string): Promise<Ignoring>;
}

/** The rules in force in a folder, which fails if they ignore the folder itself. */
export async function ignoringIn(root: string, env: Env): Promise<Ignoring> {
  let folder = topOf(root);
  let ignoring = await rulesOf(folder, [], env);
  for (const name of relative(folder, root).split(sep).filter(Boolean)) {
    folder = join(folder, name);
    if (ignoring.ignores(Buffer.from(name), true)) {
      throw usageError(
        `there is nothing to upload: git ignores the folder ${folder}, and so all that is in it`,
        "to upload it anyway, copy it out of the checkout",
      );
    }
    ignoring = await ignoring.enter(name);
  }
  return ignoring;
}

/** Inside a submodule or any inner checkout, the outer rules still hold: in doubt, a file stays here. */
async function rulesOf(folder: string, outer: readonly Scope[], env: Env): Promise<Ignoring> {
  const checkout = checkoutAt(folder);
  const inherited = [...outer];
  if (checkout || outer.length === 0) {
    const { excludesFile, ignoreCase } = await ignoreSettings(folder, checkout, env);
    const paths = [checkout && join(checkout.commonFolder, "info", "exclude"), excludesFile];
    inherited.push({ ignoreCase, files: paths.flatMap((path) => layerOf(path, ignoreCase, false)) });
  }
  const scopes = inherited.map(({ ignoreCase, files }) => ({
    ignoreCase,
    files: [...layerOf(join(folder, ".gitignore"), ignoreCase, true), ...files],
  }));
  const verdicts = scopes.map(({ files }) => files.map((file) => file.rules(file.folder)));
  return {
    ignores(bytes, isFolder) {
      const name = asGitSees(bytes);
      return verdicts.some((strongestFirst) =>
        strongestFirst.reduce<boolean | undefined>((said, next) => said ?? next(name, isFolder), undefined),
      );
    },
    enter(name) {
      const step = asGitSees(Buffer.from(name));
      const below = scopes.map(({ ignoreCase, files }) => ({
        ignoreCase,
        files: files.map((file) => ({ ...file, folder: [...file.folder, step] })),
      }));
      return rulesOf(join(folder, name), below, env);
    },
  };
}

function layerOf(path: string | undefined, ignoreCase: boolean, isInTree: boolean): Scope["files"] {
  const rules = path && readIgnoreFile(path, ignoreCase, isInTree);
  return rules ? [{ rules, folder: [] }] : [];
}

/** On macOS git composes the accents that a disk may store apart. */
const asGitSees = (name: Buffer): string =>
  process.platform === "darwin" ? asBytes(name.toString().normalize()) : name.toString("latin1");
