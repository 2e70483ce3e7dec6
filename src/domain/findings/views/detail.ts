import type { Finding } from "../../../api/findings.ts";
import { PROVIDER_NAMES } from "../../../api/tickets.ts";
import { isRecord } from "../../../input/json.ts";
import { type Detail, dayOf, type Field, otherFields, textOf } from "../../../terminal/view.ts";
import { dateOf, firstOf, present } from "../../../terminal/words.ts";
import { comparedOf, noteOf } from "../../vulnerabilities/views.ts";
import { summaryOf, type Vulnerability } from "../../vulnerabilities/vulnerability.ts";
import { nameOf } from "../reference.ts";
import { type Ticket, ticketName } from "../tickets.ts";
import { requestOf } from "./finding.ts";

const SECTIONS = {
  description: "Description",
  impact: "Impact",
  technical_analysis: "Technical analysis",
  evidence: "Evidence",
  poc_description: "Proof of concept",
  poc_script_code: "Proof of concept: script",
  remediation_steps: "Remediation",
};

/** A column for each field, in the order that scripts count on. */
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
    sections: Object.entries(SECTIONS).map(([key, heading]) => [
      heading,
      finding[key],
      key === "poc_script_code" ? "code" : undefined,
    ]),
    lateFields: [
      ["Snoozed until", finding.snoozed_until, "deadline"],
      ["Original severity", finding.original_severity, "state"],
      ["Status note", finding.status_note === finding.note ? undefined : finding.status_note],
      ["Override reason", finding.severity_override_reason],
      ["File", finding.code_file],
      ["Dependency", entriesOf(finding.dependency_metadata)],
      ["Fix PR possible", finding.fix_pr_eligible],
      ["Fix PR note", finding.fix_pr_reason],
    ],
  };
}

/** A record as "Label: value" for each field that has one. */
export function entriesOf(record: unknown): string[] {
  if (!isRecord(record)) return present([textOf(record)]);
  return otherFields(record, "").flatMap(([label, value]) =>
    textOf(value) ? `${label}: ${textOf(value)}` : [],
  );
}

/** The state of a finding's vulnerability, and its cause: "dismissed by #1 (not_affected, 2026-03-01)". */
export function describeState(vulnerability: Vulnerability, finding: Finding): string {
  const { state, decision, open, severity } = vulnerability;
  if (decision) {
    const { on, at } = decision;
    const facts = present([
      state === "dismissed" && textOf(on.status),
      at !== undefined && dateOf(at),
      state === "snoozed" && `until ${dayOf(on.finding.snoozed_until)}`,
    ]);
    const by = on.finding.id === finding.id ? "" : ` by ${nameOf(on.finding)}`;
    return `${state}${by}${facts.length > 0 ? ` (${facts.join(", ")})` : ""}`;
  }
  const own = vulnerability.occurrences.find((one) => one.finding.id === finding.id);
  const cover = own?.decision?.on.finding;
  const names = firstOf(open.map((one) => nameOf(one.finding)).reverse(), 5);
  return present([
    cover ? `open in ${names}` : "open",
    cover && cover.id !== finding.id && `${nameOf(cover)} covers only this finding`,
    severity !== finding.severity && `at worst ${textOf(severity)}`,
    noteOf(comparedOf(vulnerability)),
  ]).join("; ");
}

const MAX_NAMED = 12;

function stateFields(vulnerability: Vulnerability, finding: Finding): Field[] {
  const { occurrences, returnedAfter } = vulnerability;
  const others = occurrences.map((one) => one.finding).filter(({ id }) => id !== finding.id);
  return [
    ["State", describeState(vulnerability, finding), "state"],
    ["First seen", others.length > 0 ? occurrences[0]?.finding.created_at : undefined, "deadline"],
    ["Came back", returnedAfter && summaryOf(vulnerability).open_since, "deadline"],
    ["Other findings", firstOf(others.map(nameOf).reverse(), MAX_NAMED)],
  ];
}

/** The fields that a finding's vulnerability and its tickets add to its detail, as far as those are known. */
export function addedFields(
  finding: Finding,
  vulnerability?: Vulnerability,
  tickets: Ticket[] = [],
): Field[] {
  return [
    ...(vulnerability ? stateFields(vulnerability, finding) : []),
    ["Ticket", describeTickets(tickets)],
  ];
}

export const describeTickets = (tickets: Ticket[]): string =>
  tickets
    .map((one) =>
      present([`${ticketName(one)} in ${PROVIDER_NAMES[one.provider]}`, one.ticket_url]).join(", "),
    )
    .join("; ");
