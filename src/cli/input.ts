import type { Operation } from "../api/operations.ts";
import type { Scope } from "../api/scopes.ts";
import type { Env } from "../system.ts";
import type { Catalog } from "./catalog.ts";

// What a command takes, as data. `flags.ts` has the functions that make it.

/** A flag or an argument. Its name comes from its key: `secretFile` is `--secret-file`. */
export interface Flag<T> extends Traits {
  help: string;
  /** Of one value, as JSON Schema calls it. */
  type: "boolean" | "string" | "integer" | "number";
  /** Stands for the value in help. A switch has none. */
  value?: string;
  /** It may be given several times. */
  isList?: boolean;
  isArgument?: boolean;
  choices?: readonly string[];
  range?: [min: number, max: number];
  default?: string | number;
  /** `in scripts`: at a terminal, the command asks for it. */
  required?: "always" | "in scripts";
  /** Gets every occurrence, and `name` as the user knows it. None is empty. */
  parse(typed: string[], name: string, around: Surroundings): T;
}

/** What any flag may add. Other flags are named by their keys. */
export interface Traits {
  short?: string;
  /** The key that other commands use for the same thing, where this flag was released under another. Both work. */
  alias?: string;
  /** Help lists it under this, and otherwise under "Flags". */
  heading?: string;
  /** The environment variable that stands in for it. */
  variable?: string;
  conflicts?: string[];
  /** It does nothing without one of these. */
  needs?: string[];
  /** Ends the error about `needs`, where the flag itself may be the mistake. */
  advice?: string;
  /** Any of these takes the place of a required flag. */
  unless?: string[];
  /** What Tab offers, other than `choices`. */
  completes?: readonly string[] | "file" | "command" | LiveNames | Catalog | Completer;
  /** What giving it adds to the command's own. */
  scopes?: FlagScope[];
  operations?: Operation[];
  /** Why read-only mode refuses it. */
  notReadOnly?: string;
  /** With it the command is a gate; see `Command.isGate`. */
  isGate?: boolean;
  /** Its value is a path, and the project that governs that path holds for this run too. */
  isInProject?: boolean;
  /** With it the command changes nothing, so it needs no write scope. */
  changesNothing?: boolean;
  /** If a command has such flags, it only reads unless one is given. */
  changes?: boolean;
  /** For another program's arguments, which may be empty or look like flags. */
  verbatim?: boolean;
}

/** Works out what may follow the part of a word that is typed. */
export type Completer = (typed: string) => Promise<[word: string, description: string][]>;

/** Names that Tab finds in the config, or for workspaces on the platform. */
export type LiveNames = "account" | "workspace" | "profile" | "profile or scope";

export interface FlagScope {
  scope: Scope;
  /** For help, in place of "with --flag". */
  when?: string;
  /** Set if only some values need it, or only beside some other flags. */
  onlyFor?(value: string, typed: Typed): boolean;
  /** Whether the run needs it depends on the platform's records, so lacking it stops no run early. */
  isSpare?: boolean;
}

/** What an age and a `~` are relative to. */
export interface Surroundings {
  now: number;
  env: Env;
}

export type Flags = Record<string, Flag<unknown>>;
export type Parsed<F extends Flags> = { [K in keyof F]: F[K] extends Flag<infer T> ? T : never };

/** The words that a command line gave each flag and argument, by key, before they are parsed. */
export type Typed = Record<string, string[] | undefined>;

export const kebabCase = (key: string): string => key.replace(/[A-Z]/g, (upper) => `-${upper.toLowerCase()}`);

export const snakeCase = (key: string): string => kebabCase(key).replaceAll("-", "_");

export const flagName = (key: string): string => `--${kebabCase(key)}`;

/** Every long name of a flag, the common one first. An argument has none. */
export function longNames(key: string, { alias, isArgument }: Partial<Flag<unknown>> = {}): string[] {
  return isArgument ? [] : (alias ? [alias, key] : [key]).map(flagName);
}

/** For a message: `--secret-file`, `--from/--since` since either may have been typed, or for an argument `<id>`. */
export function nameIn(flags: Flags, key: string): string {
  return longNames(key, flags[key]).join("/") || `<${flags[key]?.value}>`;
}

/** Those of `flags` that were given, as words again, for a command that we print. */
export function retyped(flags: Flags, typed: Typed): string[] {
  return Object.entries(flags).flatMap(([key, { value }]) =>
    (typed[key] ?? []).flatMap((word) => (value ? [flagName(key), word] : [flagName(key)])),
  );
}
