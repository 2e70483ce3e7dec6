import { getScan, hasEnded, type Scan } from "../../api/scans.ts";
import { type CliError, Exit, toCliError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";

export const DEFAULT_MAX_WAIT_MS = 12 * 3_600_000;

const FIRST_POLL_MS = 1000;
const SLOWEST_POLL_MS = 15_000;
/** How long polls may fail in a row. Before any has worked, the address itself may be wrong. */
const PATIENCE_MS = { atFirst: 60_000, later: 15 * 60_000 };

export interface WaitOptions {
  /** Gives up after the first poll that ends later than this. */
  deadline: number;
  onScan(scan: Scan): void;
  /** The first of a run of failed polls. */
  onTrouble(error: CliError): void;
}

/** Polls until the scan has ended, in whatever way. Resolves with `undefined` if the time runs out first. */
export async function waitForScan(
  api: Api,
  id: string,
  { deadline, onScan, onTrouble }: WaitOptions,
): Promise<Scan | undefined> {
  const { clock, signal } = api.options;
  let scan: Scan | undefined;
  let failingSince: number | undefined;
  for (let pause = FIRST_POLL_MS; ; pause = Math.min(pause * 1.25, SLOWEST_POLL_MS)) {
    try {
      scan = await getScan(api.with({ tries: 1 }), id);
      failingSince = undefined;
      onScan(scan);
      if (hasEnded(scan)) return scan;
    } catch (thrown) {
      const error = toCliError(thrown);
      if (error.exit !== Exit.temporary && !(scan && error.code === "bad_response")) throw error;
      if (failingSince === undefined) onTrouble(error);
      failingSince ??= clock.now();
      if (clock.now() - failingSince >= PATIENCE_MS[scan ? "later" : "atFirst"]) throw error;
    }
    if (clock.now() >= deadline) return undefined;
    await clock.sleep(Math.min(pause, deadline - clock.now()), signal);
  }
}
