import pMap from "p-map";
import { type Finding, RESOLVED_STATUSES, type Severity, severitiesBelow } from "../../api/findings.ts";
import type { Scan } from "../../api/scans.ts";
import type { Api } from "../../http/client.ts";
import { timeOf } from "../../input/time.ts";
import {
  countsDependencies,
  detailOf,
  distinct,
  type Evidence,
  gatherEvidence,
  type Reach,
  reachOf,
  rowsOf,
  unseenIn,
} from "./evidence.ts";

export interface Gate {
  failOn: Severity;
  includeDependencies: boolean;
  allowPartial: boolean;
}

export interface Verdict {
  passed: boolean;
  /** The unresolved findings at or above the threshold. */
  blocking: Finding[];
  /** How many findings were looked at. */
  read: number;
  /** Set if nothing blocks, but the scan counts findings that were not read and could. */
  unseen?: { count: number; reach: Reach; areDependencies: boolean };
}

/** Fails closed: a finding is let through only by a severity or a status that is known to be harmless. */
function isSevere({ severity }: Finding, failOn: Severity): boolean {
  return !severitiesBelow(failOn).some((lower) => lower === severity);
}

function isResolved({ status, snoozed_until: until }: Finding, now: number): boolean {
  if (status === "snoozed" && until != null) return (timeOf(until) ?? now) > now;
  return RESOLVED_STATUSES.some((resolved) => resolved === status);
}

/** Passes only a completed scan of which all the evidence was seen. Any failure to read it is thrown. */
export async function judge(api: Api, scan: Scan, gate: Gate): Promise<Verdict> {
  if (scan.status !== "completed") return { passed: false, blocking: [], read: 0 };
  const evidence = await gatherEvidence(api, scan, gate.includeDependencies);
  const findings = [...rowsOf(evidence), ...evidence.embedded];
  const read = distinct(findings).length;
  const severe = await withEndsOfSnoozes(
    api,
    findings.filter((finding) => isSevere(finding, gate.failOn)),
  );
  const now = api.options.clock.now();
  // Where two records of one finding disagree, the one that blocks counts.
  const unresolved = distinct(severe.filter((finding) => !isResolved(finding, now)));
  const blocking = await withoutOtherUnits(api, evidence, unresolved);
  if (blocking.length > 0) return { passed: false, blocking, read };

  const count = unseenIn(evidence, gate.failOn);
  if (count === 0) return { passed: true, blocking, read };
  const [reach, areDependencies] = await Promise.all([reachOf(api, scan), countsDependencies(api, evidence)]);
  const passed = !areDependencies && (reach === "part" || gate.allowPartial);
  return { passed, blocking, read, unseen: { count, reach, areDependencies } };
}

/** A row may leave out when its snooze ends. */
function withEndsOfSnoozes(api: Api, findings: Finding[]): Promise<Finding[]> {
  const complete = async (finding: Finding): Promise<Finding> =>
    finding.status === "snoozed" && !("snoozed_until" in finding)
      ? { ...finding, snoozed_until: (await detailOf(api, finding))?.snoozed_until }
      : finding;
  return pMap(findings, complete, { concurrency: api.options.concurrency });
}

/** A limited token gates on its own findings, though the scan's record may embed those of every unit. */
async function withoutOtherUnits(api: Api, evidence: Evidence, findings: Finding[]): Promise<Finding[]> {
  const listed = new Set(rowsOf(evidence).map(({ id }) => id));
  if (findings.every(({ id }) => listed.has(id)) || (await reachOf(api, evidence.scan)) !== "part")
    return findings;
  const own = async (finding: Finding): Promise<Finding[]> =>
    listed.has(finding.id) || (await detailOf(api, finding)) ? [finding] : [];
  return (await pMap(findings, own, { concurrency: api.options.concurrency })).flat();
}
