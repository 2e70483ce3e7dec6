import { route } from "../../api/operations.ts";
import { type Review, reviewsOf } from "../../api/reviews.ts";
import type { Api } from "../../http/client.ts";
import { proven } from "../../http/proven.ts";
import { watchForNew } from "../../http/read-back.ts";
import { unwrap } from "../../http/response.ts";
import { textOf } from "../../terminal/view.ts";

type Started = Record<string, unknown> & { review_id: string };

/** Asks for a review once. Without an answer that names it, the one review that is not among those from `before` is the proof. */
export async function startReview(
  api: Api,
  body: { repository_full_name: string; pr_number: number; provider: unknown; installation_id: unknown },
  before: Review[],
): Promise<Started> {
  const read = (reader: Api): Promise<Review[]> =>
    reviewsOf(reader, body.repository_full_name, body.pr_number);
  const findNew = watchForNew(api, read, () => true, before);

  return proven<Started>({
    async write() {
      const answer = unwrap(await api.write({ ...route("reviews.start"), body }), "review");
      const id = textOf(answer.review_id ?? answer.id);
      return id ? { ...answer, review_id: id } : undefined;
    },
    ifSilent: "the platform took the request, but names no review",
    prove: () => findNew().then((made) => made && { review_id: made.id, status: made.status }),
  });
}
