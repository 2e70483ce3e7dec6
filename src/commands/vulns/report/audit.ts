import pMap from "p-map";
import { allAssets, assetName } from "../../../api/assets.ts";
import type { Finding } from "../../../api/findings.ts";
import { fieldChange } from "../../../api/history.ts";
import { type Run, retestsOf } from "../../../api/retests.ts";
import { getScan, hasEnded, type Scan } from "../../../api/scans.ts";
import type { Filtered } from "../../../domain/findings/flags/filters.ts";
import { reportedAgain } from "../../../domain/retests/cause.ts";
import { loginProblem } from "../../../domain/scans/login.ts";
import { endOf } from "../../../domain/scans/related.ts";
import { couldNotSignIn, ScanReview } from "../../../domain/scans/review.ts";
import { scansMatching } from "../../../domain/scans/steps/matching.ts";
import { assetsOf, hostsOf, originOf } from "../../../domain/scans/targets.ts";
import { labelOf } from "../../../domain/source/origin.ts";
import type { Reader } from "../../../domain/vulnerabilities/reader.ts";
import type { Vulnerability } from "../../../domain/vulnerabilities/vulnerability.ts";
import { CliError, ignoringGone, refusalIn } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { keptIn } from "../../../input/grouping.ts";
import { timeOf } from "../../../input/time.ts";
import { textOf } from "../../../terminal/view.ts";
import { dateOf, present } from "../../../terminal/words.ts";

// What an auditor asks for beyond the findings: the tests, the proof of each fix, and the reason for each dismissal.

export interface Test {
  scan: Scan;
  targets: string[];
  outcome: string;
}

export interface Coverage {
  /** Newest first. */
  tests: Test[];
  /** In a report of the whole workspace: the assets that no test has covered, or the refusal to list the assets. */
  untested: string[] | CliError;
}

export async function coverageOf(api: Api, filter: Filtered): Promise<Coverage> {
  const { scanId, query } = filter;
  const [scans, assets] = await Promise.all([
    scanId ? Promise.all([getScan(api, scanId)]) : scansMatching(api, filter),
    allAssets(api).catch(refusalIn),
  ]);
  const names = new Map(
    (assets instanceof CliError ? [] : assets).map((asset) => [asset.id, assetName(asset)]),
  );
  const isInRange = ({ created_at }: Scan, at = Number(timeOf(created_at))): boolean =>
    !(at < Number(timeOf(query.from)) || at > Number(timeOf(query.to)));
  const describe = async (scan: Scan): Promise<Test> => {
    const origin = originOf(scan);
    const upload = origin ? `an upload of ${labelOf(origin)}` : scan.has_code_upload && "an upload";
    const isLockedOut =
      scan.status !== "completed" || scanId ? loginProblem(scan) : await couldNotSignIn(api, scan);
    return {
      scan,
      targets: present([...assetsOf(scan).map((id) => names.get(id) ?? id), ...hostsOf(scan), upload]),
      outcome: isLockedOut ? "could not sign in" : textOf(scan.status),
    };
  };
  const tests = await pMap(
    scans.filter((scan) => isInRange(scan)),
    describe,
    { concurrency: api.options.concurrency },
  );
  if (scanId || filter.uploads || filter.named.length > 0) return { tests, untested: [] };
  if (assets instanceof CliError) return { tests, untested: assets };
  // A scan that could not sign in, or is outside the report's dates, does not count as completed.
  const outcomes = new Map(tests.map(({ scan, outcome }) => [scan, outcome]));
  const review = new ScanReview(
    api,
    scans.map((scan) => ({ ...scan, status: outcomes.get(scan) })),
  );
  // An auditor needs the test itself, so an asset's date of its last scan does not count either.
  const untested = await review.unscanned(assets.map((asset) => ({ ...asset, last_scan_at: null })));
  return { tests, untested: untested.map(assetName) };
}

/** The platform closes a finding about when its retest ends. */
const CLOSES_WITHIN_MS = 5000;

/** Returns a function that says what proves a fix. */
export function retestTeller(reader: Reader): (fixed: Vulnerability) => Promise<string> {
  const { api } = reader;
  const runsByScan = new Map<unknown, Promise<Run[] | undefined>>();
  const retestOf = async ({ id, scan_id }: Finding): Promise<Scan | undefined> => {
    if (!scan_id) return undefined;
    const runs = await keptIn(runsByScan, scan_id, () => retestsOf(api, String(scan_id)).catch(ignoringGone));
    return reader.scanOf({ id, scan_id: runs?.find((run) => run.vulnerability_id === id)?.retest_scan_id });
  };

  return async ({ episode, since = -Infinity, fixedAt }) => {
    const retests = await Promise.all(
      episode.map(async (one) => ({ one, retest: await retestOf(one.finding) })),
    );
    const [last] = retests
      .flatMap(({ one, retest }) => (retest && endOf(retest) >= since ? { one, retest } : []))
      .sort((a, b) => endOf(b.retest) - endOf(a.retest));
    if (!last) return "not retested";
    const {
      one: { finding, timeline },
      retest,
    } = last;
    if (!hasEnded(retest)) return `under way (${retest.id})`;

    const when = `${dateOf(endOf(retest))} (${retest.id})`;
    if (retest.status !== "completed" || loginProblem(retest) || reportedAgain(retest, finding))
      return `not confirmed on ${when}`;
    // `completed` only says that it ran. If somebody closed the flaw afterwards, the retest had not.
    const closedAt = Math.max(Number(timeline.changedAt), Number(fixedAt));
    if (finding.status === "fixed" && closedAt <= endOf(retest) + CLOSES_WITHIN_MS)
      return `confirmed on ${when}`;
    const proof = (await reader.history(finding))?.findLast(({ isProof }) => isProof);
    return `${Number(proof?.at) >= endOf(retest) - CLOSES_WITHIN_MS ? "confirmed in the source code" : "not confirmed"} on ${when}`;
  };
}

/** Why a finding was dismissed or snoozed, and by whom. A note from before that is no reason for it. */
export async function reasonFor(reader: Reader, finding: Finding): Promise<{ reason: string; by: string }> {
  const history = (await reader.changes(finding)) ?? [];
  const at = history.findLastIndex((change) => fieldChange(change, "status"));
  if (at >= 0) {
    const notes = present(history.slice(at).map(({ note }) => textOf(note).trim()));
    return { reason: notes.join("; "), by: textOf(history[at]?.changed_by) };
  }
  const { status_note, status_changed_by } = await reader.requireDetail(finding);
  return { reason: textOf(status_note).trim(), by: textOf(status_changed_by) };
}
