import { shellWord } from "../../auth/printed-commands.ts";
import { CliError, Exit, failedWith } from "../../errors.ts";
import * as flag from "../flags.ts";
import type { Flag } from "../input.ts";

export const idempotencyKeyFlag = (noun: string): Flag<string | undefined> =>
  flag.text(
    "key",
    `Make a retry safe: runs with the same key, such as the CI run's id, create only one ${noun}`,
  );

export interface Key {
  value: string;
  /** Otherwise it is this run's own, so that a retry within the run cannot buy twice. */
  isGiven: boolean;
}

export const keyFrom = (given?: string): Key => ({ value: given ?? crypto.randomUUID(), isGiven: !!given });

/** For `.catch()` on a request with a key. `listedBy` is the command that shows what such requests made. */
export function explainKeyed({ value }: Key, noun: string, listedBy: string): (error: unknown) => never {
  return (error) => {
    if (failedWith(error, Exit.unknownOutcome)) {
      const fix = `run it again with --idempotency-key ${shellWord(value)}, which cannot start a second ${noun}`;
      throw error.with({ fix });
    }
    if (!(error instanceof CliError) || error.code !== "idempotency_key_conflict") throw error;
    throw error.with({
      message: `the ${noun} for this key exists already, and was asked for with other options or source (${error.message})`,
      fix: `nothing was bought; give this ${noun} a key of its own, or find the earlier one with: ${listedBy}`,
    });
  };
}
