import { type Finding, isResolvedStatus, type Severity } from "../../../api/findings.ts";
import type { Review } from "../../../api/reviews.ts";
import { isResolved, reaches, worstFirst } from "../../../domain/findings/severity.ts";
import { countOf } from "../../../domain/scans/counts.ts";
import { isRecord } from "../../../input/json.ts";
import { textOf } from "../../../terminal/view.ts";
import { plural } from "../../../terminal/words.ts";

export interface ReviewVerdict {
  /** The unresolved findings at or above the threshold, worst first. */
  blocking: Finding[];
  read: Finding[];
  /** Set if the review tells of findings that it does not list. It completes "the review…". */
  unseen?: string;
}

/** Fails closed, as a scan's gate does: a severity or a status that we have never seen blocks. */
export function judgeReview(review: Review, failOn: Severity, now: number): ReviewVerdict {
  const listed: unknown[] = Array.isArray(review.findings) ? review.findings : [];
  const read = listed.filter(isRecord).map((one): Finding => ({ ...one, id: textOf(one.id) }));
  const blocking = read.filter((one) => reaches(one.severity, failOn) && !isResolved(one, now));
  return { blocking: worstFirst(blocking), read, unseen: unseenIn(review, read) };
}

function unseenIn(
  { findings, findings_count, open_findings_count, verdict }: Review,
  read: Finding[],
): string | undefined {
  if (!Array.isArray(findings) || findings.length > read.length) return "does not list its findings";
  const open = read.filter(({ status }) => status === "snoozed" || !isResolvedStatus(status));
  const missing = Math.max(countOf(findings_count) - read.length, countOf(open_findings_count) - open.length);
  if (missing > 0) return `counts ${plural(missing, "finding")} that it does not list`;
  return verdict === "request_changes" && read.length === 0
    ? "asks for changes, but lists no finding"
    : undefined;
}
