import { distinctBy, groupBy } from "../../input/grouping.ts";
import { mayBeWorse } from "../findings/severity.ts";
import type { Decision, Occurrence } from "./occurrence.ts";
import { isDecided } from "./timeline.ts";

// Works out which of a vulnerability's findings each decision covers.

/** What it takes to tell the reach of a decision, which may not have been made yet. */
interface Reach {
  on: Pick<Occurrence, "status" | "series" | "branch" | "source" | "reportedAt" | "isOfReview" | "timeline">;
  at?: number;
}

const isFix = ({ on }: Reach): boolean => on.status === "fixed";

/** False if either date is missing. */
const isBefore = ({ reportedAt = Infinity }: Occurrence, time = -Infinity): boolean => reportedAt < time;

/** With `isLoose`, every finding of the vulnerability counts as an exact match. */
function covers(decision: Reach, one: Occurrence, isLoose: boolean): boolean {
  const { on, at } = decision;
  const isExact = isLoose || one.series === on.series;
  if (isFix(decision)) {
    return one.branch === on.branch && (isBefore(one, on.reportedAt) || (isExact && isBefore(one, at)));
  }
  return (
    isExact && !mayBeWorse(one.severity, on.timeline.limit) && (!on.isOfReview || one.branch === on.branch)
  );
}

/** Sets `decision`, `fix` and `closedBy` on each of these findings, which may cover each other. They must be oldest first. */
export function applyDecisions(occurrences: Occurrence[], isLoose: boolean, now: number): void {
  const own = new Map<Occurrence, Decision>();
  for (const on of occurrences)
    if (isDecided(on.finding, now)) own.set(on, { on, at: on.timeline.changedAt });
  if (own.size === 0) return;

  const inForce = [...own.values()].filter(notUndoneIn(occurrences, isLoose)).sort(byTime);
  const fixes = inForce.filter(isFix);
  // Of the dismissals that cover the same findings, the latest and the earliest are enough.
  const seriesOf = (one: Occurrence): unknown => isLoose || one.series;
  const reachOf = ({ on }: Decision): unknown => (on.isOfReview ? on : on.timeline.limit);
  const oldestFirst = inForce.filter((decision) => !isFix(decision));
  const dismissals = new Map(
    [...groupBy(oldestFirst, ({ on }) => seriesOf(on))].map(([series, some]) => [
      series,
      { latest: distinctBy(some.toReversed(), reachOf), earliest: distinctBy(some, reachOf) },
    ]),
  );

  let next = 0;
  for (const one of occurrences) {
    // A fix from before this finding covers neither it nor any later one.
    while (Number(fixes[next]?.at) <= Number(one.reportedAt)) next++;
    for (let at = next; !one.fix && at < fixes.length; at++) {
      const fix = fixes[at] as Decision;
      if (fix.on === one || covers(fix, one, isLoose)) one.fix = fix;
    }

    const ownDecision = one.timeline.isRaised ? undefined : own.get(one);
    if (one.status === "fixed") one.fix ??= ownDecision;
    const { latest = [], earliest = [] } = dismissals.get(seriesOf(one)) ?? {};
    const covering = (some: Decision[]): Decision[] =>
      [one.fix, some.find((decision) => covers(decision, one, isLoose)), ownDecision]
        .filter((decision) => decision !== undefined)
        .sort(byTime);
    one.decision = one.status === "fixed" ? one.fix : covering(latest).at(-1);
    one.closedBy = covering(earliest)[0];
  }
}

/** Those of the open findings that must get a status, for it to cover them all under any --match. The newest is first. */
export function toDecide(open: Occurrence[], status: string): Occurrence[] {
  const made: Reach[] = [];
  return open.toReversed().filter((one) => {
    if (made.some((decision) => decision.on.source === one.source && covers(decision, one, false)))
      return false;
    const { series, branch, source, reportedAt, isOfReview, severity: limit } = one;
    return made.push({
      on: { status, series, branch, source, reportedAt, isOfReview, timeline: { limit } },
      at: Infinity,
    });
  });
}

/** Oldest first. One whose time is unknown comes last. */
const byTime = (a: Decision, b: Decision): number => (a.at ?? Infinity) - (b.at ?? Infinity) || 0;

/** A decision stops covering other findings once one of them is reopened, even at the same instant. */
function notUndoneIn(occurrences: Occurrence[], isLoose: boolean): (decision: Decision) => boolean {
  const reopenedAt = ({ timeline }: Occurrence): number => timeline.reopenedAt ?? -Infinity;
  const latestFirst = occurrences
    .filter((one) => reopenedAt(one) > -Infinity)
    .sort((a, b) => reopenedAt(b) - reopenedAt(a) || 0);
  return (decision) => {
    for (const one of latestFirst) {
      if (reopenedAt(one) < (decision.at ?? decision.on.reportedAt ?? -Infinity)) break;
      if (one !== decision.on && covers(decision, one, isLoose)) return false;
    }
    return true;
  };
}
