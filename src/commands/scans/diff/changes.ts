import type { Finding } from "../../../api/findings.ts";
import { worstFirst } from "../../../domain/findings/severity.ts";
import { baselineOf } from "../../../domain/gate/baseline.ts";
import type { Results } from "../../../domain/scans/results.ts";
import { type Compared, compare, isNew } from "../../../domain/vulnerabilities/compare.ts";
import type { Matcher } from "../../../domain/vulnerabilities/sighting.ts";

/** Each list is worst first. */
export interface Diff {
  new: Compared[];
  repeated: Compared[];
  /** The old findings that the newer scan has no twin of. That does not make them fixed. */
  gone: Finding[];
}

export async function diffScans(matcher: Matcher, older: Results, newer: Results): Promise<Diff> {
  const compared = await compare(matcher, baselineOf(older.scan, older.findings), worstFirst(newer.findings));
  const found = new Set(compared.map(({ likeness }) => likeness?.kind !== "probable" && likeness?.twin));
  return {
    new: compared.filter(isNew),
    repeated: compared.filter((one) => !isNew(one)),
    gone: worstFirst(older.findings.filter((finding) => !found.has(finding))),
  };
}
