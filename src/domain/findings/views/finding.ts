import type { Finding } from "../../../api/findings.ts";
import { asRecord, isRecord } from "../../../input/json.ts";
import { type Column, type Detail, type ListView, otherFields, textOf } from "../../../terminal/view.ts";
import { tally } from "../../../terminal/words.ts";
import { labelOf, originIn } from "../../source/origin.ts";
import { mainFileOf } from "../location.ts";
import { bySeverity } from "../severity.ts";

/** A record that stands for a vulnerability is as old as that. */
export const foundAt = ({ vulnerability, created_at }: Finding): unknown =>
  asRecord(vulnerability).open_since ?? created_at;

/** The id comes first, so that piped rows can be read back as a list of ids. */
const findingColumns: Column<Finding>[] = [
  { header: "ID", value: (finding) => finding.id, kind: "id", standIn: "#" },
  { header: "#", value: (finding) => finding.display_number, kind: "id", optional: "last" },
  { header: "Severity", value: (finding) => finding.severity, kind: "state" },
  { header: "Status", value: (finding) => finding.status, kind: "state", optional: "last" },
  { header: "Title", value: (finding) => finding.title },
  { header: "Target", value: (finding) => finding.target, optional: "last" },
  { header: "Found", value: foundAt, kind: "time", optional: true },
];

const requestOf = ({ method, endpoint }: Finding): string => [method, endpoint].map(textOf).join(" ").trim();

/** What tells two findings of one title apart: the request, the file or the CVE. */
export const whereOf = (finding: Finding): string =>
  requestOf(finding) || mainFileOf(finding) || textOf(finding.cve);

/** For people. An upload's name is told as its repository and folder. */
export function targetOf({ target }: Finding): string {
  const origin = originIn(target);
  return origin ? labelOf(origin) : textOf(target);
}

/** "2 critical, 1 low" */
export function severityCounts(findings: Finding[]): string {
  return tally(findings.toSorted(bySeverity).map(({ severity }) => textOf(severity) || "unrated")).join(", ");
}

/**
 * A narrow terminal gives up the ids that the numbers stand for, and what every row has in common, so that the
 * title has room. Of the target and the request it keeps the one that tells the rows apart.
 */
export function findingView(
  findings: readonly Finding[],
): Required<Pick<ListView<Finding>, "columns" | "forPeople">> {
  const varies = (field: string): boolean => findings.some((one) => one[field] !== findings[0]?.[field]);
  const areNumbered = findings.every(({ display_number }) => textOf(display_number));
  const optional: Record<string, Column<Finding>["optional"]> = {
    ID: areNumbered,
    "#": !areNumbered,
    Status: varies("status") ? "last" : true,
    Target: varies("target") ? "last" : true,
    Found: true,
  };
  const where: Column<Finding> = { header: "Where", value: whereOf, optional: varies("target") || "last" };
  const forPeople = findingColumns.flatMap((column) => [
    { ...column, optional: optional[column.header], ...(column.header === "Target" && { value: targetOf }) },
    ...(column.header === "Title" ? [where] : []),
  ]);
  if (findings.length > 0 && findings.every(({ status }) => status === "snoozed")) {
    forPeople.push({ header: "Ends", value: (finding) => finding.snoozed_until, kind: "time" });
  }
  return { columns: findingColumns, forPeople };
}

/** For rows that each hold a finding: its columns, and after them `more`. With `keepsAge`, a narrow table still has the date. */
export function findingRowsView<T extends { finding: Finding }>(
  rows: readonly T[],
  more: Column<T>[],
  keepsAge = false,
): Required<Pick<ListView<T>, "columns" | "forPeople">> {
  const { columns, forPeople } = findingView(rows.map(({ finding }) => finding));
  const withMore = (some: Column<Finding>[]): Column<T>[] => [
    ...some.map((column) => ({ ...column, value: ({ finding }: T) => column.value(finding) })),
    ...more,
  ];
  const shown = forPeople.map((column) =>
    keepsAge && column.header === "Found" ? { ...column, optional: false } : column,
  );
  return { columns: withMore(columns), forPeople: withMore(shown) };
}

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
    "id display_number title severity status target method endpoint cvss cve cwe finding_type scan_id created_at fix_pr_url snoozed_until original_severity status_note severity_override_reason code_file dependency_metadata fix_pr_eligible fix_pr_reason vulnerability";
  return {
    title: textOf(finding.title) || finding.id,
    titleFields: [["Title", finding.title]],
    fields: [
      ["ID", finding.id, "id"],
      ["Number", finding.display_number],
      ["Severity", finding.severity, "state"],
      ["Status", finding.status, "state"],
      ["Target", finding.target],
      ["Request", requestOf(finding)],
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
      ["Snoozed until", finding.snoozed_until, "deadline"],
      ["Original severity", finding.original_severity, "state"],
      ["Status note", finding.status_note === finding.note ? undefined : finding.status_note],
      ["Override reason", finding.severity_override_reason],
      ["File", finding.code_file],
      ["Dependency", dependencyOf(finding)],
      ["Fix PR possible", finding.fix_pr_eligible],
      ["Fix PR note", finding.fix_pr_reason],
    ],
  };
}

function dependencyOf({ dependency_metadata: metadata }: Finding): unknown {
  return isRecord(metadata)
    ? otherFields(metadata, "").flatMap(([label, value]) =>
        textOf(value) ? `${label}: ${textOf(value)}` : [],
      )
    : metadata;
}
