import { readFileSync, statSync } from "node:fs";
import { CliError, Exit, reasonOf, systemCode } from "../errors.ts";
import { isRecord } from "../input/json.ts";

// How any file in the config folder is opened, and how that can fail.

const MAX_MIB = 256;

/** Only a file that is missing counts as holding nothing. */
export function readIfThere(path: string): Buffer | undefined {
  try {
    const found = statSync(path);
    // A pipe or a device may wait, or have no end.
    if (!found.isFile() && !found.isDirectory()) throw new Error("it is not a regular file");
    if (found.size > MAX_MIB * 2 ** 20) throw new Error(`it is over the limit of ${MAX_MIB} MiB`);
    return readFileSync(path);
  } catch (error) {
    if (systemCode(error) === "ENOENT") return undefined;
    throw new CliError(Exit.failure, "state_unreadable", `cannot read ${path}: ${reasonOf(error)}`);
  }
}

export function unwritable(path: string, cause: unknown): CliError {
  return new CliError(Exit.failure, "state_unwritable", `cannot write ${path}: ${reasonOf(cause)}`, {
    fix: "make that folder writable, or name another in PENTESTCTL_CONFIG_DIR",
  });
}

export function requireKnownVersion(path: string, value: unknown, known: number): void {
  if (!isRecord(value) || typeof value.version !== "number" || value.version <= known) return;
  const message = `${path} is from a newer pentestctl (format ${value.version}), and was left as it is`;
  throw new CliError(Exit.failure, "state_too_new", message, { fix: "upgrade pentestctl" });
}
