import { isUnresolvedStatus, SEVERITIES } from "../../api/findings.ts";
import { compareText, groupBy } from "../../input/grouping.ts";
import { textOf } from "../../terminal/view.ts";
import { bySeverity, mayBeWorse } from "../findings/severity.ts";
import type { Marks } from "./fingerprints.ts";
import { type Known, type Matcher, Sighting, scanKeyOf } from "./sighting.ts";

export interface Pair<O extends Known = Known> {
  twin: O;
  /** Only `loose` would take it, and the match is `exact`. So it is a hint, and counts for nothing. */
  isProbable: boolean;
}

export type Pairs<O extends Known> = Map<Sighting, Pair<O>>;

interface Sides<O> {
  olds: readonly O[];
  news: readonly Sighting[];
}

type Wanted = (sighting: Sighting) => boolean;

const EVERY: Wanted = () => true;

/**
 * Pairs the findings of one scan with those of another: one to one, the surest way first, and the same in any
 * order. `isWanted` saves requests, and changes no pair of a finding that it keeps.
 */
export async function pair<O extends Known>(
  { details, match }: Matcher,
  sides: Sides<O>,
  isWanted = EVERY,
): Promise<Pairs<O>> {
  const pairs: Pairs<O> = new Map();
  const taken = new Set<O>();
  const unpaired = ({ olds, news }: Sides<O>): Sides<O> => ({
    olds: olds.filter((old) => !taken.has(old)),
    news: news.filter((one) => !pairs.has(one)),
  });
  const join = (part: Sides<O>, ofOld: keyof Marks, ofNew = ofOld): void => {
    const { olds, news } = unpaired(part);
    const oldsByMark = groupBy(olds, ({ marks }) => marks[ofOld]);
    const shared = ({ marks: { [ofNew]: mark } }: Sighting): O[] | undefined => oldsByMark.get(mark ?? "");
    for (const [twins, alike] of groupBy(news, shared)) {
      for (const [one, twin] of allot(twins, alike)) {
        pairs.set(one, { twin, isProbable: ofOld === "loose" && match === "exact" });
        taken.add(twin);
      }
    }
  };
  const joinRetests = (part: Sides<O>): void => {
    if (![part.olds, part.news].some((side) => side.some(({ marks }) => marks.origin))) return;
    join(part, "id", "origin");
    join(part, "origin", "id");
  };
  const joinExactly = async (part: Sides<O>): Promise<void> => {
    await Sighting.complete(details, [...part.olds, ...part.news], "exact");
    join(part, "exact");
  };

  join(sides, "id");
  joinRetests(sides);
  await joinExactly(sharing(unpaired(sides), "rough", isWanted));
  // An old finding is a loose twin only if it is nobody's exact one, wanted or not.
  await joinExactly(sharing(sharing(unpaired(sides), "place", isWanted), "rough", EVERY));
  const rest = sharing(unpaired(sides), "place", isWanted);
  await Sighting.complete(details, [...rest.olds, ...rest.news], "loose");
  joinRetests(rest);
  join(rest, "loose");
  return pairs;
}

/** For findings of several scans. Each scan is paired with `olds` on its own. */
export async function pairEachScan<O extends Known>(
  matcher: Matcher,
  { olds, news }: Sides<O>,
  isWanted = EVERY,
): Promise<Pairs<O>> {
  const pairs: Pairs<O> = new Map();
  for (const scan of groupBy(news, scanKeyOf).values()) {
    if (!scan.some(isWanted)) continue;
    for (const [one, found] of await pair(matcher, { olds, news: scan }, isWanted)) pairs.set(one, found);
  }
  return pairs;
}

/** Those on either side whose `mark` both an old finding and a wanted new one have. */
function sharing<O extends Known>({ olds, news }: Sides<O>, mark: keyof Marks, isWanted: Wanted): Sides<O> {
  const keep = <T extends Known>(some: readonly T[], others: readonly Known[]): T[] => {
    const theirs = new Set(others.map(({ marks }) => marks[mark]));
    return some.filter(({ marks }) => marks[mark] !== undefined && theirs.has(marks[mark]));
  };
  const kept = keep(olds, news.filter(isWanted));
  return { olds: kept, news: keep(news, kept) };
}

const byAge = (a: Known, b: Known): number =>
  compareText(textOf(a.finding?.created_at), textOf(b.finding?.created_at)) ||
  compareText(a.marks.id, b.marks.id);

const isSetAside = ({ status }: Known): number => Number(!isUnresolvedStatus(status));

/**
 * Shares out old findings among new ones that all have the same mark. A new one takes a twin of its own severity,
 * or else the mildest that is worse. Only then are milder and fixed twins given out, which excuse nothing.
 */
function allot<O extends Known>(olds: O[], news: Sighting[]): [Sighting, O][] {
  if (olds.length === 1 && news.length === 1) return [[news[0] as Sighting, olds[0] as O]];
  const allotted = new Map<Sighting, O>();
  const free = new Set(
    olds.toSorted((a, b) => isSetAside(a) - isSetAside(b) || bySeverity(a, b) || byAge(a, b)),
  );
  const waiting = news.toSorted((a, b) => bySeverity(a, b) || byAge(a, b));
  const give = (takes: (one: Sighting) => boolean, suits: (old: O) => boolean): void => {
    const takers = waiting.filter((one) => !allotted.has(one) && takes(one));
    // If there are too many, triaged twins stay out. Those that take part go to the same takers in every scan.
    const twins = [...free].filter(suits).slice(0, takers.length);
    for (const [index, twin] of twins.sort((a, b) => isSetAside(b) - isSetAside(a)).entries()) {
      allotted.set(takers[index] as Sighting, twin);
      free.delete(twin);
    }
  };
  const live = (severity: unknown) => (old: O) => old.status !== "fixed" && old.severity === severity;
  const severities = [...new Set(waiting.map(({ severity }) => severity))];
  for (const own of severities) give(({ severity }) => severity === own, live(own));
  for (const own of severities) {
    const worse = SEVERITIES.filter((other) => !mayBeWorse(own, other)).reverse();
    for (const other of worse) give(({ severity }) => severity === own, live(other));
  }
  give(EVERY, ({ status }) => status !== "fixed");
  give(EVERY, () => true);
  return [...allotted];
}
