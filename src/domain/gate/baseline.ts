import type { Finding } from "../../api/findings.ts";
import type { Scan } from "../../api/scans.ts";
import { distinctBy, groupBy } from "../../input/grouping.ts";
import { unnormalizedPathSpellings } from "../../migrations/baseline-paths.ts";
import { plainPath } from "../findings/location.ts";
import { bySeverity, mayBeWorse, worstOf } from "../findings/severity.ts";
import { endOf } from "../scans/related.ts";
import { hashOf } from "../vulnerabilities/fingerprints.ts";
import { type Known, type Likeness, likenessToKnown } from "../vulnerabilities/likeness.ts";
import type { Occurrence } from "../vulnerabilities/occurrence.ts";
import { earlierThan, originOfScan } from "../vulnerabilities/of-scan.ts";
import type { Reader } from "../vulnerabilities/reader.ts";
import type { Vulnerability } from "../vulnerabilities/vulnerability.ts";
import { type BaselineFile, type Entry, hashesOf } from "./baseline-file.ts";

/** What `--baseline` names: a completed scan, or a file that has been read. */
export type Baseline = { scan: Scan } | { path: string; file: BaselineFile };

/** A baseline never accepts a snoozed vulnerability: the snooze has an end, and the baseline has none. */
export const hasSnooze = ({ occurrences }: Vulnerability): boolean =>
  occurrences.some(({ status }) => status === "snoozed");

/** A snooze made after the baseline replaces it: once the snooze ends, the vulnerability blocks. */
const wasSnoozedAfter = ({ status, timeline }: Occurrence, time: number): boolean =>
  (status === "snoozed" || !!timeline.snoozeEndedAt) && Number(timeline.reopenedAt) > time;

interface Comparison {
  reader: Reader;
  /** Every finding that was read, and the vulnerabilities that could block. */
  rows: Finding[];
  vulnerabilities: Vulnerability[];
  isLoose: boolean;
  includeEarlier: boolean;
}

/** Compares an open vulnerability with the baseline. Unset if the baseline does not have it. */
type Compare = (vulnerability: Vulnerability) => Promise<Likeness | undefined>;

export const compareWith = (baseline: Baseline, comparison: Comparison): Promise<Compare> =>
  "scan" in baseline ? withScan(baseline.scan, comparison) : withFile(baseline.file, comparison);

/** A baseline accepts the titles that a vulnerability had by then. A new one may be a second flaw. */
function titlesUpTo(
  { occurrences }: Vulnerability,
  time: number | undefined,
  known: Occurrence[],
): Known["accepts"] {
  const before = occurrences.filter(({ reportedAt }) => Number(reportedAt) <= Number(time));
  const series = new Set([...known, ...before].map((one) => one.series));
  return (one) => series.has(one.series);
}

async function withScan(scan: Scan, { reader, rows, isLoose, includeEarlier }: Comparison): Promise<Compare> {
  const isEarlier = includeEarlier ? await earlierThan(reader, scan, originOfScan(scan, rows)) : undefined;
  const isKnown = ({ finding }: Occurrence): boolean => finding.scan_id === scan.id || !!isEarlier?.(finding);
  const asOf = endOf(scan);
  return async (vulnerability) => {
    const { occurrences, episode, lookalikes } = vulnerability;
    if (hasSnooze(vulnerability) || episode.some(({ timeline }) => Number(timeline.snoozeEndedAt) > asOf))
      return undefined;
    const known = (episode.some(isKnown) ? episode : occurrences).filter(isKnown);
    const similar = lookalikes.findLast(isKnown);
    if (known.length === 0) return similar && { kind: "probable", original: similar.finding };
    const accepts = isLoose ? () => true : titlesUpTo(vulnerability, undefined, known);
    return likenessToKnown(reader, vulnerability, { occurrences: known, asOf, accepts });
  };
}

