import { getReview, hasResults, reviewHasEnded } from "../../../api/reviews.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import type { Parsed } from "../../../cli/input.ts";
import { retyped } from "../../../cli/input.ts";
import type { Session } from "../../../cli/session.ts";
import { waitFor } from "../../../cli/steps/waiting.ts";
import { Details } from "../../../domain/findings/details.ts";
import { FAIL_ON } from "../../../domain/gate/flags/gate.ts";
import { reportFlag } from "../../../domain/gate/flags/reports.ts";
import { conclude } from "../../../domain/gate/run.ts";
import { CliError, Exit } from "../../../errors.ts";
import { nameAndId, textOf } from "../../../terminal/view.ts";
import { plural, present } from "../../../terminal/words.ts";
import { pullRequestOf, reviews } from "../parts/resource.ts";
import { judgeReview } from "./evidence.ts";

const GATE = {
  failOn: FAIL_ON,
  allowPartial: flag.toggle("Judge only the findings that the review lists, even if it counts more", {
    needs: ["failOn"],
  }),
  report: {
    ...reportFlag,
    needs: ["failOn"],
    operations: ["GET /vulnerabilities/{vulnerabilityId}" as const],
  },
};

export const REVIEW_GATE_FLAGS = flag.section("Failing on findings (the gate)", {
  ...GATE,
  maxWait: flag.duration(
    "Stop waiting after this long, such as 20m, and leave the review running; 12h if left out",
  ),
});

export const resumeReview = ({ invocation }: Context, { command }: Session, id: string): string =>
  command("reviews", "wait", id, ...retyped(GATE, invocation.typed));

/** Waits for a review's results, prints it or the gate's verdict, and throws unless all is well. */
export async function waitForReview(
  context: Context,
  session: Session,
  id: string,
  { failOn, allowPartial, report: reports, maxWait }: Parsed<typeof REVIEW_GATE_FLAGS>,
): Promise<void> {
  const { api } = session;
  const resume = resumeReview(context, session, id);
  const review = await waitFor(context, api, {
    subject: `the review ${id}`,
    read: (reader) => getReview(reader, id),
    hasEnded: reviewHasEnded,
    stateOf: ({ status }) => textOf(status),
    maxWait,
    resume,
  });
  if (!failOn || !hasResults(review)) {
    await reviews.show(context, api, review);
    if (hasResults(review)) return;
    throw new CliError(Exit.failure, `review_${review.status}`, `the review ${id} ended as ${review.status}`);
  }

  const { blocking, read, unseen } = judgeReview(review, failOn, context.clock.now());
  if (unseen && blocking.length === 0 && !(allowPartial && Array.isArray(review.findings))) {
    throw new CliError(Exit.temporary, "list_incomplete", `the review ${unseen}, so the gate cannot pass`, {
      fix: resume,
    });
  }
  const passed = blocking.length === 0;
  const cause = `${plural(blocking.length, "unresolved finding")} at or above ${failOn}`;
  await conclude(
    context,
    new Details(api),
    { reports },
    {
      review,
      passed,
      blocking: blocking.map((finding) => ({ finding })),
      excused: [],
      title: `Gate ${passed ? "passed" : "failed"}`,
      cause,
      reason: `${cause}, of the ${read.length} in the review`,
      facts: [`Review: ${nameAndId(pullRequestOf(review), id)}`],
      caveats: present([
        unseen && `The review ${unseen}.`,
        passed && review.verdict === "request_changes" && "By its own rules, the platform asks for changes.",
      ]),
      hasNotes: false,
      hasLimits: false,
    },
  );
}
