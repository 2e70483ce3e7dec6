import { FINDING_STATUSES, type Finding, SEVERITIES, type Severity } from "../../api/findings.ts";
import type { Scan } from "../../api/scans.ts";
import { isRecord } from "../../input/json.ts";
import { reaches } from "../findings/severity.ts";

// A scan says how many findings it has. That is the only sign of findings that a list has left out.

interface Counts {
  bySeverity: Record<Severity, number>;
  /** Includes severities that we have never seen. */
  total: number;
}

/** A count that is not a number may hide findings, so it counts as one. */
export function countOf(value: unknown): number {
  const count = Number(value ?? 0);
  return count >= 0 ? Math.ceil(count) : 1;
}

export function countsOf({ findings }: Scan): Counts {
  const fields = isRecord(findings) ? findings : { total: Array.isArray(findings) ? 0 : findings };
  const named = (name: string): number =>
    sum(Object.entries(fields).map(([key, value]) => (key.toLowerCase() === name ? countOf(value) : 0)));
  // Without a total, any other number may be the count of a new severity. With one, it adds nothing.
  const others = Object.entries(named("total") > 0 ? {} : fields).filter(
    ([key, value]) => typeof value === "number" && !NOT_OTHER_SEVERITIES.includes(key.toLowerCase()),
  );
  const bySeverity = Object.fromEntries(SEVERITIES.map((severity) => [severity, named(severity)]));
  const parts = [...Object.values(bySeverity), ...others.map(([, value]) => countOf(value))];
  return { bySeverity: bySeverity as Counts["bySeverity"], total: Math.max(named("total"), sum(parts)) };
}

const NOT_OTHER_SEVERITIES: string[] = ["total", "unresolved", ...SEVERITIES, ...FINDING_STATUSES];

const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

/** The platform may count a finding under its severity now, or under the one before an override. */
const WAYS_TO_COUNT = [
  (finding: Finding): unknown => finding.severity,
  (finding: Finding): unknown => finding.original_severity ?? finding.severity,
];

/** How many of the counted findings are not among `findings`, and may be at or above `threshold`. */
export function unaccountedFor(
  { bySeverity, total }: Counts,
  findings: Finding[],
  threshold: Severity,
): number {
  const gaps = WAYS_TO_COUNT.map((severityOf) => {
    const lacking = (severity: Severity): number =>
      Math.max(
        0,
        bySeverity[severity] - findings.filter((finding) => severityOf(finding) === severity).length,
      );
    const all = Math.max(sum(SEVERITIES.map(lacking)), total - findings.length);
    const harmless = sum(SEVERITIES.filter((severity) => !reaches(severity, threshold)).map(lacking));
    return { all, serious: all - harmless };
  });
  // If one way of counting explains every finding, that is the platform's. Otherwise the worse result counts.
  return gaps.some(({ all }) => all === 0) ? 0 : Math.max(...gaps.map(({ serious }) => serious));
}
