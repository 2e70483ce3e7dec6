import { Exit, toCliError } from "../../errors.ts";
import type { Context } from "../context.ts";

/** The look-up is an extra, and must not make a command need another scope. Without it there is a warning. */
export async function lookUp<T>({ say }: Context, what: string, look: Promise<T>): Promise<T | undefined> {
  try {
    return await look;
  } catch (thrown) {
    const { exit, details, message } = toCliError(thrown);
    if (exit === Exit.interrupted) throw thrown;
    // The command's own request meets that too, and explains it.
    if (exit === Exit.signIn) return undefined;
    const why = details.requiredScope ? `that needs the scope ${details.requiredScope}` : message;
    say.warn(`${what} was not looked up (${why}), so a mistake in it would go unnoticed`);
    return undefined;
  }
}
