import { knownWorkspaces } from "../../../api/sessions.ts";
import type { Account } from "../../../auth/config.ts";
import { platformOf } from "../../../auth/platform.ts";
import { proveToken } from "../../../auth/probe.ts";
import type { Context } from "../../../cli/context.ts";
import { apiAt } from "../../../cli/session.ts";
import { Exit, failedWith, usageError } from "../../../errors.ts";
import { cleanToken, secretLimit } from "../../../input/secret.ts";
import { nameAndId } from "../../../terminal/view.ts";
import type { NewSignIn } from "./browser.ts";

/** Reads an API token, and accepts it once a request has shown that it is valid. */
export async function signInWithToken(context: Context, account: Account): Promise<NewSignIn> {
  const { ask, wanted } = context;
  const what = "the token on stdin";
  const typed = ask.available
    ? ask.secret({ message: "API token:", flag: "the token" })
    : context.read("-", secretLimit(what));
  const token = cleanToken(await typed, what);
  const api = apiAt(context, platformOf(account), { token });
  await proveToken(api).catch((error: unknown) => {
    throw failedWith(error, Exit.signIn)
      ? error.with({ message: `the token was refused (${error.message}), and not stored` })
      : error;
  });
  const current = (await knownWorkspaces(api)).find((workspace) => workspace.current);
  const names = [current?.id, current?.name].map((name) => name?.toLowerCase());
  if (current && wanted.workspace && !names.includes(wanted.workspace.toLowerCase())) {
    throw usageError(
      `an API token cannot change workspace, and this one is in ${nameAndId(current.name, current.id)}`,
    );
  }
  return {
    token,
    signIn: { kind: "token", workspace: current && { id: current.id, name: current.name ?? undefined } },
  };
}
