import type { ScopeRequest } from "../api/sessions.ts";
import { shared, union, without } from "../input/sets.ts";
import { lock, tryLock, type Unlock } from "../storage/locks.ts";
import { type Accounts, type StoredAccount, signInLock } from "./accounts.ts";
import { accountIn, type Loan } from "./config.ts";
import { unaskedBy } from "./profiles.ts";

/** Longer than one change of scopes takes with all its tries. */
const TURN_WAIT_MS = 180_000;

/**
 * The config's record of the scopes that a sign-in holds only while some run needs them. Each such run holds a
 * turn, which ends with its process, so any later run can tell what a killed one left behind.
 */
export class Ledger {
  #run: { number: string; end: Unlock } | undefined;

  constructor(
    private readonly accounts: Accounts,
    private readonly stored: StoredAccount,
    private readonly onWait?: () => void,
  ) {}

  /** `work` gets the loan as it is now, without the runs that have ended. The methods that write need this turn. */
  async withLock<T>(work: (loan: Loan | undefined) => T | Promise<T>, signal?: AbortSignal): Promise<T> {
    const onWait = (waitedMs: number): void => {
      if (waitedMs > TURN_WAIT_MS)
        throw new Error("another run keeps the sign-in locked, and may be suspended");
      if (waitedMs > 1000) this.onWait?.();
    };
    const unlock = await lock(signInLock(this.stored), { signal, onWait });
    try {
      const loan = this.#read();
      for (const number of Object.keys(loan?.runs ?? {})) {
        const endProbe = await tryLock(this.#lockOf(number));
        if (endProbe) delete loan?.runs[number];
        endProbe?.();
      }
      return await work(loan);
    } finally {
      unlock();
    }
  }

  /** The loan to save for a run that needs some scopes. It counts as live until `leave`. */
  async withThisRun(loan: Loan, needs: string[]): Promise<Loan> {
    for (let next = 1; !this.#run; next++) {
      const end = await tryLock(this.#lockOf(`${next}`));
      if (end) this.#run = { number: `${next}`, end };
    }
    const { number } = this.#run;
    return { ...loan, runs: { ...loan.runs, [number]: union(loan.runs[number] ?? [], needs) } };
  }

  /** From here on this run counts as ended. */
  leave(): void {
    this.#run?.end();
    this.#run = undefined;
  }

  /** Notes a lasting change. The `scopes` that the user named stay when the runs end. Resolves with those that were lent. */
  async keepForGood(request: ScopeRequest, scopes: string[]): Promise<string[]> {
    await this.accounts.amend(this.stored.name, { unasked_scopes: unaskedBy(request) });
    const loan = this.#read();
    const lent = shared(loan?.scopes ?? [], scopes);
    if (loan && lent.length > 0) await this.save({ ...loan, scopes: without(loan.scopes, lent) });
    return lent;
  }

  /** Another run may have changed the sign-in since this one began. */
  get current(): StoredAccount {
    const signIn = accountIn(this.accounts.config.read(), this.stored.name)?.sign_in;
    return { ...this.stored, signIn: signIn ?? this.stored.signIn };
  }

  save(loan: Loan): Promise<void> {
    return this.accounts.amend(this.stored.name, { elevation: loan.scopes.length > 0 ? loan : undefined });
  }

  #read(): Loan | undefined {
    return accountIn(this.accounts.config.read(), this.stored.name)?.sign_in?.elevation;
  }

  #lockOf(number: string): string {
    return `${signInLock(this.stored)} elevated run ${number}`;
  }
}

/** The lent scopes that some live run needs, and those that none does. */
export function lentIn(loan: Loan | undefined): { inUse: string[]; leftBehind: string[] } {
  const inUse = shared(loan?.scopes ?? [], Object.values(loan?.runs ?? {}).flat());
  return { inUse, leftBehind: without(loan?.scopes ?? [], inUse) };
}
