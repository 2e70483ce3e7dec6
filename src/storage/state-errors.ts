import { CliError, Exit, reasonOf } from "../errors.ts";
import { isRecord } from "../input/json.ts";

// What can be wrong with any file in the config folder.

export function unreadable(path: string, cause: unknown): CliError {
  return new CliError(Exit.failure, "state_unreadable", `cannot read ${path}: ${reasonOf(cause)}`);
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
