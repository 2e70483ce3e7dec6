import { usageError } from "../../errors.ts";
import type { Context } from "../context.ts";

// `login` and `logout` take no account from a project, which a person in its folder may not expect.

/** Fails where the sign-in that is about to end may not be the one that was meant. */
export function requireUnambiguous({ preferences, wanted, invocation }: Context, name: string): void {
  const account = preferences.of("project", "account");
  if (wanted.account || !account || account.value === name) return;
  throw usageError(
    `${account.from} names the account ${account.value}, but \`${invocation.path}\` would end the sign-in of the current one, ${name}`,
    `add --account ${account.value}, or --account ${name}`,
  );
}

export function warnIfProjectUsesOther({ preferences, say }: Context, name: string): void {
  const account = preferences.of("project", "account");
  if (!account || account.value === name) return;
  say.warn(
    `${account.from} names the account ${account.value}, so commands in this folder use that, and not ${name}`,
  );
}
