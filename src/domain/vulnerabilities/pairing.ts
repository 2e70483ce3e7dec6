import { isDismissal } from "../../api/findings.ts";
import { groupBy } from "../../input/grouping.ts";
import { worstOf } from "../findings/severity.ts";
import type { Occurrence } from "./occurrence.ts";

// Which findings belong together where a place has several that look alike.

/** Findings that are known to be one flaw. */
export interface Series {
  /** Oldest first. */
  occurrences: Occurrence[];
  scans: Set<number>;
  /** The one whose fingerprint stands for all. */
  representative: Occurrence;
  isDismissed: boolean;
}

export const scansOf = (some: readonly Occurrence[]): Set<number> => new Set(some.map(({ scan }) => scan));

export const seriesOf = (occurrences: Occurrence[]): Series => ({
  occurrences,
  scans: scansOf(occurrences),
  representative: worstOf(occurrences),
  isDismissed: occurrences.some(({ status }) => isDismissal(status)),
});

/** Series that were joined. Its representative is that of the last one. */
interface Chain extends Omit<Series, "occurrences"> {
  members: Series[];
  lastScan: number;
  isFixed: boolean;
}

type Pair = [Chain, Series];

/** The nearest line is looked for among this many neighbours, which keeps the work linear. */
const NEIGHBOURS = 8;

/** Joins series that look alike, oldest first. Two that share a scan are never joined: it told them apart. */
export function chain(alike: readonly Series[]): Series[][] {
  const chains: Chain[] = [];
  for (const [scan = 0, news] of groupBy(alike, ({ occurrences }) => occurrences[0]?.scan)) {
    const olds = chains.filter(({ scans }) => !scans.has(scan));
    const pairs = pairUp(olds, news);
    for (const series of news) {
      const { representative, occurrences } = series;
      const joined = pairs.get(series) ?? {
        members: [],
        scans: new Set(),
        representative,
        lastScan: 0,
        isFixed: false,
        isDismissed: false,
      };
      if (joined.members.push(series) === 1) chains.push(joined);
      joined.representative = representative;
      joined.isFixed = occurrences.some(({ status }) => status === "fixed");
      joined.isDismissed ||= series.isDismissed;
      for (const { scan } of occurrences) {
        joined.scans.add(scan);
        joined.lastScan = Math.max(joined.lastScan, scan);
      }
    }
  }
  return chains.map(({ members }) => members);
}

const bySnippet = ({ representative }: Chain | Series): unknown => representative.fingerprint.snippet;
/** Pairs dismissed with dismissed: two dismissals of one flaw must not excuse a second flaw. */
const byDismissal = ({ isDismissed }: Chain | Series): unknown => isDismissed || undefined;
const bySeverity = ({ representative }: Chain | Series): unknown => representative.severity ?? null;
const anyhow = (): unknown => null;

/** The ways to pair, most reliable first: what a pair must have in common, and the order in which pairs are tried. */
const STEPS = [
  [bySnippet, nearestLines],
  [bySnippet, inOrder],
  [anyhow, nearestLines],
  [byDismissal, inOrder],
  [bySeverity, inOrder],
  [anyhow, inOrder],
  [anyhow, everyPair],
] as const;

function pairUp(olds: Chain[], news: Series[]): Map<Series, Chain> {
  const pairs = new Map<Series, Chain>();
  const free = new Set(olds);
  for (const [keyOf, offer] of STEPS) {
    if (free.size === 0 || pairs.size === news.length) break;
    const candidates = groupBy(free, keyOf);
    const waiting = news.filter((series) => !pairs.has(series));
    for (const [key, some] of groupBy(waiting, keyOf)) {
      for (const [old, series] of offer(candidates.get(key) ?? [], some)) {
        const fits = free.has(old) && !pairs.has(series) && ![...series.scans].some((n) => old.scans.has(n));
        if (fits && free.delete(old)) pairs.set(series, old);
      }
    }
  }
  return pairs;
}

function nearestLines(olds: Chain[], news: Series[]): Pair[] {
  const lineOf = ({ representative }: Chain | Series): number => representative.fingerprint.line ?? 0;
  const all = [...olds, ...news].filter(lineOf).sort((a, b) => lineOf(a) - lineOf(b));
  const around = (at: number) => all.slice(Math.max(0, at - NEIGHBOURS), at + NEIGHBOURS + 1);
  const pairs = all.flatMap((one, at) =>
    "members" in one ? [] : around(at).flatMap((old): Pair[] => ("members" in old ? [[old, one]] : [])),
  );
  const gap = ([old, series]: Pair): number => Math.abs(lineOf(old) - lineOf(series));
  return pairs.sort((a, b) => gap(a) - gap(b));
}

/** If some old ones must stay unpaired, the resolved go first, so that no new finding inherits a decision. */
function inOrder(olds: Chain[], news: Series[]): Pair[] {
  const isResolved = ({ isFixed, isDismissed }: Chain): number => Number(isFixed || isDismissed);
  const likeliest = olds.toSorted((a, b) => isResolved(a) - isResolved(b) || b.lastScan - a.lastScan);
  const chosen = new Set(likeliest.slice(0, news.length));
  return olds.filter((old) => chosen.has(old)).map((old, at): Pair => [old, news[at] as Series]);
}

/** The last resort, for series that the other steps offered only partners from their own scans. */
function* everyPair(olds: Chain[], news: Series[]): Generator<Pair> {
  for (const series of news) for (const old of olds) yield [old, series];
}
