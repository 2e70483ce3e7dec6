import { SEVERITIES, type Severity } from "../../api/findings.ts";
import type { Limits } from "../../config/sla.ts";
import { rankOf } from "../findings/severity.ts";
import type { Vulnerability } from "./vulnerability.ts";

/** The severities that have a limit, worst first. */
export const limited = (limits: Limits): Severity[] => SEVERITIES.filter((severity) => severity in limits);

/** A vulnerability without a date may be of any age. */
export const ageOf = ({ since = -Infinity }: Vulnerability, now: number): number => now - since;

/** A severity that we have never seen gets the shortest limit. */
export function isOverdue(vulnerability: Vulnerability, limits: Limits, now: number): boolean {
  const { state, severity } = vulnerability;
  const limit = rankOf(severity) < 0 ? Math.min(...Object.values(limits)) : limits[severity as Severity];
  return state === "open" && ageOf(vulnerability, now) > (limit ?? Infinity);
}
