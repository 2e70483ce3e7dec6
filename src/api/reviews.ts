import * as v from "valibot";
import type { Api } from "../http/client.ts";
import { Pages } from "../http/paging.ts";
import { shown } from "../http/response.ts";
import { route } from "./operations.ts";
import { hasEnded } from "./scans.ts";

const Review = v.looseObject({ id: v.string(), status: shown, findings: shown });
export type Review = v.InferInput<typeof Review>;

export function getReview(api: Api, id: string): Promise<Review> {
  return api.get(route("reviews.get", id), Review);
}

/** `search` also matches titles and parts of numbers. */
export function reviewsOf(api: Api, repository_full_name: string, pr: number): Promise<Review[]> {
  const keep = ({ pr_number }: Review): boolean => Number(pr_number) === pr;
  return new Pages(api, route("reviews.list"), Review, {
    query: { repository_full_name, search: pr },
    keep,
  }).all();
}

/** `posted` is the normal end, and a poll can miss the `completed` before it. */
export const hasResults = ({ status }: Review): boolean =>
  status === "completed" || status === "posting" || status === "posted";

/** Only `failed` is published. The other bad endings are assumed to be those of a scan. */
export const reviewHasEnded = (review: Review): boolean => hasResults(review) || hasEnded(review);
