import { Exit, failedWith } from "../../errors.ts";
import type { Context } from "../context.ts";

/** The look-up is an extra, and must not make a command need another scope. Any other failure of it is the command's. */
export async function lookUp<T>({ say }: Context, what: string, look: Promise<T>): Promise<T | undefined> {
  try {
    return await look;
  } catch (error) {
    // The command's own request meets that too, and explains it.
    if (failedWith(error, Exit.signIn)) return undefined;
    if (!failedWith(error, Exit.denied)) throw error;
    const { requiredScope } = error.details;
    const why = requiredScope ? `that needs the scope ${requiredScope}` : error.message;
    say.warn(`${what} was not looked up (${why}), so a mistake in it would go unnoticed`);
    return undefined;
  }
}
