import { showing } from "../../cli/resource/reads.ts";
import { scanOrLatest } from "../../domain/scans/flags/catalog.ts";

export default showing({
  summary: "Show what a scan has spent on the language model",
  operation: "scanBudget.get",
  requires: ["self-hosted"],
  path: { id: scanOrLatest },
  title: ({ subject }) => `Budget of ${subject}`,
  examples: ["pentestctl scans budget scan_c104e751"],
});
