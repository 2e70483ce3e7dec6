import { isReading } from "../api/operations.ts";
import type { Setting } from "../config/preferences.ts";
import { CliError, Exit } from "../errors.ts";
import type { Command } from "./command.ts";
import type { Invocation } from "./context.ts";
import { flagName } from "./input.ts";
import { makesChanges, onlyShows } from "./needs.ts";

// The transport is what keeps read-only mode. This refuses early what it would stop late, and what it cannot see.

const SPENDS = "may spend credits";

/** `what` completes "so…". The reader may be the agent that the mode is to hold back, so it names no way around. */
export function readOnlyRefusal({ source }: Setting, what: string): CliError {
  const by = { flag: "this run", variable: "this environment", project: "this project", user: "this user" };
  return new CliError(Exit.denied, "read_only", `read-only mode is on for ${by[source]}, so ${what}`);
}

/** Why read-only mode refuses some use of a command that sends only reads, which the transport would let through. */
export function whyRestricted({ effect, input, notReadOnly, operations }: Command): string | undefined {
  if (!operations.every(isReading)) return undefined;
  const ofFlag = Object.values(input).find((flag) => flag.notReadOnly)?.notReadOnly;
  return notReadOnly ?? (effect === "spend" ? SPENDS : ofFlag);
}

/** Fails for a command line that read-only mode rules out, before it asks or reads anything. */
export function requireReadOnly({ path, command, typed }: Invocation, mode: Setting): void {
  const { effect, role, anyRoute, input, notReadOnly } = command;
  const changes = makesChanges(command, typed) && !anyRoute && role !== "signs in or out";
  // Its plan is a gate, which a reader must be able to run.
  const checksDrift = Object.values(input).some((flag) => flag.changesNothing && flag.isGate);
  const reasons = [
    [path, notReadOnly],
    [path, effect === "spend" && !onlyShows(command, typed) && !checksDrift && SPENDS],
    [path, changes && "changes something on the platform"],
    ...Object.keys(typed).map((key) => [flagName(key), input[key]?.notReadOnly]),
  ];
  const [name, reason] = reasons.find(([, why]) => why) ?? [];
  if (reason) throw readOnlyRefusal(mode, `\`${name}\` is refused: it ${reason}`);
}
