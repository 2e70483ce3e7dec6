import { sees } from "../access/access.ts";
import { type Call, withoutMeta } from "../http/call.ts";
import type { Flaw, Repository, Severity, Workspace } from "../model.ts";
import type { Platform } from "../platform.ts";
import { SAMPLES } from "../samples/findings.ts";
import { pullRequest } from "../samples/pull-requests.ts";
import { perWorkspace, records } from "../store.ts";

const STEP_MS = 600;
const [CLEAN_PR, FAILING_PR] = [7, 13];

export const REVIEW_STATUSES = ["pending", "running", "completed", "posting", "posted", "failed"] as const;

const FLAWS: [flaw: Flaw, file: string, line: number][] = [
  [SAMPLES.ssrf, "src/avatar/import.ts", 27],
  [SAMPLES.hsts, "src/server/headers.ts", 9],
];

type ReviewStatus = (typeof REVIEW_STATUSES)[number];
type Verdict = "pass" | "request_changes" | null;

export type Review = ReturnType<typeof newReview>;

export const reviewSettingsOf = perWorkspace(() => ({
  review_on_push: true,
  block_on_findings: true,
  blocking_severities: ["critical", "high"],
  approve_clean_prs: false,
  target_branches: ["main"],
}));

export const reviewsOf = records<Review>((acme) => {
  const { platform } = acme;
  const [payments, storefront] = acme.repositories as [Repository, Repository];
  const posted = (repository: Repository, number: number, daysAgo: number): Review => {
    const review = newReview(platform, repository, number, platform.daysAgo(daysAgo));
    conclude(acme, review);
    return { ...review, status: "posted" };
  };
  return [posted(storefront, 41, 3), posted(payments, CLEAN_PR, 1)];
});

export function visibleReviews({ var: { token, workspace } }: Call): Review[] {
  return reviewsOf(workspace).filter(({ meta }) => sees(token, meta.repository.business_unit));
}

function newReview(platform: Platform, repository: Repository, number: number, at: string) {
  const { title, state, head_branch, base_branch } = pullRequest(number);
  return {
    id: `review_${platform.count("review")}`,
    provider: repository.provider,
    repository_full_name: repository.full_name,
    pr_number: number,
    pr_title: title,
    pr_state: state,
    head_branch,
    base_branch,
    installation_id: repository.installation_id,
    status: "pending" as ReviewStatus,
    verdict: null as Verdict,
    created_at: at,
    updated_at: at,
    meta: { repository, findings: [] as { title: string; severity: Severity }[] },
  };
}

function conclude(workspace: Workspace, review: Review): void {
  const { meta } = review;
  meta.findings = (review.pr_number === CLEAN_PR ? [] : FLAWS).map(([flaw, file, line]) => ({
    id: workspace.platform.id("prvuln"),
    pr_review_id: review.id,
    title: flaw.title,
    severity: flaw.severity,
    status: "open",
    created_at: review.updated_at,
    description: flaw.description,
    remediation_steps: flaw.remediation_steps,
    code_file: file,
    code_locations: [{ file, start_line: line, end_line: line + 2 }],
  }));
  const { block_on_findings, blocking_severities } = reviewSettingsOf(workspace);
  const mayBlock = block_on_findings && !meta.repository.pr_review_non_blocking;
  const blocks = mayBlock && meta.findings.some(({ severity }) => blocking_severities.includes(severity));
  review.verdict = blocks ? "request_changes" : "pass";
}

export function startReview(workspace: Workspace, repository: Repository, number: number): Review {
  const { platform } = workspace;
  const review = newReview(platform, repository, number, platform.iso());
  reviewsOf(workspace).push(review);
  const course: ReviewStatus[] =
    number === FAILING_PR ? ["running", "failed"] : ["running", "completed", "posting", "posted"];
  const advance = (): void => {
    review.status = course.shift() ?? review.status;
    review.updated_at = platform.iso();
    if (review.status === "completed") conclude(workspace, review);
    if (course.length > 0) platform.later(STEP_MS, advance);
  };
  platform.later(STEP_MS, advance);
  return review;
}

/** `findings` is left to the caller, as a list counts them and a detail holds them. */
export function reviewFields(review: Review): object {
  const { length } = review.meta.findings;
  return { ...withoutMeta(review), findings_count: length, open_findings_count: length };
}
