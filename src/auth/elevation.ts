import { getGrant } from "../api/sessions.ts";
import { CliError, Exit, failedWith } from "../errors.ts";
import type { Api } from "../http/client.ts";
import { reflects } from "../http/read-back.ts";
import type { StoredAccount } from "./accounts.ts";
import type { Loan } from "./config.ts";
import { changeGrant, type GrantChange } from "./grants.ts";
import { type Ledger, lentIn } from "./ledger.ts";
import { customScopes, sameScopesAs } from "./profiles.ts";
import { shared, union, without } from "./scopes.ts";

/** Widens a sign-in, for one run or for good. A scope that is lent is in the ledger before it is on the platform. */
export class Elevation {
  #mayStillLand = false;

  constructor(
    private readonly api: Api,
    private readonly ledger: Ledger,
    private readonly stored: StoredAccount,
  ) {}

  /** Adds those of `scopes` that the sign-in lacks. `onLoan` is told first of those that need a `lower`. */
  raise(scopes: string[], onLoan: (lent: string[]) => void): Promise<GrantChange | undefined> {
    const { api, ledger, stored } = this;
    return ledger.inTurn(async (loan) => {
      const grant = await getGrant(api);
      const missing = without(scopes, grant.scopes);
      const lent = union(loan?.scopes ?? [], missing);
      if (shared(scopes, lent).length === 0) return undefined;
      const { before = { scopes: grant.scopes, request: sameScopesAs(grant) }, runs = {} } = loan ?? {};
      onLoan(shared(scopes, lent));
      await ledger.enter({ before, runs, scopes: lent }, scopes);
      if (missing.length === 0) return undefined;
      return changeGrant(api, grant, customScopes([...grant.scopes, ...missing]), stored).catch(
        (error: unknown) => {
          this.#mayStillLand = failedWith(error, Exit.unknownOutcome);
          throw error;
        },
      );
    }, api.options.signal);
  }

  addForGood(scopes: string[]): Promise<GrantChange> {
    const { api, ledger, stored } = this;
    return ledger.inTurn(async () => {
      const grant = await getGrant(api);
      const change = await changeGrant(api, grant, customScopes([...grant.scopes, ...scopes]), stored);
      await ledger.keepForGood(scopes);
      return change;
    }, api.options.signal);
  }

  /** Ends this run's part, and takes away all that no live run needs. */
  async lower(): Promise<{ taken: string[]; inUse: string[] }> {
    // After Ctrl-C, this run's own `raise` may still have the turn.
    await this.ledger.inTurn(() => this.ledger.leave());
    return this.ledger.inTurn(async (loan) => {
      const { inUse, leftBehind } = lentIn(loan);
      const taken = loan && leftBehind.length > 0 ? await this.#takeAway(leftBehind, loan) : [];
      // A request whose answer was lost may yet add them, so the next run looks again.
      if (loan && !this.#mayStillLand) await this.ledger.save({ ...loan, scopes: inUse });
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
    const request = reflects(before, { scopes: kept }) ? before.request : customScopes(kept);
    const still = shared(held, (await changeGrant(api, grant, request, this.stored)).grant.scopes);
    if (still.length === 0) return held;
    throw new CliError(
      Exit.failure,
      "not_applied",
      `the platform took the request, and kept ${still.join(", ")}`,
    );
  }
}
