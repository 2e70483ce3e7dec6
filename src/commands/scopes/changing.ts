import type { Operation } from "../../api/operations.ts";
import { getGrant, type ScopeRequest } from "../../api/sessions.ts";
import { CHANGING, signInLock } from "../../auth/accounts.ts";
import { ElevationLedger } from "../../auth/elevation-ledger.ts";
import {
  ASK_ABOUT_ROLE,
  changeGrant,
  currentRole,
  type Remedy,
  remedyFor,
  unaskedIn,
  usableIn,
} from "../../auth/grants.ts";
import { requirePinnedWorkspace } from "../../auth/refusals.ts";
import { isWriteScope } from "../../auth/scopes.ts";
import type { Context } from "../../cli/context.ts";
import { connectDevice } from "../../cli/session.ts";
import { CliError, Exit } from "../../errors.ts";
import { union, without } from "../../input/sets.ts";

export const CHANGE_OPERATIONS: Operation[] = ["session.update", "session.get", "workspaces.list"];

/**
 * Changes the sign-in's scopes and says what came of it. `refusal` explains the ones that were withheld. `named` are
 * the scopes that the user asked for, which no elevation may take away again; without it, all that are held afterwards.
 */
export async function changeScopes(
  context: Context,
  choose: (usable: string[]) => ScopeRequest,
  named?: string[],
): Promise<{ usable: string[]; refusal?: CliError }> {
  const { api, identity, stored, announce } = await connectDevice(
    context,
    "its scopes are fixed when it is made",
  );
  await context.accounts.config.proveWritable();
  await context.lock(signInLock(stored), CHANGING);
  const ledger = new ElevationLedger(context.accounts, stored);
  const before = await getGrant(api);
  await requirePinnedWorkspace(api, identity, before.organization_id);
  const usableBefore = usableIn(before, ledger.current);
  const request = choose(usableBefore);
  announce();
  const change = await changeGrant(api, before, request, stored);
  const { grant } = change;
  const kept = await ledger.keepPermanently(request, named ?? grant.scopes);
  const now = ledger.current;
  const usable = usableIn(grant, now);
  const [gained, lost] = [without(usable, usableBefore), without(usableBefore, usable)];
  if (kept.length > 0) context.say.line(`An elevated run had added ${kept.join(", ")}, which now stays.`);

  const role = change.withheld.length > 0 ? await currentRole(api) : undefined;
  const profile = "scopes" in request ? undefined : request.scope_profile;
  const remedy = (scopes: string[]): Remedy => remedyFor(now, { grant, role }, scopes, { profile });
  // The platform's profiles ask only for what the role allows.
  const withheld = change.withheld.filter((scope) => !profile || remedy([scope]).obstacle !== "role");
  const reasons = union(withheld.map((scope) => remedy([scope]).why)).map(
    (why) => `${withheld.filter((scope) => remedy([scope]).why === why).join(", ")} (${why})`,
  );
  await context.out.record(
    { ...grant, gained, lost, not_granted: withheld, unasked_scopes: unaskedIn(grant, now) },
    {
      title: gained.length + lost.length > 0 ? "Scopes changed" : "Scopes unchanged",
      fields: [
        ["Gained", gained],
        ["Lost", lost],
        // For a profile of the platform's the list is long, and the warning has it.
        ["Not granted", profile ? undefined : reasons],
        ["Scopes", usable],
        ["Can still write", usable.filter(isWriteScope)],
      ],
    },
  );
  if (withheld.length === 0) return { usable };
  const { obstacle, fix } = remedy(withheld);
  const details = { fix: obstacle === "none" ? ASK_ABOUT_ROLE : fix };
  return {
    usable,
    refusal: new CliError(Exit.denied, "scope_not_granted", `not granted: ${reasons.join(", ")}`, details),
  };
}
