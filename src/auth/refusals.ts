import { knownWorkspaces } from "../api/sessions.ts";
import { CliError, Exit, usageError } from "../errors.ts";
import type { Api } from "../http/client.ts";
import { didYouMean } from "../input/near-match.ts";
import { expiryState } from "./expiry.ts";
import type { Identity } from "./identity.ts";
import { commandLine, loginCommand } from "./printed-commands.ts";

export interface RefusalOptions {
  /** Makes look-ups without coming back here. */
  api: Api;
  identity: Identity;
  /** The stored account that a token given for this run takes precedence over. */
  hiddenAccount(): string | undefined;
  /** Explains a refusal for a scope, or resolves with nothing once the scope is there. */
  onMissingScope(error: CliError, scope: string): Promise<CliError | undefined>;
}

/** The HTTP layer's `onRefusal`: gives each 401, missing scope and changed workspace its one fix. */
export function explainRefusals(options: RefusalOptions): (error: CliError) => Promise<CliError | undefined> {
  // A batch meets the same refusal many times at once.
  let changed: Promise<CliError> | undefined;
  return async (error) => {
    const { status, requiredScope } = error.details;
    if (error.code === "workspace_session_changed") {
      changed ??= workspaceChanged(error, options);
      return changed;
    }
    if (status === 401) return unauthorized(error, options);
    return error.code === "insufficient_scope" && requiredScope
      ? options.onMissingScope(error, requiredScope)
      : error;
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
  const { pin = "", pinFrom, stored, kind } = identity;
  const pinnedAccount = identity.findPinnedAccount?.();
  const workspaces = await knownWorkspaces(api);
  const named = workspaces.find(({ id, name }) => id !== pin && name?.toLowerCase() === pin.toLowerCase());
  if (named && !pinnedAccount) {
    return pinFrom
      ? usageError(
          `the workspace in ${pinFrom} must be an id, and ${pin} is a name`,
          `change it to ${named.id}`,
        )
      : usageError(`--workspace takes an id here, and ${pin} is a name`, `use --workspace ${named.id}`);
  }
  const ids = workspaces.map(({ id }) => id);
  if (pinFrom && !pinnedAccount && ids.length > 0 && !ids.includes(pin)) {
    const message = `${pinFrom} pins this run to the workspace ${pin}, which is none of yours${didYouMean(pin, ids)}`;
    return error.with({ message, fix: "correct that file, or sign in as a member of that workspace" });
  }
  const now = error.details.currentWorkspace ?? workspaces.find(({ current }) => current)?.id;
  const describe = (id: string | undefined): string => {
    const name = [...workspaces, stored?.signIn.workspace].find((known) => known?.id === id)?.name;
    return name ? `${name} (${id})` : (id ?? "another one");
  };
  const holder = kind === "device" ? `the sign-in is ${pinFrom ? "in" : "now in"}` : "the token belongs to";
  const move =
    kind === "device" ? commandLine(stored, "workspaces", "use", pin) : `use a token of the workspace ${pin}`;
  return error.with({
    message: `${pinFrom ? `${pinFrom} pins this run` : "this run is pinned"} to the workspace ${describe(pin)}, but ${holder} ${describe(now)}`,
    fix: pinnedAccount ? `run it with --account ${pinnedAccount}, which is in that workspace` : move,
  });
}
