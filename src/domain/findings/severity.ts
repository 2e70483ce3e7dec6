import { SEVERITIES, type Severity } from "../../api/findings.ts";

// How severities compare. Each rule fails closed on a value that we have never seen.

interface Rated {
  severity?: unknown;
  cvss?: unknown;
}

/** 0 is critical. An unknown severity is -1, which is worse. */
export const rankOf = (severity: unknown): number => (SEVERITIES as readonly unknown[]).indexOf(severity);

export const reaches = (severity: unknown, threshold: Severity): boolean =>
  rankOf(severity) <= rankOf(threshold);

/** An unknown severity cannot be compared, so the answer is yes if either is unknown. */
export function mayBeWorse(severity: unknown, than: unknown): boolean {
  return severity !== than && (rankOf(than) < 0 || rankOf(severity) < rankOf(than));
}

export const bySeverity = (a: Rated, b: Rated): number => rankOf(a.severity) - rankOf(b.severity);

export const byRisk = (a: Rated, b: Rated): number =>
  bySeverity(a, b) || (Number(b.cvss) || 0) - (Number(a.cvss) || 0);

/** The first of the most severe. There must be one. */
export const worstOf = <T extends Rated>(some: readonly T[]): T =>
  some.reduce((worst, one) => (bySeverity(one, worst) < 0 ? one : worst));
