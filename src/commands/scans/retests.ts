import { listing } from "../../cli/resource/reads.ts";
import { scanOrLatest } from "../../domain/scans/flags/catalog.ts";

export default listing({
  summary: "List the latest retest of each of a scan's findings",
  about: "Completed means only that the retest has run. The finding's status says whether it is fixed.",
  operation: "scans.retests",
  path: { id: scanOrLatest },
  empty: "No finding of this scan has been retested.",
  columns: [
    ["Finding", "vulnerability_id", "id"],
    ["Retest", "retest_status", "state"],
    ["Status", "issue_status", "state"],
    ["Title", "title"],
    ["Severity", "severity", "state"],
    ["Retest's scan", "retest_scan_id", "id"],
    ["Started", "created_at", "time"],
  ],
  examples: ["pentestctl scans retests scan_c104e751"],
});
