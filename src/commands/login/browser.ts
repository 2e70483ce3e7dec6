import { hostname } from "node:os";
import {
  type Device,
  listWorkspaces,
  moveSession,
  revokeSession,
  type ScopeRequest,
  type SignInRecord,
} from "../../api/sessions.ts";
import type { Account, SignIn } from "../../auth/config.ts";
import {
  awaitApproval,
  type Challenge,
  completeSelection,
  requestCode,
  type Selection,
} from "../../auth/device-flow.ts";
import { platformOf } from "../../auth/platform.ts";
import { unaskedBy } from "../../auth/profiles.ts";
import { findWorkspace, rememberedOf } from "../../auth/workspaces.ts";
import type { Context } from "../../cli/context.ts";
import { apiAt } from "../../cli/session.ts";
import { openLink } from "../../cli/steps/links.ts";
import { pickWorkspace } from "../../cli/steps/workspace.ts";
import type { CliError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import {
  askForScopes,
  type Held,
  narrow,
  planScopes,
  reportScopes,
  type ScopePlan,
  type ScopeWish,
} from "./scopes.ts";

export interface NewSignIn {
  token: string;
  signIn: Pick<SignIn, "kind"> & Partial<SignIn>;
  held?: Held;
  plan?: ScopePlan;
  /** Says what was granted, once the sign-in is stored. */
  report?(): Promise<void>;
}

interface Options {
  wish: ScopeWish;
  deviceName?: string;
  noBrowser: boolean;
}

export async function signInFromBrowser(
  context: Context,
  account: Account,
  options: Options,
): Promise<NewSignIn> {
  const { ask, say, wanted, progress } = context;
  const api = apiAt(context, platformOf(account));
  const device_name = options.deviceName ?? `pentestctl on ${hostname()}`.slice(0, 80);
  const device = { client_instance_id: account.client_instance_id, device_name };

  let plan = planScopes(options.wish);
  const challenge = await requestCode(api);
  await showCode(context, challenge, account.base_url, options.noBrowser);
  // Only the interactive form of the flow lets us choose the workspace.
  const atOnce = ask.available || wanted.workspace ? undefined : plan.approve;
  // The answer to any poll may be the new token, which has then ended the old one.
  context.holdInterrupts();
  const onTrouble = ({ message }: CliError): void => say.warn(`will keep trying: ${message}`);
  const approval = await progress.during("Waiting for your approval", () =>
    awaitApproval(api, challenge, { device, scopes: atOnce, onTrouble }),
  );

  let record: SignInRecord;
  if ("selection" in approval) {
    const workspaceId = await chooseWorkspace(context, approval.selection, account);
    if (!options.wish.start && ask.available) plan = await askForScopes(context, options.wish);
    record = await completeSelection(api, approval.selection, workspaceId, plan.approve);
  } else {
    record = await inWantedWorkspace(context, api, approval.record, { ...device, ...plan.start });
  }

  // Until it is stored nobody holds the token, so a kill cannot leave a wide sign-in behind.
  const signedIn = api.with({ token: record.api_token, signal: undefined });
  const granted = record.scopes ?? undefined;
  const wasAsked = "selection" in approval || atOnce;
  const held =
    wasAsked && plan.approve === plan.start
      ? { scopes: granted }
      : await narrow(signedIn, plan.start, granted);
  return {
    token: record.api_token,
    signIn: { kind: "device", device_name, unasked_scopes: unaskedBy(plan.start), ...rememberedOf(record) },
    held,
    plan,
    report: () => reportScopes(context, signedIn, plan, held),
  };
}

async function showCode(
  context: Context,
  challenge: Challenge,
  baseUrl: string,
  noBrowser: boolean,
): Promise<void> {
  const { say } = context;
  const link = challenge.verification_uri_complete ?? challenge.verification_uri;
  say.line(`Your one-time code: ${challenge.user_code}`, "strong");
  say.line(`Approve it at: ${link}`);
  if (!noBrowser) await openLink(context, link, baseUrl);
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
async function inWantedWorkspace(
  { wanted: { workspace } }: Context,
  api: Api,
  record: SignInRecord,
  body: Device & ScopeRequest,
): Promise<SignInRecord> {
  if (!workspace || workspace === record.organization_id || workspace === record.organization_name)
    return record;
  const signedIn = api.with({ token: record.api_token, signal: undefined });
  try {
    const { id } = findWorkspace(workspace, await listWorkspaces(signedIn));
    return {
      ...record,
      organization_name: null,
      ...(await moveSession(signedIn, id, body)),
    };
  } catch (error) {
    await revokeSession(signedIn).catch(() => {});
    throw error;
  }
}
