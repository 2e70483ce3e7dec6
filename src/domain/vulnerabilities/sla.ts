import { type Finding, SEVERITIES, type Severity } from "../../api/findings.ts";
import { usageError } from "../../errors.ts";
import { parseDuration, timeOf } from "../../input/time.ts";
import { parseChoice, splitList } from "../../input/values.ts";
import { rankOf } from "../findings/severity.ts";

/** How long a finding of each severity may stay open, in milliseconds. One that is not named has no limit. */
export type Limits = Partial<Record<Severity, number>>;

export function parseLimits(typed: string[], what: string): Limits | undefined {
  if (typed.length === 0) return undefined;
  const limits: Limits = {};
  const items = splitList(
    typed.map((word) => word.replace(/\s*=\s*/g, "=")),
    what,
  );
  for (const item of items) {
    const [, name, length] = /^([^=]+)=(.+)$/.exec(item) ?? [];
    if (!name || !length)
      throw usageError(`${what} takes limits such as critical=7d,high=30d, not "${item}"`);
    const [severity, ms] = [parseChoice(name, SEVERITIES, "severity"), parseDuration(length, what)];
    if ((limits[severity] ?? ms) !== ms) throw usageError(`${what} has two limits for ${severity}`);
    limits[severity] = ms;
  }
  return limits;
}

/** The severities that have a limit, worst first. */
export const limited = (limits: Limits): Severity[] => SEVERITIES.filter((severity) => severity in limits);

/** A severity that we have never seen gets the shortest limit. */
function limitOf({ severity }: Finding, limits: Limits): number | undefined {
  return rankOf(severity) < 0 ? Math.min(...Object.values(limits)) : limits[severity as Severity];
}

/** A finding without a date may be of any age. */
export const ageOf = ({ created_at }: Finding, now: number): number =>
  now - (timeOf(created_at) ?? -Infinity);

export function isOverdue(finding: Finding, limits: Limits, now: number): boolean {
  return ageOf(finding, now) > (limitOf(finding, limits) ?? Infinity);
}
