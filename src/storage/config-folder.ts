import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { expandHome, homeFolder } from "../input/path.ts";
import { unwrapPasted } from "../input/text.ts";
import type { Env } from "../system.ts";

/** Where the config, the credential file and other state live. */
export function configFolder(env: Env, platform: NodeJS.Platform = process.platform): string {
  const named = (typed: string, below = ""): string => {
    const literal = resolve(typed, below);
    const meant = resolve(expandHome(unwrapPasted(typed), env), below);
    // Release 0.1.0 took `~` and quotes literally. What it stored there is used until it is moved.
    return literal !== meant && holdsState(literal) && !holdsState(meant) ? literal : meant;
  };
  if (unwrapPasted(env.PENTESTCTL_CONFIG_DIR ?? "")) return named(env.PENTESTCTL_CONFIG_DIR ?? "");
  const home = homeFolder(env);
  if (platform === "win32") return join(env.APPDATA || join(home, "AppData", "Roaming"), "pentestctl");
  if (platform === "darwin") return join(home, "Library", "Preferences", "pentestctl");
  return env.XDG_CONFIG_HOME ? named(env.XDG_CONFIG_HOME, "pentestctl") : join(home, ".config", "pentestctl");
}

/** Ours are private to their owner, which files that came with a clone never are. */
function holdsState(folder: string): boolean {
  return ["config.json", "resent.json"].some((name) => {
    try {
      return (statSync(join(folder, name)).mode & 0o077) === 0 || process.platform === "win32";
    } catch {
      return false;
    }
  });
}
