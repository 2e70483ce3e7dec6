import { allFindings, type Finding } from "../../api/findings.ts";
import type { Scan } from "../../api/scans.ts";
import { unresolvedIn, worstFirst } from "../findings/severity.ts";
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
  if (assets.length === 0) return [];
  const earlier = new Set<unknown>((await scansBefore(api, scan, assets)).map(({ id }) => id));
  if (earlier.size === 0) return [];

  const rows = await allFindings(api, { query: {}, assets, withDependencies }, { once: true });
  const held = await unresolvedIn(
    details,
    rows.filter((row) => earlier.has(row.scan_id) && matters(row)),
  );
  const news = worstFirst(held).map(sight);
  const pairs = await pairEachScan(matcher, { olds: findings.map(sight), news });
  return news.filter((one) => pairs.get(one)?.isProbable ?? true).map(({ finding }) => finding);
}
