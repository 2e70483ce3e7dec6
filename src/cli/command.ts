import { isReading, type Operation, scopesOf } from "../api/operations.ts";
import type { Scope } from "../api/scopes.ts";
import type { Context } from "./context.ts";
import type { Globals } from "./global-flags.ts";
import type { Members } from "./group.ts";
import type { Flags, Parsed } from "./input.ts";
import type { Requirement } from "./requirements.ts";

/** The most that a command does to the platform. */
export const EFFECTS = {
  local: "Works on this machine, and changes nothing on the platform",
  read: "Reads from the platform, and changes nothing",
  write: "Changes something on the platform",
  destroy: "Deletes or ends something for good",
  spend: "Costs credits or money",
};

/** Help, usage errors, completion, the reference, `schema`, `scopes needed` and `doctor` all read this. */
export interface Command<F extends Flags = Flags> {
  summary: string;
  /** What help says below the summary. An empty line starts a new paragraph. */
  about?: string;
  effect: keyof typeof EFFECTS;
  /** What every use needs and may send. A flag brings what it adds to these two. */
  scopes: Scope[];
  operations: Operation[];
  /** The plan, role or kind of install that it needs. Help says so, and so does a refusal. */
  requires?: Requirement[];
  /** Words that name a command of their own, in place of the first argument. */
  subcommands?: Members;
  /** For requests that depend on what the other commands are. */
  moreOperations?(all: NamedCommand[]): Operation[];
  /** The user names the request, so neither its scope nor its route can be known. */
  anyRoute?: boolean;
  /**
   * For the few commands that the settings treat differently.
   * - `signs in or out`: works in read-only mode, and takes no account or workspace from a project.
   * - `shows settings`: runs although a file of settings is wrong, and says so itself.
   * - `changes on request`: only reads until a person asks for a change, so it starts in read-only mode, and without its write scopes.
   */
  role?: "signs in or out" | "shows settings" | "changes on request";
  /** Why read-only mode refuses it, where its effect does not say: "prints a stored secret". */
  notReadOnly?: string;
  /** A build passes or fails by its result, so it confirms its workspace first, as a change does. */
  isGate?: boolean;
  /** Those of `scopes` that some uses can do without, so that lacking only these stops no run early. */
  spareScopes?: Scope[];
  /** Arguments, in their order, and flags. */
  input: F;
  /** Shell lines. A test runs each one against the sandbox. */
  examples: string[];
  /** Failures are thrown. Only a command that passes on another program's exit code returns one. */
  // biome-ignore lint/suspicious/noConfusingVoidType: most commands return nothing
  run(context: Context, input: Parsed<F>): Promise<void | number>;
}

export interface NamedCommand {
  /** As it is typed: "tickets push". */
  path: string;
  command: Command;
}

/** A flag that has the name of a global one does not compile, so neither can swallow the other. */
export type OwnFlags = Flags & { [K in keyof Globals | "help" | "version"]?: never };

type Defaulted = "effect" | "scopes" | "operations";

/**
 * `scopes` defaults to those of all the operations; give it where a request is optional, or needs one more. `effect`
 * defaults to local, read or write, by the operations. A command that destroys or spends must say so.
 */
export function defineCommand<F extends OwnFlags>(
  spec: Omit<Command<F>, Defaulted> & Partial<Pick<Command, Defaulted>>,
): Command<F> {
  const { operations = [], scopes = scopesOf(...operations) } = spec;
  const { effect = operations.length === 0 ? "local" : operations.every(isReading) ? "read" : "write" } =
    spec;
  return { ...spec, effect, operations, scopes };
}
