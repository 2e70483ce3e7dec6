import pMap from "p-map";
import { allAssets, assetName } from "../../../api/assets.ts";
import type { Finding } from "../../../api/findings.ts";
import { fieldChange, peekHistory } from "../../../api/history.ts";
import { type Run, retestsOf } from "../../../api/retests.ts";
import { getScan, hasEnded, type Scan } from "../../../api/scans.ts";
import type { Filtered } from "../../../domain/findings/flags/filters.ts";
import { reportedAgain } from "../../../domain/retests/cause.ts";
import { loginProblem } from "../../../domain/scans/login.ts";
import { endOf, inFullUnlessLarge } from "../../../domain/scans/related.ts";
import { scansMatching } from "../../../domain/scans/steps/matching.ts";
import { assetsOf, hostsOf, isSupplyChain, originOf } from "../../../domain/scans/targets.ts";
import { labelOf } from "../../../domain/source/origin.ts";
import type { Reader } from "../../../domain/vulnerabilities/reader.ts";
import type { Vulnerability } from "../../../domain/vulnerabilities/vulnerability.ts";
import { Exit, ignoring, ignoringGone } from "../../../errors.ts";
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
  /** In a report of the whole workspace: the names of the assets that none of the tests has completed. */
  untested: string[];
}

export async function coverageOf(api: Api, filter: Filtered): Promise<Coverage> {
  const { scanId, query } = filter;
  const [scans, assets = []] = await Promise.all([
    scanId ? Promise.all([getScan(api, scanId)]) : scansMatching(api, filter),
    allAssets(api).catch(ignoring(Exit.denied)),
  ]);
  const names = new Map(assets.map((asset) => [asset.id, assetName(asset)]));
  const isInRange = ({ created_at }: Scan, at = Number(timeOf(created_at))): boolean =>
    !(at < Number(timeOf(query.from)) || at > Number(timeOf(query.to)));
  const describe = async (scan: Scan): Promise<Test> => {
    const origin = originOf(scan);
    const upload = origin ? `an upload of ${labelOf(origin)}` : scan.has_code_upload && "an upload";
    const whole = scan.status !== "completed" || scanId ? scan : await inFullUnlessLarge(api, scan);
    return {
      scan,
      targets: present([...assetsOf(scan).map((id) => names.get(id) ?? id), ...hostsOf(scan), upload]),
      outcome: loginProblem(whole) ? "could not sign in" : textOf(scan.status),
    };
  };
  const tests = await pMap(
    scans.filter((scan) => isInRange(scan)),
    describe,
    { concurrency: api.options.concurrency },
  );
  const completed = tests.filter(({ scan, outcome }) => outcome === "completed" && !isSupplyChain(scan));
  const tested = new Set(completed.flatMap(({ scan }) => assetsOf(scan)));
  const isOfWorkspace = !scanId && !filter.uploads && filter.named.length === 0;
  return { tests, untested: isOfWorkspace ? assets.filter(({ id }) => !tested.has(id)).map(assetName) : [] };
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

  return async ({ episode, fixedAt }) => {
    const told: string[] = [];
    for (const { finding, timeline } of episode.filter(({ status }) => status === "fixed").reverse()) {
      const retest = await retestOf(finding);
      if (!retest) continue;
      const when = `${dateOf(endOf(retest))} (${retest.id})`;
      const isClean =
        retest.status === "completed" && !loginProblem(retest) && !reportedAgain(retest, finding);
      // `completed` only says that it ran. If somebody closed the finding afterwards, the retest had not.
      if (isClean && Number(timeline.changedAt ?? fixedAt) <= endOf(retest) + CLOSES_WITHIN_MS)
        return `confirmed on ${when}`;
      const proof = (await reader.history(finding))?.findLast(({ isProof }) => isProof);
      if (isClean && Number(proof?.at) >= endOf(retest) - CLOSES_WITHIN_MS)
        return `confirmed in the source code on ${when}`;
      told.push(hasEnded(retest) ? `not confirmed on ${when}` : `under way (${retest.id})`);
    }
    return told[0] ?? "not retested";
  };
}

/** Why a finding was dismissed or snoozed, and by whom. A note from before that is no reason for it. */
export async function reasonFor(reader: Reader, finding: Finding): Promise<{ reason: string; by: string }> {
  const history = (await peekHistory(reader.api, finding.id)) ?? [];
  const at = history.findLastIndex((change) => fieldChange(change, "status"));
  if (at >= 0) {
    const notes = present(history.slice(at).map(({ note }) => textOf(note).trim()));
    return { reason: notes.join("; "), by: textOf(history[at]?.changed_by) };
  }
  const { status_note, status_changed_by } = await reader.requireDetail(finding);
  return { reason: textOf(status_note).trim(), by: textOf(status_changed_by) };
}
