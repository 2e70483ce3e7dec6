import * as v from "valibot";
import { needs } from "../../access/guards.ts";
import { type Routes, withoutMeta } from "../../http/call.ts";
import { contains, isWithin } from "../../http/filters.ts";
import { pageOf } from "../../http/paging.ts";
import { oneOf, optionalText, queryOf, someOf } from "../../http/requests.ts";
import { SEVERITIES } from "../../model.ts";
import { REVIEW_STATUSES, type Review, reviewFields, visibleReviews } from "../../simulation/reviews.ts";
import { countBySeverity } from "../../views/tally.ts";

const FINDINGS_PAGE_SIZE = 25;

const hasFindings = ({ meta }: Review): boolean => meta.findings.length > 0;
const isUnderWay = ({ status }: Review): boolean => status === "pending" || status === "running";

const GROUPS = {
  open: (review) => review.pr_state === "open",
  attention: (review) => review.status === "failed" || (review.pr_state === "open" && hasFindings(review)),
  merged_open: (review) => review.pr_state === "merged" && hasFindings(review),
  passed: (review) => review.verdict === "pass",
  active: isUnderWay,
  running: isUnderWay,
  completed: (review) => review.verdict !== null,
} satisfies Record<string, (review: Review) => boolean>;

const Filters = v.object({
  search: optionalText,
  pr_state: oneOf("open", "merged", "closed"),
  repository_full_name: optionalText,
});

const REVIEW_QUERY = {
  ...Filters.entries,
  status: someOf(...REVIEW_STATUSES),
  group: v.optional(v.picklist(Object.keys(GROUPS) as (keyof typeof GROUPS)[])),
  date_from: optionalText,
  date_to: optionalText,
  sort_by: v.optional(v.picklist(["created_at", "updated_at"]), "created_at"),
  sort_order: v.optional(v.picklist(["asc", "desc"]), "desc"),
  include_counts: optionalText,
};

const FINDING_QUERY = {
  ...Filters.entries,
  severity: v.optional(v.picklist(SEVERITIES)),
  include_stats: optionalText,
};

function passes(review: Review, filters: v.InferOutput<typeof Filters>, moreText = ""): boolean {
  const { repository_full_name, pr_state, pr_title, pr_number } = review;
  return (
    (!filters.pr_state || pr_state === filters.pr_state) &&
    (!filters.repository_full_name || repository_full_name === filters.repository_full_name) &&
    contains([repository_full_name, pr_title, pr_number, moreText].join("\n"), filters.search)
  );
}

function reviewRow(review: Review): object {
  const counts = countBySeverity(review.meta.findings);
  return {
    ...reviewFields(review),
    findings: { ...counts, snoozed: 0, fixed: 0, unresolved: { total: counts.total } },
  };
}

function countsOf(reviews: Review[]): object {
  const groups = ["open", "attention", "merged_open", "passed", "running"] as const;
  const counts = groups.map((group) => [group, reviews.filter(GROUPS[group]).length]);
  return { all: reviews.length, ...Object.fromEntries(counts) };
}

/** Each pull request's latest review with results, so that a finding that repeats shows once. */
function latestOfEach(reviews: Review[]): Review[] {
  const keyed = reviews
    .filter(GROUPS.completed)
    .map((review): [string, Review] => [`${review.repository_full_name}#${review.pr_number}`, review]);
  const latest = new Set(new Map(keyed).values());
  return reviews.filter((review) => latest.has(review));
}

function statsOf(reviews: Review[]): object {
  const counts = countBySeverity(reviews.flatMap(({ meta }) => meta.findings));
  return {
    prs_reviewed: reviews.length,
    issues_found: counts.total,
    critical_high_found: counts.critical + counts.high,
    merges_blocked: reviews.filter(({ verdict }) => verdict === "request_changes").length,
  };
}

export const reviewListRoutes: Routes = (api) => {
  api.get("/pr-reviews", needs("pr_reviews:read"), (call) => {
    const query = queryOf(call, REVIEW_QUERY);
    const { status, group, sort_by } = query;
    const all = visibleReviews(call).filter(
      (review) => passes(review, query) && isWithin(review.created_at, query.date_from, query.date_to),
    );
    const matches = all
      .filter((review) => (!status || status.includes(review.status)) && (!group || GROUPS[group](review)))
      .sort((a, b) => a[sort_by].localeCompare(b[sort_by]));
    return call.json({
      ...pageOf(call, query.sort_order === "asc" ? matches : matches.reverse(), reviewRow),
      ...(query.include_counts === "true" && { counts: countsOf(all) }),
    });
  });

  api.get("/pr-reviews/findings", needs("pr_reviews:read"), (call) => {
    const query = queryOf(call, FINDING_QUERY);
    const reviews = latestOfEach(visibleReviews(call)).reverse();
    const rows = reviews.flatMap((review) => {
      const { provider, repository_full_name, pr_number, pr_title, pr_state, meta } = review;
      return meta.findings
        .filter(
          ({ title, severity }) =>
            passes(review, query, title) && (!query.severity || severity === query.severity),
        )
        .map((finding) => ({ ...finding, provider, repository_full_name, pr_number, pr_title, pr_state }));
    });
    return call.json({
      ...pageOf(call, rows, withoutMeta, FINDINGS_PAGE_SIZE),
      ...(query.include_stats === "true" && { stats: statsOf(reviews) }),
    });
  });
};
