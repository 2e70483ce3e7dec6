import { SEVERITIES } from "../../api/findings.ts";
import * as flag from "../../cli/flags.ts";
import { onOrOff } from "../../cli/resource/fields.ts";

export const REVIEW_SETTINGS = {
  onPush: onOrOff("review_on_push", "Whether each push is reviewed again"),
  block: onOrOff("block_on_findings", "Whether findings block the merge"),
  blockingSeverities: flag.choices("severity", "The severities that block the merge", SEVERITIES),
  approveClean: onOrOff("approve_clean_prs", "Whether a clean pull request is approved"),
  targetBranches: flag.list("branch", "Review only pull requests into these branches, separated by commas"),
};
