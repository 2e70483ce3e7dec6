import { type Finding, isClosedStatus } from "../../../api/findings.ts";
import type { Review } from "../../../api/reviews.ts";
import type { Evidence, Gap, Gate } from "../../../domain/gate/gate.ts";
import { countOf } from "../../../domain/scans/counts.ts";
import { isRecord } from "../../../input/json.ts";
import { textOf } from "../../../terminal/view.ts";
import { plural } from "../../../terminal/words.ts";

/** A review's record has all its findings. */
export function reviewEvidence(review: Review, { allowPartial }: Gate): Evidence {
  const listed: unknown[] = Array.isArray(review.findings) ? review.findings : [];
  const rows = listed.filter(isRecord).map((one): Finding => ({ ...one, id: textOf(one.id) }));
  const unseen = unseenIn(review, rows);
  const waivedBy = allowPartial && Array.isArray(review.findings) ? "--allow-partial" : undefined;
  const gaps: Gap[] = unseen ? [{ kind: "unread", problem: `the review ${unseen}`, waivedBy }] : [];
  return { rows, assets: [], isJudged: () => true, gaps };
}

/** Completes "the review…" if it tells of findings that it does not list. */
function unseenIn(
  { findings, findings_count, open_findings_count, verdict }: Review,
  read: Finding[],
): string | undefined {
  if (!Array.isArray(findings) || findings.length > read.length) return "does not list its findings";
  const open = read.filter(({ status }) => !isClosedStatus(status));
  const missing = Math.max(countOf(findings_count) - read.length, countOf(open_findings_count) - open.length);
  if (missing > 0) return `counts ${plural(missing, "finding")} that it does not list`;
  return verdict === "request_changes" && read.length === 0
    ? "asks for changes, but lists no finding"
    : undefined;
}
