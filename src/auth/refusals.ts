import { getGrant, knownWorkspaces } from "../api/sessions.ts";
import { CliError, Exit, usageError } from "../errors.ts";
import type { Api } from "../http/client.ts";
import { expiryState } from "./expiry.ts";
import { changeGrant, currentRole, remedyFor, roleRemedy } from "./grants.ts";
import type { Identity } from "./identity.ts";
import { commandLine, loginCommand } from "./printed-commands.ts";
import { customScopes } from "./profiles.ts";
import { roleForbids, union } from "./scopes.ts";

export interface RefusalOptions {
  /** Makes look-ups without coming back here. */
  api: Api;
  identity: Identity;
  /** The scopes that the running command needs. */
  needed: string[];
  /** The stored account that a token given for this run takes precedence over. */
  hiddenAccount(): string | undefined;
  /** Asks whether to add a scope and go on. Unset where nobody can be asked. */
  offer?: (scope: string) => Promise<boolean>;
}

/**
 * The HTTP layer's `onRefusal`: gives each 401, missing scope and changed workspace its one fix.
 * A batch meets the same refusal many times at once, so each is worked out, and offered, only once.
 */
export function explainRefusals(options: RefusalOptions): (error: CliError) => Promise<CliError | undefined> {
  const explained = new Map<string, Promise<CliError | undefined>>();
  const once = (key: string, explain: () => Promise<CliError | undefined>): Promise<CliError | undefined> => {
    if (!explained.has(key)) explained.set(key, explain());
    return explained.get(key) as Promise<CliError | undefined>;
  };
  return async (error) => {
    const { status, requiredScope } = error.details;
    if (error.code === "workspace_session_changed") {
      return once("workspace", () => workspaceChanged(error, options));
    }
    if (status === 401) return unauthorized(error, options);
    if (error.code !== "insufficient_scope" || !requiredScope) return error;
    const explain = options.identity.kind === "device" ? signInLacks : tokenLacks;
    return once(requiredScope, () => explain(error, requiredScope, options));
  };
}

function unauthorized(error: CliError, { api, identity, hiddenAccount }: RefusalOptions): CliError {
  const { stored, source } = identity;
  if (stored) {
    const isExpired = expiryState(stored.signIn.expires_at, api.options.clock.now()) === "expired";
    const what = isExpired ? "has expired" : "was refused, so it has expired or was revoked";
    return error.with({
      message: `the sign-in of the account ${stored.name} ${what}`,
      fix: loginCommand(stored),
    });
  }
  const hidden = hiddenAccount();
  return error.with({
    message: `the token from ${source} was refused (${error.message})${hidden ? `; it hides the account ${hidden}` : ""}`,
    fix:
      hidden && source === "PENTESTCTL_TOKEN" ? "unset PENTESTCTL_TOKEN" : `give a valid token in ${source}`,
  });
}

/** For the session routes, which answer whatever workspace a request is pinned to. */
export async function requirePinnedWorkspace(
  api: Api,
  identity: Identity,
  actual: string | null | undefined,
): Promise<void> {
  if (!identity.pin || !actual || actual === identity.pin) return;
  const error = new CliError(Exit.signIn, "workspace_session_changed", "", { currentWorkspace: actual });
  throw await workspaceChanged(error, { api, identity });
}

async function workspaceChanged(
  error: CliError,
  { api, identity }: Pick<RefusalOptions, "api" | "identity">,
): Promise<CliError> {
  const { pin = "", stored, kind } = identity;
  const workspaces = await knownWorkspaces(api);
  const named = workspaces.find(({ id, name }) => id !== pin && name?.toLowerCase() === pin.toLowerCase());
  if (named) {
    return usageError(`--workspace takes an id here, and ${pin} is a name`, `use --workspace ${named.id}`);
  }
  const now = error.details.currentWorkspace ?? workspaces.find(({ current }) => current)?.id;
  const describe = (id: string | undefined): string => {
    const name = [...workspaces, stored?.signIn.workspace].find((known) => known?.id === id)?.name;
    return name ? `${name} (${id})` : (id ?? "another one");
  };
  const holder = kind === "device" ? "the sign-in is now in" : "the token belongs to";
  return error.with({
    message: `this run is pinned to the workspace ${describe(pin)}, but ${holder} ${describe(now)}`,
    fix:
      kind === "device"
        ? commandLine(stored, "workspaces", "use", pin)
        : `use a token of the workspace ${pin}`,
  });
}

const MAY_NEED_ADMIN = "; an admin may be needed to grant it";

async function signInLacks(
  error: CliError,
  scope: string,
  options: RefusalOptions,
): Promise<CliError | undefined> {
  const { api, identity, offer } = options;
  if (!identity.stored) return error;
  const [grant, role] = await Promise.all([getGrant(api).catch(() => undefined), currentRole(api)]);
  const { obstacle, why, fix } = remedyFor(identity.stored, { grant, role }, [scope]);
  if (obstacle === "none" && grant && (await offer?.(scope))) {
    const { withheld } = await changeGrant(api, grant, customScopes([...grant.scopes, scope]));
    if (!withheld.includes(scope)) return undefined;
  }
  const more = (obstacle === "none" ? "" : `, and ${why}`) + (role ? "" : MAY_NEED_ADMIN);
  return error.with({ message: `this sign-in lacks the scope ${scope}${more}`, fix });
}

async function tokenLacks(error: CliError, scope: string, options: RefusalOptions): Promise<CliError> {
  const { api, identity, needed } = options;
  const { stored, source } = identity;
  const role = await currentRole(api);
  const lacks = `the API token from ${source} lacks the scope ${scope}`;
  if (roleForbids(role, scope)) {
    const { why, fix } = roleRemedy(role, scope, "make a new token");
    return error.with({
      message: `${lacks}, and ${why}`,
      fix,
    });
  }
  const create = `pentestctl tokens create --name NAME --scopes ${union(needed, [scope]).join(",")}`;
  const use = stored ? `store it with \`${loginCommand(stored)}\`` : `give it in ${source}`;
  return error.with({
    message: `${lacks}, and a token cannot be widened${role ? "" : MAY_NEED_ADMIN}`,
    fix: `make a new token on the platform's settings page, or as an admin with \`${create}\`, and ${use}`,
  });
}
