import type { Operation } from "../api/operations.ts";
import type { Scope } from "../api/scopes.ts";
import { isWriteScope } from "../auth/scopes.ts";
import { union, without } from "../input/sets.ts";
import type { Command, NamedCommand } from "./command.ts";
import { each } from "./flags.ts";
import { flagName, type Typed } from "./input.ts";

// What a command needs of the platform: its own scopes and requests, and those that its flags bring.

/** Every request that a command may send. `all` is every command of the tree. */
export function operationsOf(
  { operations, input, moreOperations }: Command,
  all: NamedCommand[],
): Operation[] {
  const ofFlags = Object.values(input).flatMap((flag) => flag.operations ?? []);
  return union(operations, ofFlags, moreOperations?.(all) ?? []);
}

const isDryRun = ({ input }: Command, typed: Typed): boolean =>
  Object.keys(typed).some((key) => input[key]?.changesNothing);

/** Whether a command that shows or changes some settings was given nothing to change. */
export function onlyShows({ input, role }: Command, typed: Typed): boolean {
  if (role === "changes on request") return true;
  const changing = Object.keys(input).filter((key) => input[key]?.changes);
  return changing.length > 0 && !changing.some((key) => typed[key]);
}

/** Whether one use of a command may change something on the platform. */
export function makesChanges(command: Command, typed: Typed): boolean {
  if (command.effect === "local" || command.effect === "read") return false;
  return !isDryRun(command, typed) && !onlyShows(command, typed);
}

/** The least that one use of a command needs. A value that `isUnknown` needs all that any value could. */
export function scopesFor(command: Command, typed: Typed, isUnknown = (_: string) => false): Scope[] {
  const added = Object.entries(command.input).flatMap(([key, flag]) =>
    (flag.scopes ?? []).filter(({ onlyFor = () => true }) =>
      typed[key]?.some((value) => isUnknown(value) || onlyFor(value, typed)),
    ),
  );
  const scopes = union(
    command.scopes,
    added.map(({ scope }) => scope),
  );
  return isDryRun(command, typed) ? scopes.filter((scope) => !isWriteScope(scope)) : scopes;
}

/** Those without which one use is sure to fail. */
export function vitalScopesFor(command: Command, typed: Typed): Scope[] {
  const input = each(command.input, ({ scopes }) => ({ scopes: scopes?.filter(({ isSpare }) => !isSpare) }));
  return scopesFor({ ...command, input, scopes: without(command.scopes, command.spareScopes ?? []) }, typed);
}

/** The scopes of one run, and those among them without which it is sure to fail. */
export interface Needs {
  all: Scope[];
  vital: Scope[];
}

export const needsOf = ({ command, typed }: { command: Command; typed: Typed }): Needs => ({
  all: scopesFor(command, typed),
  vital: vitalScopesFor(command, typed),
});

/** The scopes that only some uses need, and which uses: "with --wait, or with --fail-on". */
export function conditionalScopes({ scopes, input }: Command): { scope: Scope; when: string }[] {
  const cases = new Map<Scope, Set<string>>();
  for (const [key, flag] of Object.entries(input)) {
    for (const { scope, when = `with ${flagName(key)}` } of flag.scopes ?? []) {
      if (!scopes.includes(scope)) cases.set(scope, new Set(cases.get(scope)).add(when));
    }
  }
  return [...cases].map(([scope, whens]) => ({ scope, when: [...whens].join(", or ") }));
}

/** A command's scopes as lines of help. */
export function describeScopes(command: Command): string[] {
  if (command.anyRoute) return ["whatever the route needs"];
  const sometimes = conditionalScopes(command).map(({ scope, when }) => `${scope} ${when}`);
  return [command.scopes.join(", ") || "none", ...sometimes];
}
