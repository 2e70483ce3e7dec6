import { SEVERITIES } from "../../api/findings.ts";
import * as flag from "../../cli/flags.ts";
import type { Members } from "../../cli/group.ts";
import { ID_COLUMN } from "../../cli/resource/columns.ts";
import { timeFields } from "../../cli/resource/periods.ts";
import { listing } from "../../cli/resource/reads.ts";
import { settings } from "../../cli/resource/settings.ts";
import { REVIEW_SETTINGS } from "../../domain/reviews/flags.ts";
import { pullRequestOf, REVIEW_FILTERS, reviews } from "./resource.ts";

export default {
  list: reviews.list({
    summary: "List the reviews of pull requests",
    fields: {
      ...REVIEW_FILTERS,
      status: flag.choices("status", "Only reviews with one of these statuses", [
        "pending",
        "running",
        "completed",
        "posting",
        "posted",
        "failed",
      ]),
      group: flag.choice(
        "group",
        "Only reviews in this group, where attention means failed reviews and open pull requests with open findings",
        ["open", "attention", "merged_open", "passed", "active", "running", "completed"],
      ),
      ...timeFields("reviews"),
    },
    examples: ["pentestctl reviews list --repo acme/storefront"],
  }),

  get: reviews.get({
    summary: "Show one review, with its findings",
    examples: ["pentestctl reviews get review_1", "pentestctl reviews get acme/storefront#41"],
  }),
  start: () => import("./start.ts"),
  wait: () => import("./wait.ts"),

  findings: listing({
    summary: "List what reviews have found",
    about:
      "A finding that several reviews of one pull request repeat is listed once. Dependency findings are not listed.",
    operation: "reviews.findings",
    fields: {
      ...REVIEW_FILTERS,
      severity: flag.choice("severity", "Only findings of this severity", SEVERITIES),
    },
    empty: "No findings match.",
    columns: [
      ID_COLUMN,
      ["Severity", "severity", "state"],
      ["Title", "title"],
      ["Pull request", pullRequestOf, "id"],
      ["Status", "status", "state"],
      ["Review", "pr_review_id", "id"],
      ["Found", "created_at", "time"],
    ],
    examples: ["pentestctl reviews findings --severity high --pr-state open"],
  }),

  settings: settings({
    summary: "Show or change when reviews run, and when they block a merge",
    about: "These settings apply to the whole workspace. For one repository, use `repos update`.",
    noun: "settings of reviews",
    routes: "reviewSettings",
    requires: ["admin to change"],
    fields: REVIEW_SETTINGS,
    examples: [
      "pentestctl reviews settings",
      "pentestctl reviews settings --block on --blocking-severities critical,high",
    ],
  }),
} satisfies Members;
