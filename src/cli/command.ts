import type { Context } from "./context.ts";
import type { Flags, Parsed } from "./flags.ts";

export interface Command<F extends Flags = Flags> {
  /** What help says below the summary. */
  about?: string;
  /** Arguments, in their order, and flags. */
  input: F;
  examples: string[];
  /** Failures are thrown. Only a command that passes on another program's exit code returns one. */
  // biome-ignore lint/suspicious/noConfusingVoidType: most commands return nothing
  run(context: Context, input: Parsed<F>): Promise<void | number>;
}

export function defineCommand<F extends Flags>(command: Command<F>): Command<F> {
  return command;
}

/** A node of the command tree. A command's own code is loaded only when it is wanted. */
export type Node = Leaf | Group;
export type Leaf = { summary: string; load(): Promise<{ default: Command }> };
export type Group = { summary: string; children: Record<string, Node> };
