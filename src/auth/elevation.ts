import { getGrant } from "../api/sessions.ts";
import { CliError, Exit, failedWith } from "../errors.ts";
import type { Api } from "../http/client.ts";
import { reflects } from "../http/read-back.ts";
import { shared, union, without } from "../input/sets.ts";
import { timeOf } from "../input/time.ts";
import type { StoredAccount } from "./accounts.ts";
import type { ElevationRecord } from "./config.ts";
import { type ElevationLedger, temporaryScopesIn } from "./elevation-ledger.ts";
import { changeGrant, type GrantChange, usableIn } from "./grants.ts";
import { customScopes, sameScopesAs } from "./profiles.ts";

const MAY_LAND_FOR_MS = 10 * 60_000;

/** Adds scopes to a sign-in, for one run or permanently. A temporary scope is written to the ledger before it is requested. */
export class Elevation {
  constructor(
    private readonly api: Api,
    private readonly ledger: ElevationLedger,
    private readonly stored: StoredAccount,
  ) {}

  /** Adds those of `scopes` that the sign-in lacks. `onTemporary` is first told which of them `lower` must remove again. */
  raise(scopes: string[], onTemporary: (temporary: string[]) => void): Promise<GrantChange | undefined> {
    const { api, ledger, stored } = this;
    return ledger.withLock(async (record) => {
      const grant = await getGrant(api);
      const missing = without(scopes, grant.scopes);
      const temporary = union(record?.scopes ?? [], missing);
      if (shared(scopes, temporary).length === 0) return undefined;
      onTemporary(shared(scopes, temporary));
      const fresh = { before: { scopes: grant.scopes, request: sameScopesAs(grant) }, runs: {} };
      const entered = await ledger.withThisRun({ ...fresh, ...record, scopes: temporary }, scopes);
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

  addPermanently(scopes: string[]): Promise<GrantChange> {
    const { api, ledger, stored } = this;
    return ledger.withLock(async () => {
      const grant = await getGrant(api);
      const request = customScopes([...usableIn(grant, ledger.current), ...scopes]);
      const change = await changeGrant(api, grant, request, stored);
      await ledger.keepPermanently(request, scopes);
      return change;
    }, api.options.signal);
  }

  /** Marks this run as ended, and removes every temporary scope that no other run needs. */
  async lower(): Promise<{ taken: string[]; inUse: string[] }> {
    // After Ctrl-C, this run's own `raise` may still hold the lock.
    await this.ledger.withLock(() => this.ledger.leave());
    return this.ledger.withLock(async (record) => {
      const { inUse, leftBehind } = temporaryScopesIn(record);
      const taken = record && leftBehind.length > 0 ? await this.#takeAway(leftBehind, record) : [];
      // Scopes whose request may still take effect stay in the ledger, so that later runs check again.
      const isUnsure = (timeOf(record?.unsure_until) ?? 0) > this.api.options.clock.now();
      if (record)
        await this.ledger.save({ ...record, scopes: isUnsure ? without(record.scopes, taken) : inUse });
      return { taken, inUse };
    });
  }

  async #takeAway(scopes: string[], { before }: ElevationRecord): Promise<string[]> {
    const api = this.api.with({ signal: undefined, isExempt: true });
    const grant = await getGrant(api);
    // A requested scope that this workspace's role forbids would come back with the next workspace switch.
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
