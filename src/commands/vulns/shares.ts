import { showing } from "../../cli/resource/reads.ts";
import { findingArgument } from "./argument.ts";

export default showing({
  summary: "Show how a finding is shared",
  operation: "shares.get",
  path: { id: findingArgument },
  title: ({ subject }) => `Sharing of ${subject}`,
  examples: ["pentestctl vulns shares 1"],
});
