import { showing } from "../../cli/resource/reads.ts";
import { findingArgument } from "./parts/catalog.ts";

export default showing({
  summary: "Show how a finding is shared",
  operation: "GET /vulnerabilities/{vulnerabilityId}/share",
  scopes: ["vulnerabilities:read"],
  path: { id: findingArgument },
  title: ({ subject }) => `Sharing of ${subject}`,
  examples: ["pentestctl vulns shares 1"],
});
