import { type Finding, isResolvedStatus, SEVERITIES, type Severity } from "../../api/findings.ts";
import { timeOf } from "../../input/time.ts";
import type { Details } from "./details.ts";

// How severe a finding is, and whether it is dealt with. Both fail closed on a value that we have never seen.

/** 0 is critical. A severity that we have never seen is above that. */
export const rankOf = (severity: unknown): number => (SEVERITIES as readonly unknown[]).indexOf(severity);

/** Whether a severity is at or above a gate's threshold. */
export const reaches = (severity: unknown, threshold: Severity): boolean =>
  rankOf(severity) <= rankOf(threshold);

/** A severity that we have never seen compares with no other, so it may be worse than any, and any than it. */
export function mayBeWorse(severity: unknown, than: unknown): boolean {
  return severity !== than && (rankOf(than) < 0 || rankOf(severity) < rankOf(than));
}

export function bySeverity(a: { severity?: unknown }, b: { severity?: unknown }): number {
  return rankOf(a.severity) - rankOf(b.severity);
}

export function worstFirst(findings: readonly Finding[]): Finding[] {
  return findings.toSorted((a, b) => bySeverity(a, b) || (Number(b.cvss) || 0) - (Number(a.cvss) || 0));
}

/** Call `withEndsOfSnoozes` first. */
export function isResolved({ status, snoozed_until: until }: Finding, now: number): boolean {
  if (status === "snoozed" && until != null) return (timeOf(until) ?? now) > now;
  return isResolvedStatus(status);
}

/** Somebody has decided to live with it, for good or until a date that has not come. */
export function isTriaged(finding: Finding, now: number): boolean {
  return finding.status !== "fixed" && isResolved(finding, now);
}

/** A row may leave out when its snooze ends. */
export function withEndsOfSnoozes(details: Details, findings: readonly Finding[]): Promise<Finding[]> {
  return details.fill(findings, "snoozed_until", ({ status }) => status === "snoozed");
}

export async function unresolvedIn(details: Details, findings: readonly Finding[]): Promise<Finding[]> {
  const now = details.api.options.clock.now();
  return (await withEndsOfSnoozes(details, findings)).filter((finding) => !isResolved(finding, now));
}
