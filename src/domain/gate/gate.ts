import type { Finding, Severity } from "../../api/findings.ts";
import type { Scan } from "../../api/scans.ts";
import { distinct } from "../../input/grouping.ts";
import type { Details } from "../findings/details.ts";
import { bySeverity, reaches, unresolvedIn, worstFirst } from "../findings/severity.ts";
import { scansBefore } from "../scans/related.ts";
import { type Compared, compare, isNew } from "../vulnerabilities/compare.ts";
import type { Match } from "../vulnerabilities/fingerprints.ts";
import { isOverdue, type Limits, limited } from "../vulnerabilities/sla.ts";
import { carriedTriage } from "../vulnerabilities/triage.ts";
import { findTwins } from "../vulnerabilities/twins.ts";
import { type BaselineSource, readBaseline } from "./baseline.ts";
import {
  countsDependencies,
  gatherEvidence,
  type Reach,
  reachOf,
  rowsOf,
  unseenIn,
} from "./scan-evidence.ts";

/** It has `failOn`, `sla` or both. */
export interface Gate {
  failOn?: Severity;
  sla?: Limits;
  includeDependencies: boolean;
  allowPartial: boolean;
  baseline?: BaselineSource;
  carryTriage: boolean;
  match: Match;
}

export interface Verdict {
  passed: boolean;
  /** The unresolved findings that break the gate's rule, worst first. */
  blocking: Compared[];
  /** Those that would, but for the baseline or an earlier decision. */
  excused: Compared[];
  /** The findings that were looked at. */
  read: Finding[];
  /** All those of the gated scan, of which a filter may have left only some. */
  ofScan?: Finding[];
  /** Set if nothing blocks, but the scan counts findings that were not read and could. */
  unseen?: { count: number; reach: Reach; areDependencies: boolean };
}

const NO_VERDICT: Verdict = { passed: false, blocking: [], excused: [], read: [] };

/** Fails closed: only a severity that is known to be lower, or an age that is known to be less, is let through. */
export function breaks(finding: Finding, { failOn, sla }: Gate, now: number): boolean {
  return (!!failOn && reaches(finding.severity, failOn)) || (!!sla && isOverdue(finding, sla, now));
}

/** The lowest severity that can block. */
export function thresholdOf({ failOn, sla = {} }: Pick<Gate, "failOn" | "sla">): Severity {
  return limited({ ...sla, ...(failOn && { [failOn]: 0 }) }).at(-1) ?? "low";
}

/** Judges findings of any scans, as they stand now. */
export async function judgeFindings(details: Details, findings: Finding[], gate: Gate): Promise<Verdict> {
  const judged = await excuse(details, await offendersIn(details, findings, gate), findings, gate);
  return verdictOn(judged, findings);
}

/**
 * Passes only a completed scan of which all the evidence was seen. Any failure to read it is thrown. `only` has
 * the ids that a filter has left.
 */
export async function judgeScan(
  details: Details,
  scan: Scan,
  gate: Gate,
  only?: Set<string>,
): Promise<Verdict> {
  const { api } = details;
  if (scan.status !== "completed") return NO_VERDICT;
  const evidence = await gatherEvidence(api, scan, gate.includeDependencies);
  const records = [...rowsOf(evidence), ...evidence.embedded];
  // A filter works on the list, so it cannot rule out what only the scan's own record has.
  const listed = new Set(rowsOf(evidence).map(({ id }) => id));
  const chosen = only ? records.filter(({ id }) => only.has(id) || !listed.has(id)) : records;
  const offenders = await withoutOtherUnits(details, scan, listed, await offendersIn(details, chosen, gate));
  const ofScan = distinct(records);
  const verdict = {
    ...verdictOn(await excuse(details, offenders, ofScan, gate, scan), distinct(chosen)),
    ofScan,
  };

  const count = verdict.passed ? unseenIn(evidence, thresholdOf(gate)) : 0;
  if (count === 0) return verdict;
  const [reach, areDependencies] = await Promise.all([reachOf(api, scan), countsDependencies(api, evidence)]);
  const passed = !areDependencies && (reach === "part" || gate.allowPartial);
  return { ...verdict, passed, unseen: { count, reach, areDependencies } };
}

function verdictOn(judged: Compared[], read: Finding[]): Verdict {
  const blocking = judged.filter(isNew);
  return { passed: blocking.length === 0, blocking, excused: judged.filter((one) => !isNew(one)), read };
}

/** Where two records of one finding disagree, the worse counts. */
async function offendersIn(details: Details, records: Finding[], gate: Gate): Promise<Finding[]> {
  const now = details.api.options.clock.now();
  const unresolved = await unresolvedIn(
    details,
    records.filter((record) => breaks(record, gate, now)),
  );
  return worstFirst(distinct(unresolved.sort(bySeverity)));
}

/** A limited token gates on its own findings, though the scan's record may embed those of every unit. */
async function withoutOtherUnits(
  details: Details,
  scan: Scan,
  listed: Set<string>,
  findings: Finding[],
): Promise<Finding[]> {
  if (findings.every(({ id }) => listed.has(id)) || (await reachOf(details.api, scan)) !== "part")
    return findings;
  const own = async (finding: Finding): Promise<Finding[]> =>
    listed.has(finding.id) || (await details.of(finding)) ? [finding] : [];
  return (await details.each(findings, own)).flat();
}

/** Asks the baseline, and then earlier decisions. With a scan, only those of the scans before it count. */
async function excuse(
  details: Details,
  offenders: Finding[],
  all: Finding[],
  { baseline, carryTriage, match }: Gate,
  scan?: Scan,
): Promise<Compared[]> {
  const { api } = details;
  const matcher = { details, match };
  const judged: Compared[] =
    baseline && offenders.length > 0
      ? await compare(matcher, await readBaseline(api, baseline, offenders), offenders, all)
      : offenders.map((finding) => ({ finding }));
  if (!carryTriage || judged.length === 0) return judged;

  const earlier = scan && new Set<unknown>((await scansBefore(api, scan)).map(({ id }) => id));
  const subjects = judged.map(({ finding }) => ({ id: finding.id, record: finding }));
  const twinned = await findTwins(matcher, subjects, (scanId) => earlier?.has(scanId) ?? true);
  await details.each(judged, async (one) => {
    const twins = twinned.get(one.finding.id)?.twins ?? [];
    const carried = await carriedTriage(details, { finding: one.finding, twins });
    // The baseline's own record may be open still, though the vulnerability was fixed in a later scan and is back.
    const overrules = isNew(one)
      ? carried?.kind === "triaged" || !one.likeness
      : carried?.kind === "returned";
    if (overrules) one.likeness = carried;
  });
  return judged;
}
