import type { Finding } from "../../../api/findings.ts";
import { byRisk, rankOf } from "../../../domain/findings/severity.ts";
import { endOf } from "../../../domain/scans/related.ts";
import {
  isLetThrough,
  type Likeness,
  likenessToDecisions,
  likenessToKnown,
} from "../../../domain/vulnerabilities/likeness.ts";
import { type Rules, vulnerabilitiesIn } from "../../../domain/vulnerabilities/model.ts";
import { NO_CHANGES, type Occurrence } from "../../../domain/vulnerabilities/occurrence.ts";
import { listWithScan } from "../../../domain/vulnerabilities/of-scan.ts";
import type { Reader } from "../../../domain/vulnerabilities/reader.ts";
import type { Compared } from "../../../domain/vulnerabilities/views.ts";
import { narrowed, type Vulnerability } from "../../../domain/vulnerabilities/vulnerability.ts";
import { distinct } from "../../../input/grouping.ts";
import type { Results } from "../results.ts";

/** Each list is worst first. */
export interface Diff {
  new: Compared[];
  repeated: Compared[];
  /** The old findings whose vulnerability the newer scan has not reported. That does not make them fixed. */
  gone: Finding[];
}

/** The common case, in which nobody has touched either finding, needs no closer look. */
const isUnchanged = ({ open, occurrences }: Vulnerability, original: Occurrence, one: Occurrence): boolean =>
  original !== one &&
  original.severity === one.severity &&
  rankOf(one.severity) >= 0 &&
  open.length === occurrences.length &&
  occurrences.every(({ timeline }) => timeline === NO_CHANGES);

export async function diffScans(reader: Reader, rules: Rules, older: Results, newer: Results): Promise<Diff> {
  const [oldIds, newIds] = [
    new Set(older.findings.map(({ id }) => id)),
    new Set(newer.findings.map(({ id }) => id)),
  ];
  const isOld = ({ finding }: Occurrence): boolean => oldIds.has(finding.id);
  const isNew = ({ finding }: Occurrence): boolean => newIds.has(finding.id);
  const listing = await listWithScan(reader, newer.scan, distinct([...newer.findings, ...older.findings]), {
    dependencies: newer.lacksDependencies ? "left out" : "required",
    known: older.scan,
  });
  const vulnerabilities = await vulnerabilitiesIn(reader, listing, rules, {
    isWanted: ({ id }) => oldIds.has(id) || newIds.has(id),
    withLookalikes: true,
  });

  const asOf = endOf(older.scan);
  const likenessOf = async (whole: Vulnerability, one: Occurrence): Promise<Likeness | undefined> => {
    const original = whole.occurrences.findLast(isOld);
    if (original && (one.decision?.on === one || isUnchanged(whole, original, one)))
      return { kind: "repeated", original: original.finding };
    const vulnerability = narrowed(whole, [one]);
    const similar = whole.lookalikes.findLast(isOld);
    if (!original && similar && !one.decision) return { kind: "probable", original: similar.finding };
    if (!original || one.decision) return likenessToDecisions(vulnerability);
    // A new title alone is no news, unless the old one had a decision that does not cover it.
    const accepts = (): boolean => !original.decision || original.series === one.series;
    return likenessToKnown(reader, vulnerability, { occurrences: [original], asOf, accepts });
  };
  const compared = await Promise.all(
    vulnerabilities.flatMap((whole) =>
      whole.occurrences
        .filter(isNew)
        .map(async (one) => ({ finding: one.finding, likeness: await likenessOf(whole, one) })),
    ),
  );
  compared.sort((a, b) => byRisk(a.finding, b.finding));
  const unreported = vulnerabilities.filter(({ occurrences }) => !occurrences.some(isNew));
  return {
    new: compared.filter(({ likeness }) => !isLetThrough(likeness)),
    repeated: compared.filter(({ likeness }) => isLetThrough(likeness)),
    gone: unreported
      .flatMap(({ occurrences }) => occurrences.filter(isOld).map(({ finding }) => finding))
      .sort(byRisk),
  };
}
