import { SEVERITIES, type Severity } from "../api/findings.ts";
import { usageError } from "../errors.ts";
import { parseDuration } from "../input/time.ts";
import { parseChoice, splitList } from "../input/values.ts";

/** How long a vulnerability of each severity may stay open, in milliseconds. */
export type Limits = Partial<Record<Severity, number>>;

/** Each `severity=duration` in some words. */
export function limitsIn(typed: string[], what: string): string[] {
  return splitList([typed.join(" ").replace(/\s*=\s*/g, "=")], what);
}

/** Reads `critical=7d,high=30d`. A severity without a limit gets the shortest one of the severities below it. */
export function parseLimits(typed: string[], what: string): Limits {
  const named: Limits = {};
  for (const item of limitsIn(typed, what)) {
    const [, name, length] = /^([^=]+)=(.+)$/.exec(item) ?? [];
    if (!name || !length)
      throw usageError(`${what} takes limits such as critical=7d,high=30d, not "${item}"`);
    const [severity, ms] = [parseChoice(name, SEVERITIES, "severity"), parseDuration(length, what)];
    if ((named[severity] ?? ms) !== ms) throw usageError(`${what} has two limits for ${severity}`);
    named[severity] = ms;
  }
  const limits = SEVERITIES.map((severity, rank): [Severity, number] => [
    severity,
    named[severity] ?? Math.min(...SEVERITIES.slice(rank).map((lower) => named[lower] ?? Infinity)),
  ]);
  return Object.fromEntries(limits.filter(([, ms]) => ms < Infinity));
}
