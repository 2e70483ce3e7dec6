import { isDismissal } from "../../api/findings.ts";
import type { Limits } from "../../config/sla.ts";
import { likenessToDecisions } from "./likeness.ts";
import { ageOf, isOverdue } from "./sla.ts";
import type { Vulnerability } from "./vulnerability.ts";

/** Why an open vulnerability needs a look, beyond its severity. `status` counts these, and `triage` marks them. */
export const CONCERNS = ["new", "returned", "overdue", "to-confirm"] as const;
export type Concern = (typeof CONCERNS)[number];

export interface Yardstick {
  now: number;
  newWithin: number;
  limits?: Limits;
}

export function concernsOf(vulnerability: Vulnerability, { now, newWithin, limits }: Yardstick): Concern[] {
  const likeness = likenessToDecisions(vulnerability);
  const holds: Record<Concern, unknown> = {
    new: !vulnerability.returnedAfter && ageOf(vulnerability, now) <= newWithin,
    returned: vulnerability.returnedAfter,
    overdue: limits && isOverdue(vulnerability, limits, now),
    // It differs from a dismissed one only in its title.
    "to-confirm": likeness?.kind === "probable" && isDismissal(likeness.original?.status),
  };
  return CONCERNS.filter((concern) => holds[concern]);
}
