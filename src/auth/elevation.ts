import { getGrant } from "../api/sessions.ts";
import { CliError, Exit, failedWith } from "../errors.ts";
import type { Api } from "../http/client.ts";
import { reflects } from "../http/read-back.ts";
import { shared, union, without } from "../input/sets.ts";
import { timeOf } from "../input/time.ts";
import type { StoredAccount } from "./accounts.ts";
import type { Loan } from "./config.ts";
import { changeGrant, type GrantChange, usableIn } from "./grants.ts";
import { type Ledger, lentIn } from "./ledger.ts";
import { customScopes, sameScopesAs } from "./profiles.ts";

const MAY_LAND_FOR_MS = 10 * 60_000;

/** Widens a sign-in, for one run or for good. A scope that is lent is in the ledger before it is on the platform. */
export class Elevation {
  constructor(
    private readonly api: Api,
    private readonly ledger: Ledger,
    private readonly stored: StoredAccount,
  ) {}

  /** Adds those of `scopes` that the sign-in lacks. `onLoan` is told first of those that need a `lower`. */
  raise(scopes: string[], onLoan: (lent: string[]) => void): Promise<GrantChange | undefined> {
    const { api, ledger, stored } = this;
    return ledger.withLock(async (loan) => {
      const grant = await getGrant(api);
      const missing = without(scopes, grant.scopes);
      const lent = union(loan?.scopes ?? [], missing);
      if (shared(scopes, lent).length === 0) return undefined;
      onLoan(shared(scopes, lent));
      const fresh = { before: { scopes: grant.scopes, request: sameScopesAs(grant) }, runs: {} };
      const entered = await ledger.withThisRun({ ...fresh, ...loan, scopes: lent }, scopes);
      if (missing.length === 0) return void (await ledger.save(entered));
      const unsure_until = new Date(api.options.clock.now() + MAY_LAND_FOR_MS).toISOString();
      await ledger.save({ ...entered, unsure_until });
      try {
        const request = customScopes([...usableIn(grant, ledger.current), ...missing]);
        const change = await changeGrant(api, grant, request, stored);
        await ledger.save(entered);
        return change;
      } catch (error) {
        if (!failedWith(error, Exit.unknownOutcome)) await ledger.save(entered);
        throw error;
      }
    }, api.options.signal);
  }

  addForGood(scopes: string[]): Promise<GrantChange> {
    const { api, ledger, stored } = this;
    return ledger.withLock(async () => {
      const grant = await getGrant(api);
      const request = customScopes([...usableIn(grant, ledger.current), ...scopes]);
      const change = await changeGrant(api, grant, request, stored);
      await ledger.keepForGood(request, scopes);
      return change;
    }, api.options.signal);
  }

  /** Ends this run's part, and takes away all that no live run needs. */
  async lower(): Promise<{ taken: string[]; inUse: string[] }> {
    // After Ctrl-C, this run's own `raise` may still have the turn.
    await this.ledger.withLock(() => this.ledger.leave());
    return this.ledger.withLock(async (loan) => {
      const { inUse, leftBehind } = lentIn(loan);
      const taken = loan && leftBehind.length > 0 ? await this.#takeAway(leftBehind, loan) : [];
      // Those that may yet arrive stay in the ledger, so that later runs look again.
      const isUnsure = (timeOf(loan?.unsure_until) ?? 0) > this.api.options.clock.now();
      if (loan) await this.ledger.save({ ...loan, scopes: isUnsure ? without(loan.scopes, taken) : inUse });
      return { taken, inUse };
    });
  }

  async #takeAway(scopes: string[], { before }: Loan): Promise<string[]> {
    const api = this.api.with({ signal: undefined, isExempt: true });
    const grant = await getGrant(api);
    // One that this workspace's role rules out would come back with the next move.
    const held = shared(scopes, union(grant.scopes, grant.requested_scopes ?? []));
    if (held.length === 0) return [];
    const kept = without(grant.scopes, scopes);
    const own = without(usableIn(grant, this.ledger.current), scopes);
    const request = reflects(before, { scopes: kept }) ? before.request : customScopes(own);
    const change = await changeGrant(api, grant, request, this.stored, { repeatable: true });
    const still = shared(held, change.grant.scopes);
    if (still.length === 0) return held;
    throw new CliError(
      Exit.failure,
      "not_applied",
      `the platform took the request, and kept ${still.join(", ")}`,
    );
  }
}
