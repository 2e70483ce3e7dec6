import { route } from "../api/operations.ts";
import { currentWorkspaceId, getGrant, unlessRefused } from "../api/sessions.ts";
import { CliError, Exit, toCliError } from "../errors.ts";
import type { Api } from "../http/client.ts";
import { Anything } from "../http/response.ts";
import { union } from "../input/sets.ts";
import { DEFAULT_HEADER_PREFIX, workspaceHeader } from "./config.ts";
import type { Identity } from "./identity.ts";
import { proveToken } from "./probe.ts";
import { requirePinnedWorkspace } from "./refusals.ts";

// A platform that names its headers otherwise ignores our pin without a word. Only a wrong pin shows that.

const KNOWN_PREFIXES = [DEFAULT_HEADER_PREFIX, "X-Strix"];
const NO_SUCH_WORKSPACE = "org_pentestctl_doctor";

export const GIVE_PREFIX = "give the platform's own prefix with --header-prefix, such as X-Strix";

/** Whether the platform refuses a wrong workspace in this header. `undefined` if a missing scope hides the answer. */
export async function isPinEnforced(api: Api, header: string): Promise<boolean | undefined> {
  const refusalOf = (from: Api): Promise<CliError | undefined> =>
    from.quietly.get(route("scans.list"), Anything, { limit: 1 }).then(
      () => undefined,
      (thrown: unknown) => {
        const error = toCliError(thrown);
        // Only a refusal says anything about the header.
        if (!error.details.status || error.exit === Exit.temporary) throw error;
        return error;
      },
    );
  const wrong = await refusalOf(api.with({ pin: { header, id: NO_SUCH_WORKSPACE } }));
  if (!wrong) return false;
  if (wrong.code === "workspace_session_changed") return true;
  const { pin } = api.options;
  const usual = await refusalOf(api.with({ pin: pin && { header, id: pin.id } }));
  if (wrong.message !== usual?.message && wrong.details.status !== 401) return true;
  return wrong.code === "insufficient_scope" ? undefined : false;
}

/** The first prefix whose workspace header the platform enforces. One that the user gave is not second-guessed. */
export async function findPrefix(api: Api, first: string, isGiven: boolean): Promise<string | undefined> {
  for (const prefix of union([first], isGiven ? [] : KNOWN_PREFIXES)) {
    if (await isPinEnforced(api, workspaceHeader(prefix))) return prefix;
  }
  return undefined;
}

/**
 * Fails unless the run is sure to act in the workspace that it is pinned to. Resolves with true if that is because
 * the platform enforces the pin, and with false if the workspace had to be read.
 */
export async function confirmWorkspace(api: Api, identity: Identity): Promise<boolean> {
  const { kind, pin, pinFrom, headerPrefix } = identity;
  const header = workspaceHeader(headerPrefix);
  if (await isPinEnforced(api, header)) return true;

  const actual =
    kind === "device"
      ? (await getGrant(api.quietly).catch(unlessRefused))?.organization_id
      : await currentWorkspaceId(api);
  if (actual) return requirePinnedWorkspace(api, identity, actual).then(() => false);

  // A dead token is the likelier cause, and has a fix of its own.
  await proveToken(api);
  const pinned = pinFrom ? `${pinFrom} pins this run` : "this run is pinned";
  throw new CliError(
    Exit.signIn,
    "workspace_unconfirmed",
    `${pinned} to the workspace ${pin}, but the platform does not confirm that the token is in it: it took no notice of ${header}`,
    { fix: GIVE_PREFIX, instead: "add --no-workspace, to act in whichever workspace the token is in" },
  );
}
