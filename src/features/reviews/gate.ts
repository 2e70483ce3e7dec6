import type { Finding, Severity } from "../../api/findings.ts";
import { isResolvedStatus } from "../../api/findings.ts";
import type { Review } from "../../api/reviews.ts";
import { reviewsOf } from "../../api/reviews.ts";
import { CliError, Exit, failedWith } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { readBefore, watch } from "../../http/read-back.ts";
import { unwrap } from "../../http/response.ts";
import { isRecord } from "../../input/json.ts";
import { textOf } from "../../terminal/view.ts";
import { plural } from "../../terminal/words.ts";
import { isResolved, rankOf, worstFirst } from "../findings/standing.ts";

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
  const blocking = read.filter((one) => rankOf(one.severity) <= rankOf(failOn) && !isResolved(one, now));
  return { blocking: worstFirst(blocking), read, unseen: unseenIn(review, read) };
}

function unseenIn(
  { findings, findings_count, open_findings_count, verdict }: Review,
  read: Finding[],
): string | undefined {
  if (!Array.isArray(findings) || findings.length > read.length) return "does not list its findings";
  const open = read.filter(({ status }) => status === "snoozed" || !isResolvedStatus(status));
  const missing = Math.max(
    Number(findings_count ?? 0) - read.length,
    Number(open_findings_count ?? 0) - open.length,
  );
  if (missing > 0) return `counts ${plural(missing, "finding")} that it does not list`;
  return verdict === "request_changes" && read.length === 0
    ? "asks for changes, but lists no finding"
    : undefined;
}

/** Asks for a review once. Without an answer that names it, the one new review of that pull request is the proof. */
export async function startReview(
  api: Api,
  body: { repository_full_name: string; pr_number: number; provider: unknown; installation_id: unknown },
): Promise<Record<string, unknown> & { review_id: string }> {
  const read = (reader: Api): Promise<Review[]> =>
    reviewsOf(reader, body.repository_full_name, body.pr_number);
  const before = await readBefore(api, read);
  const madeIn = (reviews: Review[] = []): Review[] =>
    reviews.filter(({ id }) => !before?.some((one) => one.id === id));

  let doubt = new CliError(
    Exit.unknownOutcome,
    "outcome_unknown",
    "the platform took the request, but names no review",
  );
  try {
    const answer = unwrap(await api.write({ method: "POST", path: "/pr-reviews/start", body }), "review");
    const id = textOf(answer.review_id ?? answer.id);
    if (id) return { ...answer, review_id: id };
  } catch (error) {
    if (!failedWith(error, Exit.unknownOutcome)) throw error;
    doubt = error;
  }
  const confirm =
    before && (await watch(api, { before, read, shows: (reviews) => madeIn(reviews).length === 1 }));
  const [made] = madeIn(await confirm?.());
  if (!made) throw doubt;
  return { review_id: made.id, status: made.status };
}
