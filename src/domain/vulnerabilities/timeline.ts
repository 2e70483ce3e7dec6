import * as v from "valibot";
import { type Finding, isClosedStatus, isResolvedStatus } from "../../api/findings.ts";
import { type Change, fieldChange } from "../../api/history.ts";
import { timeOf } from "../../input/time.ts";
import { textOf } from "../../terminal/view.ts";
import { isProofNote } from "../findings/proof.ts";
import { mayBeWorse, rankOf } from "../findings/severity.ts";
import { hashOf } from "./fingerprints.ts";

// What one finding's record and history say about its past.

/** Two times this close are of one event, such as the creation of a finding and its first status. */
const SAME_MOMENT_MS = 1000;

/** An entry of a finding's history, without its text. The cache stores these fields. */
export const HistoryEntry = v.object({
  /** Unset if it has no date. It may then be the latest. */
  at: v.optional(v.number()),
  /** A hash of the person or token. Unset for the platform itself. */
  by: v.optional(v.string()),
  status: v.optional(v.object({ from: v.string(), to: v.string() })),
  /** The severity that it replaced. */
  oldSeverity: v.optional(v.string()),
  /** The end that it gave a snooze. */
  snoozeEnd: v.optional(v.number()),
  /** Set if it reopened the finding after a retest of local source. */
  isProof: v.optional(v.boolean()),
});
export type HistoryEntry = v.InferInput<typeof HistoryEntry>;

export interface Timeline {
  /** When it got its present status. */
  changedAt?: number;
  /** When it was last reopened. An expired snooze counts from its start, so it undoes no later decision. */
  reopenedAt?: number;
  /** When a snooze last ran out, if the platform then changed its status. */
  snoozeEndedAt?: number;
  /** Each time that this very record came back after a fix, oldest first. */
  returns?: { fixedAt: number; at: number }[];
  /** For one that is dismissed or snoozed: its severity at that time, and whether a scan has raised it since. */
  limit?: unknown;
  isRaised?: boolean;
}

export function historyEntriesIn(history: Change[]): HistoryEntry[] {
  return withoutLocalProofs(history).map((change): HistoryEntry => {
    const [status, severity] = [fieldChange(change, "status"), fieldChange(change, "severity")];
    const actor = textOf(change.changed_by);
    return {
      at: timeOf(change.created_at),
      by: actor && actor !== "system" ? hashOf(actor) : undefined,
      status: status?.from ? { from: textOf(status.from), to: textOf(status.to) } : undefined,
      oldSeverity: severity && textOf(severity.from),
      snoozeEnd: timeOf(fieldChange(change, "snoozed_until")?.to),
      isProof: isProofNote(change.note) || undefined,
    };
  });
}

/** A retest of local source closes a finding, and we reopen it at once. The flaw was never gone, so it has not come back. */
function withoutLocalProofs(history: Change[]): Change[] {
  const undoesFix = (change?: Change): boolean =>
    change?.previous_status === "fixed" && isProofNote(change.note);
  return history.flatMap((change, at): Change[] => {
    if (change.new_status === "fixed" && undoesFix(history[at + 1])) return [];
    return [undoesFix(change) ? { ...change, previous_status: "open" } : change];
  });
}

/** Whether a finding's own status is a decision. A snooze is one only while its end is known and still ahead. */
export function isDecided({ status, snoozed_until }: Finding, now: number): boolean {
  return isClosedStatus(status) || (status === "snoozed" && (timeOf(snoozed_until) ?? now) > now);
}

/** When the record says that its status last changed. Unset if it never did. */
export function changeDateIn(finding: Finding): number | undefined {
  const at = timeOf(finding.status_changed_at);
  const isInitial =
    finding.status === "open" && Number(at) <= Number(timeOf(finding.created_at)) + SAME_MOMENT_MS;
  return isInitial ? undefined : at;
}

