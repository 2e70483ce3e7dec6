import { type Account, workspaceHeader } from "../../auth/config.ts";
import { findPrefix } from "../../auth/pin.ts";
import { platformOf } from "../../auth/platform.ts";
import type { Context } from "../../cli/context.ts";
import { apiAt } from "../../cli/session.ts";
import type { NewSignIn } from "./browser.ts";

/** The prefix whose workspace header the platform enforces. It never fails, since the sign-in must still be stored. */
export function enforcedPrefix(
  context: Context,
  account: Account,
  { token, signIn: { workspace } }: NewSignIn,
): Promise<string | undefined> {
  const pin = workspace && { header: workspaceHeader(account.header_prefix), id: workspace.id };
  const api = apiAt(context, platformOf(account), { token, pin, tries: 1 });
  return findPrefix(api, account.header_prefix, !!context.wanted.headerPrefix).catch(() => undefined);
}
