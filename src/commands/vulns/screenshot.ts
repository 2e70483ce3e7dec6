import * as flag from "../../cli/flags.ts";
import { downloading } from "../../cli/resource/downloads.ts";
import { findingArgument } from "./argument.ts";

export default downloading({
  summary: "Download a screenshot of a finding",
  operation: "screenshots.get",
  path: {
    id: findingArgument,
    ordinal: flag.required(
      flag.argument(flag.integer("The screenshot's number (ordinal), as `vulns evidence` shows it", 0, 1e6)),
    ),
  },
  kind: "binary",
  examples: ["pentestctl vulns screenshot 1 0 --output proof.png"],
});
