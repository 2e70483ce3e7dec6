import type { Setting } from "../config/preferences.ts";
import { CliError, Exit } from "../errors.ts";
import type { Invocation } from "./context.ts";
import { flagName } from "./input.ts";
import { makesChanges, onlyShows } from "./needs.ts";

// The transport is what keeps read-only mode. This refuses early what it would stop late, and what it cannot see.

/** `what` completes "so…". */
export function readOnlyRefusal({ source, from }: Setting, what: string): CliError {
  const way =
    source === "flag"
      ? `leave out ${from}`
      : source === "variable"
        ? `unset ${from}`
        : "set PENTESTCTL_READ_ONLY=0 for this one command";
  return new CliError(Exit.denied, "read_only", `read-only mode is on (from ${from}), so ${what}`, {
    fix: `if this is meant, ${way}`,
  });
}

/** Fails for a command line that read-only mode rules out, before it asks or reads anything. */
export function requireReadOnly({ path, command, typed }: Invocation, mode: Setting): void {
  const { effect, role, anyRoute, input, notReadOnly } = command;
  const changes = makesChanges(command, typed) && !anyRoute && role !== "signs in or out";
  const reasons = [
    [path, notReadOnly],
    [path, effect === "spend" && !onlyShows(command, typed) && "may spend credits"],
    [path, changes && "changes something on the platform"],
    ...Object.keys(typed).map((key) => [flagName(key), input[key]?.notReadOnly]),
  ];
  const [name, reason] = reasons.find(([, why]) => why) ?? [];
  if (reason) throw readOnlyRefusal(mode, `\`${name}\` is refused: it ${reason}`);
}
