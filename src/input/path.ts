import { homedir } from "node:os";
import { join } from "node:path";
import type { Env } from "../system.ts";

export const homeFolder = (env: Env): string => (process.platform !== "win32" && env.HOME) || homedir();

/** A shell leaves `~` alone in quotes and after `=`, and env files and Windows always do. */
export function expandHome(path: string, env: Env): string {
  const below = (process.platform === "win32" ? /^~([\\/].*|)$/s : /^~(\/.*|)$/s).exec(path)?.[1];
  return below === undefined ? path : join(homeFolder(env), below);
}
