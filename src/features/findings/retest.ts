import { type Finding, getFinding } from "../../api/findings.ts";
import { type Run, requestRetest, retestsOf } from "../../api/retests.ts";
import { CliError, Exit, failedWith } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { readBefore, watch } from "../../http/read-back.ts";
import { type WaitOptions, waitForScan } from "../scans/wait.ts";

export interface Retest {
  /** `running`: one was under way already, so none was bought. `standing`: it completed, and the finding is not fixed. */
  outcome: "started" | "running" | "fixed" | "standing";
  scanId: string;
  finding: Finding;
}

/** Starts retests, and none for a finding that has one under way, as far as the platform tells. */
export class Retester {
  readonly #before = new Map<unknown, Promise<Run[] | undefined>>();

  constructor(private readonly api: Api) {}

  async start(finding: Finding): Promise<Retest> {
    const { api } = this;
    const read = (reader: Api): Promise<Run[]> => retestsOf(reader, String(finding.scan_id));
    const runOf = (runs: Run[] = []): Run | undefined =>
      runs.find(({ vulnerability_id, retest_scan_id }) => vulnerability_id === finding.id && retest_scan_id);
    if (finding.scan_id && !this.#before.has(finding.scan_id)) {
      this.#before.set(finding.scan_id, readBefore(api, read));
    }
    const before = await this.#before.get(finding.scan_id);
    const last = runOf(before);
    if (last?.retest_status === "pending" || last?.retest_status === "running") {
      return { outcome: "running", scanId: String(last.retest_scan_id), finding };
    }

    let doubt = new CliError(
      Exit.unknownOutcome,
      "outcome_unknown",
      "the platform took the request, but names no retest",
    );
    try {
      const scanId = await requestRetest(api, finding);
      if (scanId) return { outcome: "started", scanId, finding };
    } catch (error) {
      if (!failedWith(error, Exit.unknownOutcome)) throw error;
      doubt = error;
    }
    const shows = (runs: Run[]): boolean =>
      !!runOf(runs) && runOf(runs)?.retest_scan_id !== last?.retest_scan_id;
    const proof = before && runOf(await (await watch(api, { before, read, shows }))());
    if (!proof) throw doubt;
    return { outcome: "started", scanId: String(proof.retest_scan_id), finding };
  }

  /** `completed` only says that the retest ran. The verdict is the finding's status after that. */
  async finish({ scanId, finding }: Retest, options: WaitOptions): Promise<Retest> {
    const scan = await waitForScan(this.api, scanId, options);
    if (!scan)
      throw new CliError(Exit.temporary, "wait_timed_out", `the wait ran out; the retest ${scanId} goes on`);
    if (scan.status !== "completed") {
      throw new CliError(Exit.failure, `scan_${scan.status}`, `the retest ${scanId} ended as ${scan.status}`);
    }
    const now = await getFinding(this.api, finding.id);
    return { outcome: now.status === "fixed" ? "fixed" : "standing", scanId, finding: now };
  }
}
