import * as v from "valibot";
import { Exit, failedWith, ignoring } from "../errors.ts";
import type { Api } from "../http/client.ts";
import { type Effect, reflects, settle } from "../http/read-back.ts";
import { route } from "./operations.ts";
import { listRecords } from "./records.ts";

const text = v.nullish(v.string());
const names = v.array(v.string());

/** Either a profile that the platform knows by name, or a list. */
export type ScopeRequest = { scope_profile: string } | { scope_profile: "custom"; scopes: string[] };

export const SignInRecord = v.looseObject({
  api_token: v.pipe(v.string(), v.nonEmpty()),
  organization_id: v.string(),
  organization_name: text,
  email: text,
  scopes: v.nullish(names),
  expires_at: text,
  token_id: text,
});
export type SignInRecord = v.InferInput<typeof SignInRecord>;

const Grant = v.looseObject({
  organization_id: text,
  device_name: text,
  scopes: names,
  requested_scopes: v.nullish(names),
  scope_ceiling: v.nullish(names),
  scope_profile: text,
});
/** What a device sign-in may do now, and how far it can widen itself. */
export type Grant = v.InferInput<typeof Grant>;

export const Workspace = v.looseObject({
  id: v.string(),
  name: text,
  role: text,
  current: v.nullish(v.boolean()),
});
export type Workspace = v.InferInput<typeof Workspace>;

export interface Device {
  client_instance_id: string;
  device_name: string;
}

export function getGrant(api: Api): Promise<Grant> {
  return inAnyWorkspace(api, (from) => from.get(route("session.get"), Grant));
}

/** A first try may land after its repetition, and after later changes. So only a narrowing should be `repeatable`. */
export async function setGrant(
  api: Api,
  body: ScopeRequest,
  before: Grant,
  repeatable = false,
): Promise<Grant> {
  const asked = "scopes" in body ? body.scopes : [];
  const effect: Effect<Grant> = {
    before,
    read: getGrant,
    shows: (grant) =>
      !reflects(grant, { scopes: before.scopes }) && asked.every((scope) => grant.scopes.includes(scope)),
  };
  const request = { ...route("session.update"), body, repeatable };
  const answer = await inAnyWorkspace(api, (from) => settle(from, request, effect));
  return v.is(Grant, answer) ? answer : getGrant(api);
}

/** Repeating is safe, and a 401 means that the sign-in is already gone. */
export async function revokeSession(api: Api): Promise<void> {
  const request = { ...route("session.delete"), repeatable: true };
  await inAnyWorkspace(api.quietly, (from) => from.write(request)).catch((error: unknown) => {
    if (!failedWith(error, Exit.signIn) || error.details.status !== 401) throw error;
  });
}

export function listWorkspaces(api: Api): Promise<Workspace[]> {
  return inAnyWorkspace(api, (from) => listRecords(from, route("workspaces.list"), Workspace));
}

/** For `.catch()` on a question about the token itself, which not every kind of token may ask. */
export const unlessRefused = ignoring(Exit.denied, Exit.notFound, Exit.usage, Exit.signIn);

/** The workspace that the token is in. Unset for a service key, which cannot ask. */
export async function currentWorkspaceId(api: Api): Promise<string | undefined> {
  return (await listWorkspaces(api.quietly).catch(unlessRefused))?.find(({ current }) => current)?.id;
}

/** Service keys are refused here, and other callers can do without the answer, so it may be empty. */
export function knownWorkspaces(api: Api): Promise<Workspace[]> {
  return listWorkspaces(api.quietly).catch(() => []);
}

/** Moves the token itself, so repeating is safe. */
export function moveSession(
  api: Api,
  workspaceId: string,
  body: Device & ScopeRequest,
): Promise<SignInRecord> {
  const request = { ...route("workspaces.switch", workspaceId), body, repeatable: true };
  return inAnyWorkspace(api, (from) => from.json(request, SignInRecord));
}

/** These routes are the way out of a workspace switch. Should one insist on the pin, it gets the one it names. */
async function inAnyWorkspace<T>(api: Api, request: (api: Api) => Promise<T>): Promise<T> {
  try {
    return await request(api);
  } catch (error) {
    const { pin } = api.options;
    const id = failedWith(error, Exit.signIn) && error.details.currentWorkspace;
    if (!pin || !id) throw error;
    return request(api.with({ pin: { ...pin, id } }));
  }
}
