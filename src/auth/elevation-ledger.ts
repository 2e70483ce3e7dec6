import type { ScopeRequest } from "../api/sessions.ts";
import { shared, union, without } from "../input/sets.ts";
import { lock, tryLock, type Unlock } from "../storage/locks.ts";
import { type Accounts, type StoredAccount, signInLock } from "./accounts.ts";
import { accountIn, type ElevationRecord } from "./config.ts";
import { unaskedBy } from "./profiles.ts";

/** Longer than one change of scopes takes with all its tries. */
const LOCK_WAIT_MS = 180_000;

/**
 * The config's record of the scopes that a sign-in holds only while some run needs them. Each such run holds a
 * lock, which ends with its process, so any later run can tell what a killed one left behind.
 */
export class ElevationLedger {
  #run: { number: string; end: Unlock } | undefined;

  constructor(
    private readonly accounts: Accounts,
    private readonly stored: StoredAccount,
    private readonly onWait?: () => void,
  ) {}

  /** `work` gets the record as it is now, without the runs that have ended. Call the methods that write only in here. */
  async withLock<T>(
    work: (record: ElevationRecord | undefined) => T | Promise<T>,
    signal?: AbortSignal,
  ): Promise<T> {
    const onWait = (waitedMs: number): void => {
      if (waitedMs > LOCK_WAIT_MS)
        throw new Error("another run keeps the sign-in locked, and may be suspended");
      if (waitedMs > 1000) this.onWait?.();
    };
    const unlock = await lock(signInLock(this.stored), { signal, onWait });
    try {
      const record = this.#read();
      for (const number of Object.keys(record?.runs ?? {})) {
        const unlockProbe = await tryLock(this.#lockOf(number));
        // A lock that is free belonged to a run that has ended.
        if (unlockProbe) delete record?.runs[number];
        unlockProbe?.();
      }
      return await work(record);
    } finally {
      unlock();
    }
  }

  /** The record to save for a run that needs some scopes. It counts as live until `leave`. */
  async withThisRun(record: ElevationRecord, needs: string[]): Promise<ElevationRecord> {
    for (let next = 1; !this.#run; next++) {
      const end = await tryLock(this.#lockOf(`${next}`));
      if (end) this.#run = { number: `${next}`, end };
    }
    const { number } = this.#run;
    return { ...record, runs: { ...record.runs, [number]: union(record.runs[number] ?? [], needs) } };
  }

  /** From here on this run counts as ended. */
  leave(): void {
    this.#run?.end();
    this.#run = undefined;
  }

  /** Records a permanent change: the `scopes` stay when elevated runs end. Resolves with those that had been temporary. */
  async keepPermanently(request: ScopeRequest, scopes: string[]): Promise<string[]> {
    await this.accounts.amend(this.stored.name, { unasked_scopes: unaskedBy(request) });
    const record = this.#read();
    const temporary = shared(record?.scopes ?? [], scopes);
    if (record && temporary.length > 0)
      await this.save({ ...record, scopes: without(record.scopes, temporary) });
    return temporary;
  }

  /** Another run may have changed the sign-in since this one began. */
  get current(): StoredAccount {
    const signIn = accountIn(this.accounts.config.read(), this.stored.name)?.sign_in;
    return { ...this.stored, signIn: signIn ?? this.stored.signIn };
  }

  save(record: ElevationRecord): Promise<void> {
    return this.accounts.amend(this.stored.name, {
      elevation: record.scopes.length > 0 ? record : undefined,
    });
  }

  #read(): ElevationRecord | undefined {
    return accountIn(this.accounts.config.read(), this.stored.name)?.sign_in?.elevation;
  }

  #lockOf(number: string): string {
    return `${signInLock(this.stored)} elevated run ${number}`;
  }
}

/** The temporary scopes that some live run needs, and those that none does. */
export function temporaryScopesIn(record: ElevationRecord | undefined): {
  inUse: string[];
  leftBehind: string[];
} {
  const inUse = shared(record?.scopes ?? [], Object.values(record?.runs ?? {}).flat());
  return { inUse, leftBehind: without(record?.scopes ?? [], inUse) };
}
