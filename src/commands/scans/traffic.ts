import * as flag from "../../cli/flags.ts";
import { downloading } from "../../cli/resource/downloads.ts";
import { sentAs } from "../../cli/resource/fields.ts";
import { SHOWS_LOGINS } from "../../cli/resource/reads.ts";
import { scanOrLatest } from "../../domain/scans/flags/catalog.ts";

export default downloading({
  summary: "Download the HTTP traffic of a scan",
  about: "It can hold the target's passwords and sessions, so only you can read the file.",
  operation: "scans.traffic",
  ...SHOWS_LOGINS,
  path: { id: scanOrLatest },
  fields: {
    as: sentAs(
      "format",
      flag.withDefault(flag.choice("format", "The tool that reads it", ["burp", "caido", "raw"]), "burp"),
    ),
  },
  kind: "binary",
  examples: ["pentestctl scans traffic scan_c104e751 --output traffic.xml"],
});
