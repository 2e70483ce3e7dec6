import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Env } from "../system.ts";

/** Where the config, the credential file and other state live. */
export function configFolder(env: Env, platform: NodeJS.Platform = process.platform): string {
  if (env.PENTESTCTL_CONFIG_DIR) return resolve(env.PENTESTCTL_CONFIG_DIR);
  if (platform === "win32") return join(env.APPDATA || join(homedir(), "AppData", "Roaming"), "pentestctl");
  const home = env.HOME || homedir();
  if (platform === "darwin") return join(home, "Library", "Preferences", "pentestctl");
  return join(env.XDG_CONFIG_HOME || join(home, ".config"), "pentestctl");
}
