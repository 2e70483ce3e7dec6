import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { homeFolder } from "../../../input/path.ts";
import type { Env } from "../../../system.ts";
import type { Checkout } from "./checkout.ts";
import { type CoreSettings, readConfigFiles } from "./config-files.ts";

export interface IgnoreSettings {
  excludesFile?: string;
  ignoreCase: boolean;
}

/** What git's config says about ignoring, for the root of a checkout or for a folder outside any. */
export async function ignoreSettings(
  folder: string,
  checkout: Checkout | undefined,
  env: Env,
): Promise<IgnoreSettings> {
  const home = env.HOME || homeFolder(env);
  const userFolder = join(env.XDG_CONFIG_HOME || join(home, ".config"), "git");
  const said =
    (await askGit(checkout?.gitFolder ?? join(folder, ".git"), env)) ??
    readConfigFiles(configFiles(home, userFolder, checkout, env), home);
  const { excludesFile = join(userFolder, "ignore") } = said;
  // Outside a checkout, as `git init` would set it on the system's usual disks.
  const { ignoreCase = !checkout && ["win32", "darwin"].includes(process.platform) } = said;
  const isOff = /^(|nul|\/dev\/null)$/i.test(excludesFile);
  return { excludesFile: isOff ? undefined : resolve(folder, excludesFile), ignoreCase };
}

function configFiles(home: string, userFolder: string, checkout: Checkout | undefined, env: Env): string[] {
  const system = env.GIT_CONFIG_SYSTEM ?? (process.platform === "win32" ? "" : "/etc/gitconfig");
  return [
    env.GIT_CONFIG_NOSYSTEM ? "" : system,
    env.GIT_CONFIG_GLOBAL ?? [join(userFolder, "config"), join(home, ".gitconfig")],
    checkout ? [join(checkout.commonFolder, "config"), join(checkout.gitFolder, "config.worktree")] : [],
  ]
    .flat()
    .filter(Boolean);
}

/** A hook is given variables that lead to its own repository, which need not be this one. */
const OTHER_REPOSITORY = /^GIT_(DIR|WORK_TREE|COMMON_DIR|CONFIG)$/i;

/** Only `git config` is ever run: most other commands start programs that a repository's config names. */
async function askGit(gitFolder: string, env: Env): Promise<CoreSettings | undefined> {
  const git = findGit(env);
  if (!git) return undefined;
  const own = Object.fromEntries(Object.entries(env).filter(([name]) => !OTHER_REPOSITORY.test(name)));
  if (process.platform !== "win32") own.HOME = homeFolder(env);
  const options = { env: own, cwd: dirname(git), timeout: 10_000, windowsHide: true };
  const get = (type: string, key: string): Promise<string | undefined> =>
    new Promise((done, fail) => {
      // Left to find the repository, git would silently skip the config of one that another user owns.
      const words = ["--no-pager", `--git-dir=${gitFolder}`, "config", "--null", type, "--get", key];
      execFile(git, words, options, (error, stdout, stderr) => {
        if (!error) done(stdout.replace(/\0$/, ""));
        else if (error.code === 1 && stderr === "") done(undefined);
        else fail(error);
      });
    });
  return Promise.all([get("--path", "core.excludesFile"), get("--bool", "core.ignoreCase")]).then(
    ([excludesFile, ignoreCase]) => ({
      excludesFile,
      ignoreCase: ignoreCase === undefined ? undefined : ignoreCase === "true",
    }),
    () => undefined,
  );
}

/** Never from the working folder, where Windows and a relative PATH would find a "git" that came with the code. */
function findGit(env: Env): string | undefined {
  return (env.PATH ?? env.Path ?? "")
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, process.platform === "win32" ? "git.exe" : "git"))
    .find((path) => existsSync(path));
}
