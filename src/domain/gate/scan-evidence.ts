import { type AssetType, listAssets } from "../../api/assets.ts";
import { allFindings, type Finding, type Severity } from "../../api/findings.ts";
import { assetIdsOf, type Scan } from "../../api/scans.ts";
import { unlessStopped } from "../../errors.ts";
import type { Api, Query } from "../../http/client.ts";
import { readWhole } from "../../http/paging.ts";
import { distinct, groupBy } from "../../input/grouping.ts";
import { isRecord } from "../../input/json.ts";
import { plural, present } from "../../terminal/words.ts";
import { type Dependencies, readDependencies } from "../findings/dependencies.ts";
import { bySeverity, reaches } from "../findings/severity.ts";
import { countsOf, unaccountedFor } from "../scans/counts.ts";
import { hasSource, isSupplyChain, mayBeSupplyChain } from "../scans/targets.ts";
import { listWithScan } from "../vulnerabilities/of-scan.ts";
import type { Reader } from "../vulnerabilities/reader.ts";
import { isDecided } from "../vulnerabilities/timeline.ts";
import { type Evidence, type Gap, type Gate, thresholdOf } from "./gate.ts";

/** Source can have dependency findings, so a gate on it must be able to read them. */
export function dependenciesFor(scan: Scan, { dependencies }: Pick<Gate, "dependencies">): Dependencies {
  return dependencies === "if allowed" && (hasSource(scan) || isSupplyChain(scan))
    ? "required"
    : dependencies;
}

/**
 * What a completed scan has reported, and what earlier ones left open. Any failure to read a whole list is thrown.
 * `isChosen` is a filter's, which cannot rule out a finding that no list has.
 */
export async function scanEvidence(
  reader: Reader,
  scan: Scan,
  gate: Gate,
  isChosen: (finding: Finding) => boolean = () => true,
  dependencies = dependenciesFor(scan, gate),
): Promise<Evidence> {
  const { api } = reader;
  // No filter for status or severity: the server's could hide a value that we have never seen.
  const read = (from: Api, finding_type?: Query[string]): Promise<Finding[]> =>
    allFindings(from, { query: { scan_id: scan.id, finding_type } });
  const lists = { ordinary: await read(api), dependencies: await readDependencies(api, dependencies, read) };
  const rows = rowsOf(lists);
  const listed = new Set(rows.map(({ id }) => id));
  const records = worstVersions([...rows, ...embeddedIn(scan, rows)], api.options.clock.now());
  const own = await withoutOtherUnits(reader, scan, records, listed, thresholdOf(gate));

  const { isEarlier, ...listing } = await listWithScan(reader, scan, own, {
    dependencies: lists.dependencies ? "required" : "left out",
    uploads: gate.uploads,
  });
  const reported = new Set(own.map(({ id }) => id));
  const isReported = ({ id }: Finding): boolean => reported.has(id);
  return {
    ...listing,
    isReported,
    isJudged: (finding) =>
      isReported(finding)
        ? !listed.has(finding.id) || isChosen(finding)
        : gate.includeEarlier && isEarlier(finding) && isChosen(finding),
    findGap: () => gapIn(api, scan, lists, gate),
  };
}

interface Lists {
  ordinary: Finding[];
  /** Unset unless they were read. */
  dependencies?: Finding[];
}

const rowsOf = ({ ordinary, dependencies = [] }: Lists): Finding[] => [...ordinary, ...dependencies];

/** The findings in the scan's own record. Each is completed by its row in a list, if it has one. */
function embeddedIn(scan: Scan, listed: Finding[]): Finding[] {
  const rows = new Map(listed.map((row) => [row.id, row]));
  const entries: unknown[] = [scan.vulnerabilities, scan.findings].filter(Array.isArray).flat();
  return entries.map((entry, index): Finding => {
    const fields = isRecord(entry) ? entry : { id: entry };
    const id = String(fields.id ?? fields.vulnerability_id ?? `${scan.id}#${index + 1}`);
    return { ...(rows.get(id) ?? { id, scan_id: scan.id }), ...fields, id };
  });
}

/** Where two records of one finding disagree, the one that blocks counts. */
function worstVersions(records: Finding[], now: number): Finding[] {
  const worstFirst = (a: Finding, b: Finding): number =>
    +isDecided(a, now) - +isDecided(b, now) || bySeverity(a, b);
  return [...groupBy(records, ({ id }) => id).values()].flatMap((versions) =>
    versions.sort(worstFirst).slice(0, 1),
  );
}

/** A limited token gates on its own findings, though the scan's record may embed those of every unit. */
async function withoutOtherUnits(
  reader: Reader,
  scan: Scan,
  records: Finding[],
  listed: Set<string>,
  threshold: Severity,
): Promise<Finding[]> {
  const unlisted = records.filter(({ id, severity }) => !listed.has(id) && reaches(severity, threshold));
  if (unlisted.length === 0 || (await reachOf(reader.api, scan)) !== "part") return records;
  const details = await Promise.all(unlisted.map((record) => reader.details.of(record)));
  const foreign = new Set(unlisted.filter((_, at) => !details[at]));
  return records.filter((record) => !foreign.has(record));
}

async function gapIn(api: Api, scan: Scan, lists: Lists, gate: Gate): Promise<Gap | undefined> {
  const count = unseenIn(scan, lists, thresholdOf(gate));
  if (count === 0) return undefined;
  const reach = await reachOf(api, scan);
  const [waiver] = present([
    reach === "part" && "This token does not see all the scan's assets, so only its own findings count.",
    gate.allowPartial && `--allow-partial let through ${plural(count, "finding")} that could not be read.`,
  ]);
  const [advice] = present([
    gate.dependencies === "left out" &&
      mayBeSupplyChain(scan) &&
      "A supply-chain scan has only dependency findings, which --no-include-dependencies leaves out",
    reach === "unknown" &&
      "If this token is limited to a business unit, --allow-partial gates on its own findings",
  ]);
  return {
    problem: `the scan counts ${plural(count, "finding")} that the list does not have`,
    advice,
    waiver,
  };
}

/**
 * The one test of whether a gate has seen all the evidence: how many findings the scan counts that no list
 * has. Embedded ones do not make up for that: they may be outdated.
 */
function unseenIn(scan: Scan, lists: Lists, threshold: Severity): number {
  const counts = countsOf(scan);
  const all = distinct(rowsOf(lists));
  if (counts.total > all.length) return counts.total - all.length;
  // Only a supply-chain scan counts its dependency findings, and it shows itself by counting exactly those.
  if (mayBeSupplyChain(scan) && counts.total === all.length && unaccountedFor(counts, all, "low") === 0)
    return 0;
  return unaccountedFor(counts, lists.ordinary, threshold);
}

/**
 * How much of a scan a credential sees. A token that is limited to a business unit shows itself by seeing only some
 * of the scan's assets. Seeing none tells nothing: such a token would not see the scan either, so the assets were
 * more likely deleted.
 */
async function reachOf(api: Api, scan: Scan): Promise<"whole" | "part" | "unknown"> {
  const seen = async (type: AssetType): Promise<boolean[]> => {
    const ids = assetIdsOf(scan, type).filter((id) => id && typeof id === "string");
    const assets = ids.length > 0 ? await readWhole(() => listAssets(api.quietly, type)) : [];
    return ids.map((id) => assets.some((asset) => asset.id === id));
  };
  const answers = await Promise.all([seen("domain"), seen("repository")]).catch(unlessStopped);
  if (!answers?.flat().includes(true)) return "unknown";
  return answers.flat().includes(false) ? "part" : "whole";
}
