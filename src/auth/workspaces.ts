import type { SignInRecord, Workspace } from "../api/sessions.ts";
import { CliError, Exit } from "../errors.ts";
import { findByIdOrName } from "../input/values.ts";
import type { SignIn } from "./config.ts";

export function findWorkspace(typed: string, workspaces: Workspace[]): Workspace {
  const found = findByIdOrName(typed, workspaces, ({ name }) => name);
  if (found) return found;
  const known = workspaces.map(({ id, name }) => (name ? `${name} (${id})` : id)).join(", ");
  throw new CliError(
    Exit.notFound,
    "workspace_not_found",
    `you have no workspace "${typed}"; yours are ${known}`,
  );
}

/** What the config keeps of a sign-in record: no secret, and nothing that the record leaves out. */
export function rememberedOf(record: SignInRecord): Partial<SignIn> {
  const { organization_id: id, organization_name: name, email, token_id, expires_at } = record;
  const known = Object.entries({ email, token_id, expires_at }).filter(([, value]) => value);
  return { workspace: { id, name: name ?? undefined }, ...Object.fromEntries(known) };
}
