import { showing } from "../../cli/resource/reads.ts";
import { scanOrLatest } from "../../domain/scans/flags/catalog.ts";

export default showing({
  summary: "Show the targets and options that a scan was started with",
  about:
    "Its logins come without their secrets, so it cannot be sent again as it is. `scans rerun` repeats a scan.",
  operation: "scans.template",
  path: { id: scanOrLatest },
  title: ({ subject }) => `Template of ${subject}`,
  examples: ["pentestctl scans template scan_c104e751"],
});
