import { CHANGING, type StoredAccount } from "../auth/accounts.ts";
import { Elevation } from "../auth/elevation.ts";
import { ElevationLedger, temporaryScopesIn } from "../auth/elevation-ledger.ts";
import { commandLine } from "../auth/printed-commands.ts";
import { CliError, Exit, toCliError } from "../errors.ts";
import type { Api } from "../http/client.ts";
import { shared, union } from "../input/sets.ts";
import type { Context } from "./context.ts";

/** What `whoami` tells of scopes that are held only for a while. */
export interface Elevated {
  /** A run that is under way needs these. */
  in_use: string[];
  /** An earlier run left these behind. */
  left_behind: string[];
  /** Whether this run has taken those away. */
  undone: boolean;
}

/** One run's part in an elevation. It tells the user of each change, and removes the scopes when the command ends. */
export class ElevatedRun {
  readonly #ledger: ElevationLedger;
  readonly #elevation: Elevation;
  /** What this run has added, or relies on. */
  #temporary: string[] = [];
  #hasRaised = false;

  constructor(
    private readonly context: Context,
    api: Api,
    private readonly stored: StoredAccount,
    private readonly needed: string[],
  ) {
    this.#ledger = new ElevationLedger(context.accounts, stored, context.waitNotice(CHANGING));
    this.#elevation = new Elevation(api, this.#ledger, stored);
  }

  /** Joins an elevation that exists: removes what a killed run left behind, and keeps live runs from removing what this one needs. */
  async join(): Promise<Elevated> {
    const ledger = this.#ledger;
    const { inUse, leftBehind } = await ledger.withLock(temporaryScopesIn);
    const taken = leftBehind.length > 0 ? await this.#takeLeftovers(leftBehind) : [];
    if (shared(inUse, this.needed).length > 0) {
      this.#endWithCommand(shared(inUse, this.needed));
      await ledger.withLock(
        async (record) => record && ledger.save(await ledger.withThisRun(record, this.needed)),
      );
    }
    return { in_use: inUse, left_behind: taken ?? leftBehind, undone: !!taken };
  }

  /** Resolves with those that the platform withheld. */
  async raise(scopes: string[]): Promise<string[]> {
    this.#hasRaised = true;
    const { gained = [], withheld = [] } =
      (await this.#elevation.raise(scopes, (temporary) => this.#endWithCommand(temporary))) ?? {};
    if (gained.length > 0) {
      this.context.say.line(
        `Added ${gained.join(", ")} for this run. Other terminals share the sign-in.`,
        "muted",
      );
    }
    return shared(withheld, scopes);
  }

  /** Resolves with those that the platform withheld. */
  async addPermanently(scopes: string[]): Promise<string[]> {
    return shared((await this.#elevation.addPermanently(scopes)).withheld, scopes);
  }

  /** Resolves with the scopes that were removed, or with nothing if that failed. The command goes on either way. */
  async #takeLeftovers(scopes: string[]): Promise<string[] | undefined> {
    try {
      const { taken } = await this.#elevation.lower();
      if (taken.length > 0)
        this.context.say.line(`Took away ${taken.join(", ")}, which an elevated run had left behind.`);
      return taken;
    } catch (thrown) {
      this.#tell(this.#stillHeld(scopes, toCliError(thrown)));
      return undefined;
    }
  }

  #endWithCommand(temporary: string[]): void {
    this.#temporary = union(this.#temporary, temporary);
    this.context.interrupts.undoAtEnd({
      notice: "Taking the added scopes away first. Press Ctrl-C again to leave that to the next run.",
      run: (failure) => this.#lower(failure),
    });
  }

  async #lower(failure: CliError | undefined): Promise<void> {
    const { say } = this.context;
    try {
      const { taken, inUse } = await this.#elevation.lower();
      const staying = shared(this.#temporary, inUse);
      if (taken.length > 0) say.line(`Took ${taken.join(", ")} away again.`, "muted");
      if (staying.length > 0)
        say.line(`Left ${staying.join(", ")} for another run that is under way.`, "muted");
    } catch (thrown) {
      const error = this.#stillHeld(this.#temporary, toCliError(thrown));
      if (!error || failure || !this.#hasRaised) return this.#tell(error);
      throw error.with({ message: `the command succeeded, so do not repeat it, but ${error.message}` });
    }
  }

  /** A sign-in that has ended holds nothing. */
  #stillHeld(scopes: string[], cause: CliError): CliError | undefined {
    if (cause.details.status === 401) return undefined;
    const message = `this sign-in may still hold ${scopes.join(", ")} from an elevation: ${cause.message}`;
    const fix = `the next run tries again, such as: ${commandLine(this.stored, "whoami")}`;
    return new CliError(Exit.failure, "elevation_left", message, { fix });
  }

  #tell(error: CliError | undefined): void {
    if (error) this.context.say.warn(error.message, error.details.fix);
  }
}
