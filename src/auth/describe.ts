import { type Grant, getGrant, knownWorkspaces } from "../api/sessions.ts";
import type { Api } from "../http/client.ts";
import type { Identity } from "./identity.ts";
import { proveToken } from "./probe.ts";

/** Who the caller is, as far as that can be known. `null` means unknown. */
export interface Caller {
  account: string | null;
  base_url: string;
  kind: Identity["kind"];
  source: string;
  email: string | null;
  organization_id: string | null;
  organization_name: string | null;
  role: string | null;
  device_name: string | null;
  scope_profile: string | null;
  scopes: string[] | null;
  scope_ceiling: string[] | null;
  expires_at: string | null;
}

/** Asks the server, so a dead credential fails here. */
export async function describeCaller(
  api: Api,
  { kind, baseUrl, source, stored }: Identity,
): Promise<{ caller: Caller; grant?: Grant }> {
  const [grant, workspaces] = await Promise.all([
    kind === "device" ? getGrant(api) : proveToken(api).then(() => undefined),
    knownWorkspaces(api),
  ]);
  const remembered = stored?.signIn.workspace;
  const id = grant?.organization_id ?? workspaces.find(({ current }) => current)?.id ?? remembered?.id;
  const workspace = workspaces.find((known) => known.id === id);
  const caller: Caller = {
    account: stored?.name ?? null,
    base_url: baseUrl,
    kind,
    source,
    email: stored?.signIn.email ?? null,
    organization_id: id ?? null,
    organization_name: workspace?.name ?? (id === remembered?.id ? remembered?.name : undefined) ?? null,
    role: workspace?.role ?? null,
    device_name: grant?.device_name ?? null,
    scope_profile: grant?.scope_profile ?? null,
    scopes: grant?.scopes ?? null,
    scope_ceiling: grant?.scope_ceiling ?? null,
    expires_at: stored?.signIn.expires_at ?? null,
  };
  return { caller, grant };
}
