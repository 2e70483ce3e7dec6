import type { Context } from "../context.ts";

/** For the commands that take no account from a project, which a person in its folder may not expect. */
export function warnIfProjectUsesOther({ preferences, say }: Context, name: string): void {
  const account = preferences.of("project", "account");
  if (!account || account.value === name) return;
  say.warn(
    `${account.from} names the account ${account.value}, so commands in this folder use that, and not ${name}`,
  );
}
