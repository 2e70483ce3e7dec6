import { holds, seesFinding } from "./access.ts";
import { outward } from "./http.ts";
import type { Finding, Scan, Token } from "./model.ts";
import type { Platform } from "./platform.ts";

// Findings and scans as the API shows them. TSV columns follow the order of fields, so new ones go last.

export function displayNumber(platform: Platform, { display_number }: Finding): number | string {
  return platform.has("prefixed-numbers") ? `VULN-${display_number}` : display_number;
}

export function findingRow(platform: Platform, finding: Finding) {
  const isDynamic = platform.has("loose-fields") && finding.finding_type === "live_pentest";
  return {
    ...outward(finding),
    display_number: displayNumber(platform, finding),
    finding_type: isDynamic ? "dynamic" : finding.finding_type,
  };
}

export function findingDetail(platform: Platform, finding: Finding): object {
  const { snoozed_until, original_severity, ...row } = findingRow(platform, finding);
  const { code_file, dependency_metadata, severity_override_reason, ...detail } = finding.meta.detail;
  return {
    ...row,
    ...detail,
    cwe: platform.has("loose-fields") ? [detail.cwe] : detail.cwe,
    fix_pr_url: null,
    snoozed_until,
    original_severity,
    status_note: detail.note ?? null,
    severity_override_reason: severity_override_reason ?? null,
    code_file: code_file ?? null,
    dependency_metadata: dependency_metadata ?? null,
  };
}

const isDependency = ({ finding_type }: Finding): boolean => finding_type === "dependency";

const allFindingsOf = (token: Token, scan: Scan): Finding[] =>
  [...token.meta.workspace.findings.values()].filter(({ scan_id }) => scan_id === scan.id);

export function visibleFindings(token: Token, scan: Scan): Finding[] {
  return allFindingsOf(token, scan).filter((finding) => seesFinding(token, finding));
}

/** What a scan's detail and its SARIF hold for this token. */
export function reportedFindings(token: Token, scan: Scan): Finding[] {
  return visibleFindings(token, scan).filter((finding) => !isDependency(finding));
}

function countsOf(platform: Platform, token: Token, scan: Scan): object {
  const withDependencies = scan.meta.kind === "supply chain" && holds(token, "dependencies:read");
  const counts = { total: 0, critical: 0, high: 0, medium: 0, low: 0 };
  for (const finding of allFindingsOf(token, scan)) {
    if (isDependency(finding) && !withDependencies) continue;
    if (!seesFinding(token, finding) && !platform.has("whole-counts")) continue;
    const original = platform.has("original-counts") ? finding.original_severity : null;
    counts.total++;
    counts[original ?? finding.severity]++;
  }
  return counts;
}

export function scanRow(platform: Platform, token: Token, scan: Scan): object {
  const { engagement_type, ...fields } = outward(scan);
  return { ...fields, findings: countsOf(platform, token, scan), engagement_type };
}

export function scanDetail(platform: Platform, token: Token, scan: Scan): object {
  const { loginFailed } = scan.meta;
  return {
    ...scanRow(platform, token, scan),
    auth_status: loginFailed ? "failed" : null,
    auth_failure_code: loginFailed ? "invalid_credentials" : null,
    vulnerabilities: reportedFindings(token, scan).map((finding) => findingRow(platform, finding)),
  };
}
