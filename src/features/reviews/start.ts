import type { Review } from "../../api/reviews.ts";
import { reviewsOf } from "../../api/reviews.ts";
import { Exit, failedWith, unknownOutcome } from "../../errors.ts";
import type { Api } from "../../http/client.ts";
import { watchForNew } from "../../http/read-back.ts";
import { unwrap } from "../../http/response.ts";
import { textOf } from "../../terminal/view.ts";

/** Asks for a review once. Without an answer that names it, the one new review of that pull request is the proof. */
export async function startReview(
  api: Api,
  body: { repository_full_name: string; pr_number: number; provider: unknown; installation_id: unknown },
): Promise<Record<string, unknown> & { review_id: string }> {
  const read = (reader: Api): Promise<Review[]> =>
    reviewsOf(reader, body.repository_full_name, body.pr_number);
  const { findNew } = await watchForNew(api, read, () => true);

  let doubt = unknownOutcome("the platform took the request, but names no review");
  try {
    const answer = unwrap(await api.write({ method: "POST", path: "/pr-reviews/start", body }), "review");
    const id = textOf(answer.review_id ?? answer.id);
    if (id) return { ...answer, review_id: id };
  } catch (error) {
    if (!failedWith(error, Exit.unknownOutcome)) throw error;
    doubt = error;
  }
  const made = await findNew();
  if (!made) throw doubt;
  return { review_id: made.id, status: made.status };
}
