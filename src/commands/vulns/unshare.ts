import { writing } from "../../cli/resource/writes.ts";
import { findingArgument } from "./argument.ts";

export default writing({
  summary: "Revoke all public links to a finding",
  effect: "destroy",
  operation: "shares.delete",
  path: { id: findingArgument },
  question: ({ subject }) => `End every shared link to ${subject}?`,
  checkWith: ({ ids }) => ["vulns", "shares", ...ids],
  done: ({ subject }) => `Ended every shared link to ${subject}`,
  examples: ["pentestctl vulns unshare 1 --yes"],
});
