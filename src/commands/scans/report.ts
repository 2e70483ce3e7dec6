import * as flag from "../../cli/flags.ts";
import { downloading } from "../../cli/resource/downloads.ts";
import { sentAs, unsent } from "../../cli/resource/fields.ts";
import { scanOrLatest } from "../../domain/scans/flags/catalog.ts";
import { noRequireLogin } from "../../domain/scans/flags/whole.ts";
import { usageError } from "../../errors.ts";
import { parseAssignment } from "../../input/values.ts";
import { requireExportable } from "./export/readiness.ts";

/** The cover has room for two people. */
function coverMembers(typed: string[]): object {
  if (typed.length > 2) throw usageError("--member takes at most two people");
  const people = typed.map((one) => parseAssignment(one, "--member"));
  return Object.fromEntries(
    people.flatMap(([name, email], at) => [
      [`memberName${at}`, name],
      [`memberEmail${at}`, email],
    ]),
  );
}

export default downloading({
  summary: "Download a finished scan's report",
  about:
    "The Pro plan has one technical PDF for the whole workspace, which this uses up. Any other report needs the " +
    "Enterprise plan. `vulns report` writes a report in HTML or Markdown on any plan.",
  operation: "scans.report",
  alsoSends: ["scans.get"],
  requires: ["reports"],
  path: { id: scanOrLatest },
  fields: {
    as: sentAs("type", flag.withDefault(flag.choice("format", "The file format", ["pdf", "docx"]), "pdf")),
    kind: sentAs(
      "format",
      flag.withDefault(
        flag.choice(
          "kind",
          "The type of report",
          ["technical", "retest", "attestation", "executive_summary"],
          {
            alias: "type",
          },
        ),
        "technical",
      ),
    ),
    ...flag.section("The cover page", {
      providerName: sentAs("providerName", flag.text("name", "The company that did the test")),
      clientName: sentAs("clientName", flag.text("name", "The company that the test was done for")),
      member: sentAs(
        "",
        flag.repeated("name=email", "A member of the test team; repeat for a second"),
        coverMembers,
      ),
    }),
    noRequireLogin: unsent(noRequireLogin),
  },
  before: requireExportable,
  kind: (as) => (as === "pdf" ? "pdf" : "zip"),
  question: ({ subject }) =>
    `Download the report of ${subject}? On the Pro plan, this uses up the one free report.`,
  examples: ["pentestctl scans report scan_c104e751 --output report.pdf --yes"],
});
