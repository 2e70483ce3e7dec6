import { writing } from "../../cli/resource/writes.ts";
import { findingArgument } from "./argument.ts";

export default writing({
  summary: "Unlink the fix pull request from a finding and its tickets",
  about: "The pull request itself stays open.",
  effect: "destroy",
  operation: "fixPr.detach",
  path: { id: findingArgument },
  question: ({ subject }) => `Take the pull request off ${subject}?`,
  checkWith: () => "run it again, which does no harm",
  done: ({ subject }) => `No pull request is on ${subject} now`,
  examples: ["pentestctl vulns detach-pr 1 --yes"],
});
