import * as flag from "../cli/flags.ts";
import { sentAs } from "../cli/resource/fields.ts";
import { showing } from "../cli/resource/reads.ts";

export default showing({
  summary: "Search findings, scans, assets and more",
  about:
    "Findings are found by number, title, CVE, CWE and host. Types of record that you may not read are left out.",
  operation: "search.get",
  fields: {
    text: sentAs(
      "q",
      flag.argument(flag.text("text", "What to look for; without it, recent records are shown")),
    ),
    kinds: flag.list("kind", "Only these types of record, as the output names them, separated by commas", {
      alias: "type",
    }),
    limit: flag.integer("Show at most this many records of each type", 1, 1000, { short: "-L" }),
  },
  title: "Search",
  examples: ["pentestctl search shop"],
});
