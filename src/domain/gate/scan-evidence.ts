import { allFindings, type Finding, type Severity } from "../../api/findings.ts";
import type { Scan } from "../../api/scans.ts";
import type { Api, Query } from "../../http/client.ts";
import { distinct, groupBy } from "../../input/grouping.ts";
import { isRecord } from "../../input/json.ts";
import { plural } from "../../terminal/words.ts";
import { type Dependencies, readDependencies } from "../findings/dependencies.ts";
import { bySeverity } from "../findings/severity.ts";
import { countsOf, unaccountedFor } from "../scans/counts.ts";
import { loginProblem } from "../scans/login.ts";
import { hasSource, isSupplyChain, mayBeSupplyChain } from "../scans/targets.ts";
import { listWithScan } from "../vulnerabilities/of-scan.ts";
import type { Reader } from "../vulnerabilities/reader.ts";
import { isDecided } from "../vulnerabilities/timeline.ts";
import { earlierUploads } from "./earlier-uploads.ts";
import { type Evidence, type Gap, type Gate, thresholdOf } from "./gate.ts";

/** Source can have dependency findings, so a gate on it must be able to read them. */
export function dependenciesFor(scan: Scan, { dependencies }: Pick<Gate, "dependencies">): Dependencies {
  return dependencies === "if allowed" && (hasSource(scan) || isSupplyChain(scan))
    ? "required"
    : dependencies;
}

/**
 * What a completed scan reported, and what earlier scans left open. It throws if a list cannot be read whole.
 * `isChosen` is a filter, which does not apply to a finding that only the scan's own record has.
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
  const ordinary = await read(api);
  const ofDependencies = await readDependencies(api, dependencies, read);
  const rows = [...ordinary, ...(ofDependencies ?? [])];
  const listed = new Set(rows.map(({ id }) => id));
  const own = worstVersions([...rows, ...embeddedIn(scan, rows)], api.options.clock.now());

  const { isEarlier, ...listing } = await listWithScan(reader, scan, own, {
    dependencies: ofDependencies ? "required" : "left out",
    origin: gate.upload?.origin,
  });
  const ofUploads = listing.upload && (await earlierUploads(reader, gate, scan, own, listing.upload.origin));
  const reported = new Set(own.map(({ id }) => id));
  const isReported = ({ id }: Finding): boolean => reported.has(id);
  const unseen = unseenIn(scan, distinct(rows), ordinary, thresholdOf(gate));
  return {
    ...listing,
    isReported,
    isJudged: (finding) =>
      isReported(finding)
        ? !listed.has(finding.id) || isChosen(finding)
        : gate.includeEarlier &&
          (isEarlier(finding) || !!ofUploads?.mayBeEarlier(finding)) &&
          isChosen(finding),
    goneAmong: ofUploads?.goneAmong,
    gaps: [loginGap(scan, gate) ?? [], unreadGap(scan, unseen, gate) ?? []].flat(),
  };
}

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

export function loginGap(scan: Scan, { requireLogin }: Pick<Gate, "requireLogin">): Gap | undefined {
  const problem = loginProblem(scan);
  if (!problem) return undefined;
  const advice = "Check the login with `pentestctl test-users verify`, and scan again.";
  return { kind: "untested", problem, advice, waivedBy: requireLogin ? undefined : "--no-require-login" };
}

function unreadGap(scan: Scan, count: number, gate: Gate): Gap | undefined {
  if (count === 0) return undefined;
  return {
    kind: "unread",
    problem: `the scan counts ${plural(count, "finding")} that the list does not have`,
    advice:
      gate.dependencies === "left out" && mayBeSupplyChain(scan)
        ? "A supply-chain scan has only dependency findings, which --no-include-dependencies leaves out."
        : "A token that is limited to a business unit needs --allow-partial.",
    waivedBy: gate.allowPartial ? "--allow-partial" : undefined,
  };
}

/** How many findings the scan counts that no list has. Embedded ones may be outdated, so they do not help. */
function unseenIn(scan: Scan, all: Finding[], ordinary: Finding[], threshold: Severity): number {
  const counts = countsOf(scan);
  if (counts.total > all.length) return counts.total - all.length;
  // Only a supply-chain scan counts its dependency findings. Its counts then match both lists exactly.
  if (mayBeSupplyChain(scan) && counts.total === all.length && unaccountedFor(counts, all, "low") === 0)
    return 0;
  return unaccountedFor(counts, ordinary, threshold);
}
