import { matchRecord, type Naming } from "../api/naming.ts";
import type { SignInRecord, Workspace } from "../api/sessions.ts";
import { CliError, Exit } from "../errors.ts";
import { nameAndId } from "../terminal/view.ts";
import type { SignIn } from "./config.ts";

export const WORKSPACE_NAMING: Naming<Workspace> = {
  noun: "workspace",
  name: ({ name }) => name,
  spelling: (name) => name.toLowerCase(),
  describe: ({ name, role }) => [name, role],
};

export function findWorkspace(typed: string, workspaces: Workspace[]): Workspace {
  const found = matchRecord(WORKSPACE_NAMING, workspaces, typed);
  if (found) return found;
  const known = workspaces.map(({ id, name }) => nameAndId(name, id)).join(", ");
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
