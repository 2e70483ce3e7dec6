import { knownWorkspaces } from "../../api/sessions.ts";
import { type Account, workspaceHeader } from "../../auth/config.ts";
import { GIVE_PREFIX } from "../../auth/pin.ts";
import { platformOf } from "../../auth/platform.ts";
import { proveToken } from "../../auth/probe.ts";
import type { Context } from "../../cli/context.ts";
import { apiAt } from "../../cli/session.ts";
import { CliError, Exit, failedWith, usageError } from "../../errors.ts";
import { cleanToken, secretLimit } from "../../input/secret.ts";
import { nameAndId } from "../../terminal/view.ts";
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

/** A service key does not tell its workspace, so only a request under an enforced pin shows that --workspace is right. */
export async function requireTokenIn(
  context: Context,
  account: Account,
  token: string,
  enforcedPrefix: string | undefined,
): Promise<void> {
  const id = context.wanted.workspace ?? "";
  const message = `the platform does not confirm that the token is in the workspace with the id ${id}, so it was not stored`;
  if (!enforcedPrefix)
    throw new CliError(Exit.signIn, "workspace_unconfirmed", message, { fix: GIVE_PREFIX });
  const pin = { header: workspaceHeader(enforcedPrefix), id: encodeURIComponent(id) };
  await proveToken(apiAt(context, platformOf(account), { token, pin })).catch((error: unknown) => {
    throw failedWith(error, Exit.signIn)
      ? error.with({ message, fix: "leave out --workspace, or use a token of that workspace" })
      : error;
  });
}
