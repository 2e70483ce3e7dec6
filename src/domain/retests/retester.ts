import { allFindings, type Finding, getFinding } from "../../api/findings.ts";
import { type Run, requestRetest, retestsOf } from "../../api/retests.ts";
import { getScan, hasEnded, type Scan } from "../../api/scans.ts";
import { alreadyRunning, CliError, Exit, ignoringGone, usageError } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { type LongJob, pollUntilEnded } from "../../http/polling.ts";
import { proven } from "../../http/proven.ts";
import { watch } from "../../http/read-back.ts";
import { keptIn } from "../../input/grouping.ts";
import { isDependency, kindOf } from "../findings/location.ts";
import { nameOf } from "../findings/reference.ts";
import { loginProblem } from "../scans/login.ts";
import { isInUpload } from "../scans/targets.ts";
import { Reader } from "../vulnerabilities/reader.ts";
import type { Cause } from "./cause.ts";

export interface Retest {
  /** `running`: one was under way already, so none was bought. `standing`: it completed, and the finding is not fixed. */
  outcome: "started" | "running" | "fixed" | "standing";
  /** Unset while the platform has not yet created its scan. */
  scanId?: string;
  finding: Finding;
  cause?: Cause;
}

/** The platform cannot fetch code that was uploaded, so without it a retest would judge the old upload or nothing. */
export async function needsSource(reader: Reader, finding: Finding): Promise<boolean> {
  const scan = kindOf(finding) === "live" ? undefined : await reader.scanOf(finding);
  return !!scan?.has_code_upload && isInUpload(scan, finding);
}

export const sourceMissing = (finding: Finding): CliError =>
  usageError(`${nameOf(finding)} is in uploaded source, so its retest needs the current code, with --source`);

const scanOf = ({ retest_scan_id: id }: Run): string | undefined => (id ? String(id) : undefined);

/** Starts retests. It starts none for a finding that has one under way, or if that cannot be checked. */
export class Retester {
  readonly #before = new Map<unknown, Promise<Run[] | undefined>>();
  readonly #reader: Reader;

  constructor(private readonly api: Api) {
    this.#reader = new Reader(api);
  }

  async start(finding: Finding, upload?: string): Promise<Retest> {
    const { api } = this;
    const running = (scanId?: string): Retest => {
      if (!upload) return { outcome: "running", scanId, finding };
      // Its verdict would be on other code than this upload.
      throw alreadyRunning(`a retest of ${nameOf(finding)} is under way`, "run this again once it has ended");
    };
    const read = (reader: Api): Promise<Run[]> => retestsOf(reader, String(finding.scan_id));
    const own = (runs: Run[] = []): Run[] =>
      runs.filter(({ vulnerability_id }) => vulnerability_id === finding.id);
    const peek = () => read(api).catch(ignoringGone);
    const before = finding.scan_id ? await keptIn(this.#before, finding.scan_id, peek) : undefined;
    if (!before && (await this.#isListedAsRetesting(finding))) return running();
    for (const run of own(before)) {
      if (await this.#isUnderWay(run)) return running(scanOf(run));
    }

    if (!upload && (await needsSource(this.#reader, finding))) throw sourceMissing(finding);
    const earlier = own(before).map(scanOf);
    const newIn = (runs?: Run[]): string | undefined =>
      own(runs)
        .map(scanOf)
        .find((id) => id && !earlier.includes(id));
    const confirm = before && (await watch(api, { before, read, shows: (runs) => !!newIn(runs) }));
    const scanId = await proven({
      write: () => requestRetest(api, finding, upload),
      ifSilent: "the platform took the request, but names no retest",
      prove: async () => newIn(await confirm?.()),
    });
    return { outcome: "started", scanId, finding };
  }

  /** For a finding that has no scan, or one that is gone. */
  async #isListedAsRetesting(finding: Finding): Promise<boolean> {
    const query = { retesting: 1, finding_type: isDependency(finding) ? "dependency" : undefined };
    return (await allFindings(this.api, { query })).some(({ id }) => id === finding.id);
  }

  /** For a status that we have never seen, the retest's scan decides. */
  async #isUnderWay(run: Run): Promise<boolean> {
    const { retest_status: status } = run;
    if (status === "pending" || status === "running") return true;
    const id = scanOf(run);
    return !!id && !hasEnded({ status }) && !hasEnded(await getScan(this.api, id));
  }

  /** `completed` only says that the retest ran. The verdict is the finding's status after that. */
  async finish(
    { scanId, finding }: Pick<Retest, "scanId" | "finding">,
    wait: Pick<LongJob<unknown>, "deadline" | "onTrouble">,
  ): Promise<Retest> {
    if (!scanId)
      throw new CliError(Exit.failure, "no_scan", "its retest is under way, but has no scan to wait for yet");
    const scan = await pollUntilEnded<Scan>(this.api, {
      ...wait,
      read: (api) => getScan(api, scanId),
      hasEnded,
    });
    if (!scan)
      throw new CliError(Exit.temporary, "wait_timed_out", `the wait ran out; the retest ${scanId} goes on`);
    if (scan.status !== "completed") {
      throw new CliError(Exit.failure, `scan_${scan.status}`, `the retest ${scanId} ended as ${scan.status}`);
    }
    const noLogin = loginProblem(scan);
    if (noLogin) throw new CliError(Exit.failure, "login_failed", `the retest proves nothing: ${noLogin}`);
    const now = await getFinding(this.api, finding.id);
    const { causeOf, reportedAgain } = await import("./cause.ts");
    if (now.status === "fixed" && !reportedAgain(scan, now))
      return { outcome: "fixed", scanId, finding: now };
    return { outcome: "standing", scanId, finding: now, cause: await causeOf(this.api, scan, now) };
  }
}
