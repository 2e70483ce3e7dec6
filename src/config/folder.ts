import { join, resolve } from "node:path";
import { expandHome, homeFolder } from "../input/path.ts";
import { unwrapPasted } from "../input/text.ts";
import { preferLiteralConfigFolder } from "../migrations/literal-config-folder.ts";
import type { Env } from "../system.ts";

/** Where the config, the credential file and other state live. */
export function configFolder(env: Env, platform: NodeJS.Platform = process.platform): string {
  const named = (typed: string, below = ""): string =>
    preferLiteralConfigFolder(resolve(typed, below), resolve(expandHome(unwrapPasted(typed), env), below));
  if (unwrapPasted(env.PENTESTCTL_CONFIG_DIR ?? "")) return named(env.PENTESTCTL_CONFIG_DIR ?? "");
  const home = homeFolder(env);
  if (platform === "win32") return join(env.APPDATA || join(home, "AppData", "Roaming"), "pentestctl");
  if (platform === "darwin") return join(home, "Library", "Preferences", "pentestctl");
  return env.XDG_CONFIG_HOME ? named(env.XDG_CONFIG_HOME, "pentestctl") : join(home, ".config", "pentestctl");
}
