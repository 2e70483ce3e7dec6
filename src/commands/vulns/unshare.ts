import { writing } from "../../cli/resource/writes.ts";
import { findingArgument } from "./parts/catalog.ts";

export default writing({
  summary: "End every link to a finding that was shared",
  effect: "destroy",
  operation: "DELETE /vulnerabilities/{vulnerabilityId}/share",
  scopes: ["vulnerabilities:write"],
  path: { id: findingArgument },
  question: ({ subject }) => `End every shared link to ${subject}?`,
  checkWith: ({ ids }) => ["vulns", "shares", ...ids],
  done: ({ subject }) => `Ended every shared link to ${subject}`,
  examples: ["pentestctl vulns unshare 1 --yes"],
});
