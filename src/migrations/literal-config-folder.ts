import { statSync } from "node:fs";
import { join } from "node:path";

/**
 * Release 0.1.0 did not expand `~` or strip quotes in the config folder's name, and stored its files under the
 * `literal` name. That folder stays in use until the `intended` one has a config.
 */
export function preferLiteralConfigFolder(literal: string, intended: string): string {
  return literal !== intended && holdsState(literal) && !holdsState(intended) ? literal : intended;
}

/** Only files that are private to their owner count, so a cloned repository cannot plant a config. */
function holdsState(folder: string): boolean {
  return ["config.json", "resent.json"].some((name) => {
    try {
      return (statSync(join(folder, name)).mode & 0o077) === 0 || process.platform === "win32";
    } catch {
      return false;
    }
  });
}
