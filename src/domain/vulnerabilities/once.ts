import type { Finding } from "../../api/findings.ts";
import { groupBy } from "../../input/grouping.ts";
import { timeOf } from "../../input/time.ts";
import { mayBeWorse } from "../findings/severity.ts";
import { pair } from "./pairing.ts";
import { type Matcher, type Sighting, scanKeyOf, sight } from "./sighting.ts";

/** One finding for each vulnerability: the oldest of its most severe. They keep their order. */
export async function withoutRepeats(matcher: Matcher, findings: Finding[]): Promise<Finding[]> {
  const oldestFirst = findings.toSorted((a, b) => (timeOf(a.created_at) ?? 0) - (timeOf(b.created_at) ?? 0));
  const kept = new Set<Sighting>();
  for (const news of groupBy(oldestFirst.map(sight), scanKeyOf).values()) {
    const pairs = await pair(matcher, { olds: [...kept], news });
    for (const one of news) {
      const found = pairs.get(one);
      const twin = found?.isProbable ? undefined : found?.twin;
      if (twin && !mayBeWorse(one.severity, twin.severity)) continue;
      if (twin) kept.delete(twin);
      kept.add(one);
    }
  }
  const records = new Set([...kept].map(({ finding }) => finding));
  return findings.filter((finding) => records.has(finding));
}
