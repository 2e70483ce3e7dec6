import { allFindings, type Finding } from "../../api/findings.ts";
import type { Scan } from "../../api/scans.ts";
import { distinct } from "../../input/grouping.ts";
import { unresolvedIn, worstFirst } from "../findings/standing.ts";
import { assetQueriesOf, scansBefore } from "../scans/related.ts";
import { pairEachScan } from "./pairing.ts";
import { type Matcher, sight } from "./sighting.ts";

/**
 * The unresolved findings that earlier scans of a scan's assets hold, and that it does not repeat. The platform
 * may keep a finding that recurs under its old scan, so the new one proves nothing about these.
 */
export async function leftBehind(
  matcher: Matcher,
  { scan, findings }: { scan: Scan; findings: Finding[] },
  matters: (finding: Finding) => boolean,
  withDependencies: boolean,
): Promise<Finding[]> {
  const { details } = matcher;
  const api = details.api.quietly;
  const assets = assetQueriesOf(scan);
  const earlier = new Set<unknown>((await scansBefore(api, scan, assets)).map(({ id }) => id));
  if (assets.length === 0 || earlier.size === 0) return [];

  const lists = [undefined, ...(withDependencies ? ["dependency"] : [])].map((finding_type) =>
    allFindings(api, { query: { finding_type }, assets }, { once: true }),
  );
  const rows = distinct((await Promise.all(lists)).flat());
  const held = await unresolvedIn(
    details,
    rows.filter((row) => earlier.has(row.scan_id) && matters(row)),
  );
  const news = worstFirst(held).map(sight);
  const pairs = await pairEachScan(matcher, { olds: findings.map(sight), news });
  return news.filter((one) => pairs.get(one)?.isProbable ?? true).map(({ finding }) => finding);
}