async function withFile({ asOf, entries }: BaselineFile, comparison: Comparison): Promise<Compare> {
  const { reader, rows, vulnerabilities, isLoose } = comparison;
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  const entryOf = ({ finding }: Occurrence): Entry | undefined => byId.get(hashOf(finding.id));
  const present = new Set(rows.map(({ id }) => hashOf(id)));
  // A finding under a former upload name matches no later one, so its entry is an orphan even if it still exists.
  const former = new Set(
    vulnerabilities.flatMap(({ newest }) => newest.upload?.formerPlaces ?? []).map(hashOf),
  );
  const matched = await matchOrphans(
    reader,
    entries.filter(({ id, place = "" }) => !present.has(id) || former.has(place)),
    distinctBy(vulnerabilities, ({ occurrences }) => occurrences).filter(
      (one) => !one.occurrences.some(entryOf),
    ),
  );

  return async (vulnerability) => {
    const { occurrences, episode, lookalikes } = vulnerability;
    if (episode.some((one) => wasSnoozedAfter(one, asOf))) return undefined;
    const own = occurrences.filter(entryOf);
    const orphan = matched.get(occurrences);
    if (own.length === 0 && !orphan) return lookalikes.some(entryOf) ? { kind: "probable" } : undefined;
    const { severity } = orphan?.entry ?? worstOf(own.flatMap((one) => entryOf(one) ?? []));
    const accepts = orphan
      ? titlesUpTo(vulnerability, orphan.exact.length > 0 ? asOf : undefined, orphan.exact)
      : titlesUpTo(vulnerability, own.at(-1)?.reportedAt, own);
    const known = { occurrences: own, asOf, severity, accepts: isLoose ? () => true : accepts };
    const likeness = await likenessToKnown(reader, vulnerability, known);
    // The original is the file's entry, and not the finding that the entry was made from.
    return likeness.kind === "returned" || likeness.kind === "reopened"
      ? likeness
      : { ...likeness, original: undefined };
  };
}

const SPELLINGS = [plainPath, ...unnormalizedPathSpellings(plainPath)];

interface OrphanMatch {
  entry: Entry;
  /** The findings that match it exactly. There are none if it matches only loosely. */
  exact: Occurrence[];
}

/**
 * An entry whose finding is gone, as after its scan was deleted, is an _orphan_, and is matched by its hashes. Each
 * orphan accepts one vulnerability. The result's keys are the vulnerabilities' `occurrences`.
 */
async function matchOrphans(
  reader: Reader,
  orphans: Entry[],
  vulnerabilities: Vulnerability[],
): Promise<Map<unknown, OrphanMatch>> {
  const places = new Set(orphans.map(({ place }) => place));
  const hashAll = async (vulnerability: Vulnerability) => {
    const placesOf = ({ place, upload }: Occurrence): string[] =>
      [place ?? [], upload?.formerPlaces ?? []].flat().filter((one) => places.has(hashOf(one)));
    const near = vulnerability.occurrences.filter((one) => placesOf(one).length > 0).reverse();
    const spelled = distinctBy(near, ({ series }) => series).flatMap((one) =>
      placesOf(one).flatMap((place) =>
        SPELLINGS.map(async (spell) => ({ one, ...(await hashesOf(reader, { ...one, place }, spell)) })),
      ),
    );
    return { vulnerability, hashes: await Promise.all(spelled) };
  };
  const hashed =
    orphans.length > 0 ? await Promise.all(vulnerabilities.toSorted(bySeverity).map(hashAll)) : [];

  const matched = new Map<unknown, OrphanMatch>();
  const free = new Set(orphans.toSorted(bySeverity).reverse());
  for (const match of ["exact", "loose"] as const) {
    const byHash = groupBy(free, (entry) => entry[match]);
    for (const { vulnerability, hashes } of hashed) {
      const { occurrences, severity } = vulnerability;
      const fitting = hashes
        .flatMap((one) => byHash.get(one[match] ?? "") ?? [])
        .filter((entry) => free.has(entry));
      // Takes the mildest entry that is severe enough, which leaves the others for worse vulnerabilities.
      const entry = fitting.find((one) => !mayBeWorse(severity, one.severity)) ?? fitting[0];
      if (!entry || matched.has(occurrences)) continue;
      free.delete(entry);
      const exact = hashes.filter((one) => one.exact && one.exact === entry.exact).map(({ one }) => one);
      matched.set(occurrences, { entry, exact });
    }
  }
  return matched;
}
