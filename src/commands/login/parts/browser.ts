import { hostname } from "node:os";
import {
  type Device,
  getGrant,
  listWorkspaces,
  moveSession,
  revokeSession,
  type ScopeRequest,
  type SignInRecord,
} from "../../../api/sessions.ts";
import type { Account, SignIn } from "../../../auth/config.ts";
import {
  awaitApproval,
  type Challenge,
  completeSelection,
  isSafeToOpen,
  requestCode,
  type Selection,
} from "../../../auth/device-flow.ts";
import { changeGrant, currentRole } from "../../../auth/grants.ts";
import { DEFAULT_PROFILE, requestForProfiles, scopesIn } from "../../../auth/profiles.ts";
import { roleForbids, without } from "../../../auth/scopes.ts";
import { findWorkspace, rememberedOf } from "../../../auth/workspaces.ts";
import type { Context } from "../../../cli/context.ts";
import { apiAt } from "../../../cli/session.ts";
import { pickWorkspace } from "../../../cli/steps/workspace.ts";
import type { CliError } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { pickProfiles } from "../../scopes/parts/flags.ts";

export interface NewSignIn {
  token: string;
  signIn: Pick<SignIn, "kind"> & Partial<SignIn>;
  scopes?: string[];
  /** Says what was granted, once the sign-in is stored. */
  report?(): Promise<void>;
}

interface Options {
  scopes?: ScopeRequest;
  deviceName?: string;
  noBrowser: boolean;
}

export async function signInFromBrowser(
  context: Context,
  account: Account,
  options: Options,
): Promise<NewSignIn> {
  const { ask, say, wanted, progress } = context;
  const api = apiAt(context, account.base_url);
  const device_name = options.deviceName ?? `pentestctl on ${hostname()}`.slice(0, 80);
  const device = { client_instance_id: account.client_instance_id, device_name };

  const challenge = await requestCode(api);
  await showCode(context, challenge, account.base_url, options.noBrowser);
  let scopes = options.scopes ?? requestForProfiles([DEFAULT_PROFILE]);
  // Only the interactive form of the flow lets us choose the workspace.
  const atOnce = ask.available || wanted.workspace ? undefined : scopes;
  // The answer to any poll may be the new token, which has then ended the old one.
  context.holdInterrupts();
  const onTrouble = ({ message }: CliError): void => say.warn(`will keep trying: ${message}`);
  const approval = await progress.during("Waiting for your approval", () =>
    awaitApproval(api, challenge, { device, scopes: atOnce, onTrouble }),
  );

  let record: SignInRecord;
  if ("selection" in approval) {
    const workspaceId = await chooseWorkspace(context, approval.selection, account);
    if (!options.scopes && ask.available) {
      scopes = requestForProfiles(await pickProfiles(context, "--scope-profile"));
    }
    record = await completeSelection(api, approval.selection, workspaceId, scopes);
  } else {
    record = atOnce ? approval.record : await adjust(context, api, approval.record, device, scopes);
  }

  const granted = record.scopes ?? undefined;
  const report = async (): Promise<void> => {
    if (!granted) return;
    say.line(`Scopes: ${granted.join(", ")}`);
    const withheld = without(scopesIn(scopes), granted);
    if (withheld.length === 0) return;
    const role = await currentRole(api.with({ token: record.api_token }));
    const byRole = withheld.every((scope) => roleForbids(role, scope));
    say.warn(
      `not granted: ${withheld.join(", ")} (${byRole ? `beyond the ${role} role` : "the platform caps scopes by role"})`,
    );
  };
  return {
    token: record.api_token,
    signIn: { kind: "device", device_name, ...rememberedOf(record) },
    scopes: granted,
    report,
  };
}

async function showCode(
  { say, system }: Context,
  challenge: Challenge,
  baseUrl: string,
  noBrowser: boolean,
): Promise<void> {
  const link = challenge.verification_uri_complete ?? challenge.verification_uri;
  say.line(`Your one-time code: ${challenge.user_code}`, "strong");
  say.line(`Approve it at: ${link}`);
  const isRemote = system.env.SSH_CONNECTION || system.env.SSH_TTY;
  if (noBrowser || isRemote || !system.stderr.isTTY) return;
  if (!isSafeToOpen(link, baseUrl)) return say.warn("that link is not https, so it was not opened");
  await system
    .openBrowser(new URL(link).href)
    .catch(() => say.note("No browser could be opened; open the link yourself."));
}

async function chooseWorkspace(
  context: Context,
  { organizations }: Selection,
  account: Account,
): Promise<string> {
  const [only, ...others] = organizations;
  if (context.wanted.workspace) return findWorkspace(context.wanted.workspace, organizations).id;
  if (only && others.length === 0) return only.id;
  return (await pickWorkspace(context, organizations, account.sign_in?.workspace?.id)).id;
}

/** The server may skip the selection and choose by itself. What the user asked for is then applied afterwards. */
async function adjust(
  { say, wanted: { workspace } }: Context,
  api: Api,
  record: SignInRecord,
  device: Device,
  scopes: ScopeRequest,
): Promise<SignInRecord> {
  const signedIn = api.with({ token: record.api_token, signal: undefined });
  const isThere =
    !workspace || workspace === record.organization_id || workspace === record.organization_name;
  if (isThere) {
    const grant = await getGrant(signedIn).catch(() => undefined);
    const changed = grant && (await changeGrant(signedIn, grant, scopes).catch(() => undefined));
    if (!changed) {
      say.warn(
        "the platform chose the scopes itself, and they may be wider than you asked",
        "pentestctl scopes show",
      );
    }
    return { ...record, scopes: changed?.grant.scopes ?? record.scopes };
  }
  try {
    const { id } = findWorkspace(workspace, await listWorkspaces(signedIn));
    return {
      ...record,
      organization_name: null,
      ...(await moveSession(signedIn, id, { ...device, ...scopes })),
    };
  } catch (error) {
    await revokeSession(signedIn).catch(() => {});
    throw error;
  }
}