/** `history` is unset where the history was not read. */
export function timelineOf(finding: Finding, history: HistoryEntry[] | undefined, now: number): Timeline {
  const timeline = replay(history ?? []);
  const decided = history?.findLast(({ status, snoozeEnd }) => status || snoozeEnd);
  // A snooze that is given a new end is a new decision, though its status stays.
  const changedAt = (decided?.status ? undefined : decided?.at) ?? changeDateIn(finding) ?? decided?.at;
  const hasDecision = isDecided(finding, now);
  const isInHistory = !isResolvedStatus(finding.status) && !!decided;
  const byRecord = hasDecision || isInHistory ? undefined : changedAt;
  const reopenings = [timeline.reopenedAt, timeOf(finding.reopened_at), byRecord].flatMap((at) => at ?? []);
  timeline.changedAt = changedAt;
  timeline.reopenedAt = reopenings.length > 0 ? Math.max(...reopenings) : undefined;
  if (!hasDecision || finding.status === "fixed") return timeline;

  const others = history?.filter((entry) => entry !== decided);
  const limit = severityAt(finding, others, changedAt ?? -Infinity);
  // If the person who dismissed it also raised its severity, the dismissal still holds.
  const isSamePerson = !!decided?.by && others?.findLast(({ oldSeverity }) => oldSeverity)?.by === decided.by;
  return { ...timeline, limit, isRaised: mayBeWorse(finding.severity, limit) && !isSamePerson };
}

function replay(history: HistoryEntry[]): Timeline {
  const timeline: Timeline = {};
  let fix: HistoryEntry | undefined;
  let snooze: HistoryEntry | undefined;
  for (const entry of history) {
    const { status, by, at = Infinity } = entry;
    if (status?.to === "fixed") fix = entry;
    if (status?.to === "snoozed" || entry.snoozeEnd) snooze = entry;
    if (!status || isResolvedStatus(status.to)) continue;

    const hasExpired = status.from === "snoozed" && (snooze?.snoozeEnd ? at >= snooze.snoozeEnd : !by);
    timeline.reopenedAt = hasExpired ? (snooze?.at ?? at) : at;
    if (hasExpired) timeline.snoozeEndedAt = at;
    // Somebody who takes back their own fix has corrected a mistake, and the flaw was never gone.
    const isUndo = !!by && by === fix?.by;
    if (status.from === "fixed" && !isUndo && at < Infinity)
      timeline.returns = [...(timeline.returns ?? []), { fixedAt: fix?.at ?? at, at }];
  }
  return timeline;
}

/** A finding's severity at some time. If that is uncertain, the milder one, so that a rise is never missed. */
export function severityAt(finding: Finding, history: HistoryEntry[] | undefined, time: number): unknown {
  const { severity, original_severity, severity_changed_at } = finding;
  const changes = history?.filter(({ oldSeverity }) => oldSeverity !== undefined) ?? [
    { at: timeOf(severity_changed_at), oldSeverity: original_severity ?? severity },
  ];
  const [after, atOrAfter] = [
    changes.find(({ at = Infinity }) => at > time)?.oldSeverity ?? severity,
    changes.find(({ at = Infinity }) => at >= time)?.oldSeverity ?? severity,
  ];
  const readings = history ? [after, atOrAfter] : [atOrAfter, severity];
  return readings.sort((a, b) => rankOf(b) - rankOf(a))[0];
}

/** Whether a finding was taken out of a closed status after some time. */
export function wasReopenedAfter(finding: Finding, history: HistoryEntry[], time: number): boolean {
  const reopens = ({ status, at = Infinity }: HistoryEntry): boolean =>
    at > time && isClosedStatus(status?.from) && !isClosedStatus(status?.to);
  const reopenedAt = Number(timeOf(finding.reopened_at));
  const isAfterProof = history.some(
    ({ isProof, at }) => isProof && Math.abs(Number(at) - reopenedAt) <= SAME_MOMENT_MS,
  );
  return history.some(reopens) || (reopenedAt > time && !isAfterProof);
}
