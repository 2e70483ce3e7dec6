import type { Finding } from "../../../api/findings.ts";
import { type Column, type Detail, otherFields, textOf } from "../../../terminal/view.ts";

/** The id comes first, so that piped rows can be read back as a list of ids. */
export const findingColumns: Column<Finding>[] = [
  { header: "ID", value: (finding) => finding.id, kind: "id", standIn: "#" },
  { header: "#", value: (finding) => finding.display_number, kind: "id", optional: "last" },
  { header: "Severity", value: (finding) => finding.severity, kind: "state" },
  { header: "Status", value: (finding) => finding.status, kind: "state", optional: "last" },
  { header: "Title", value: (finding) => finding.title },
  { header: "Target", value: (finding) => finding.target, optional: "last" },
  { header: "Found", value: (finding) => finding.created_at, kind: "time", optional: true },
];

const SECTIONS = {
  description: "Description",
  impact: "Impact",
  technical_analysis: "Technical analysis",
  evidence: "Evidence",
  poc_description: "Proof of concept",
  poc_script_code: "Proof of concept: script",
  remediation_steps: "Remediation",
};

export function findingDetail(finding: Finding): Detail {
  const known =
    "id display_number title severity status target method endpoint cvss cve cwe finding_type scan_id created_at fix_pr_url snoozed_until original_severity status_note";
  return {
    title: textOf(finding.title) || finding.id,
    titleFields: [["Title", finding.title]],
    fields: [
      ["ID", finding.id, "id"],
      ["Number", finding.display_number],
      ["Severity", finding.severity, "state"],
      ["Status", finding.status, "state"],
      ["Target", finding.target],
      ["Request", [finding.method, finding.endpoint].map(textOf).join(" ").trim()],
      ["CVSS", finding.cvss],
      ["CVE", finding.cve],
      ["CWE", finding.cwe],
      ["Type", finding.finding_type],
      ["Pentest", finding.scan_id, "id"],
      ["Found", finding.created_at, "time"],
      ["Fix PR", finding.fix_pr_url, "url"],
      ...otherFields(finding, `${known} ${Object.keys(SECTIONS).join(" ")}`),
    ],
    sections: Object.entries(SECTIONS).map(([key, heading]) => [heading, finding[key]]),
    lateFields: [
      ["Snoozed until", finding.snoozed_until, "time"],
      ["Original severity", finding.original_severity, "state"],
      ["Status note", finding.status_note === finding.note ? undefined : finding.status_note],
    ],
  };
}
