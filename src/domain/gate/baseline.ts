import { allFindings, type Finding, type FindingFilter } from "../../api/findings.ts";
import type { Scan } from "../../api/scans.ts";
import type { Api } from "../../http/client.ts";
import { distinct } from "../../input/grouping.ts";
import { timeOf } from "../../input/time.ts";
import { isDependency } from "../findings/location.ts";
import type { Baseline } from "../vulnerabilities/compare.ts";
import { pairEachScan } from "../vulnerabilities/pairing.ts";
import { type Matcher, sight } from "../vulnerabilities/sighting.ts";

/** What `--baseline` names: a completed scan, or a file that has been read. */
export type BaselineSource = { scan: Scan } | { path: string; file: Baseline };

export const endOf = ({ completed_at, created_at }: Scan): number =>
  timeOf(completed_at) ?? timeOf(created_at) ?? 0;

export function baselineOf(scan: Scan, findings: Finding[]): Baseline {
  return { known: findings.map(sight), asOf: endOf(scan) };
}

/** The baseline as it stands now, for comparing `findings` with. */
export async function readBaseline(api: Api, source: BaselineSource, findings: Finding[]): Promise<Baseline> {
  const read = (filter: FindingFilter): Promise<Finding[]> =>
    allFindings(api, { ...filter, withDependencies: findings.some(isDependency) });
  if ("scan" in source) return baselineOf(source.scan, await read({ query: { scan_id: source.scan.id } }));

  // A finding that has been fixed since the file was made must not excuse its own return.
  const { file } = source;
  const fixed = (await read({ query: {}, statuses: ["fixed"] })).filter(({ status }) => status === "fixed");
  const ids = new Set(fixed.map(({ id }) => file.disguise?.({ id }).id));
  return {
    ...file,
    known: file.known.map((one) => (ids.has(one.marks.id) ? { ...one, status: "fixed" } : one)),
  };
}

/** The snoozed findings that a baseline of these would let through, also after their snoozes have ended. */
export async function snoozedAmong(matcher: Matcher, findings: Finding[]): Promise<Finding[]> {
  const listed = await allFindings(
    matcher.details.api.quietly,
    { query: {}, statuses: ["snoozed"] },
    { once: true },
  );
  const snoozed = distinct([...findings, ...listed]).filter(({ status }) => status === "snoozed");
  const pairs = await pairEachScan(matcher, { olds: findings.map(sight), news: snoozed.map(sight) });
  return [...pairs.keys()].map(({ finding }) => finding);
}
