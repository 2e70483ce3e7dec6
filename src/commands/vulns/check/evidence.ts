import { listAssets } from "../../../api/assets.ts";
import { type Finding, isResolvedStatus, SEVERITIES } from "../../../api/findings.ts";
import type { Scan } from "../../../api/scans.ts";
import type { Dependencies } from "../../../domain/findings/dependencies.ts";
import type { Filtered } from "../../../domain/findings/flags/filters.ts";
import { reaches } from "../../../domain/findings/severity.ts";
import type { Evidence, Gate } from "../../../domain/gate/gate.ts";
import { scanEvidence } from "../../../domain/gate/scan-evidence.ts";
import { untested } from "../../../domain/scans/steps/untested.ts";
import { hasSource } from "../../../domain/scans/targets.ts";
import { Reader } from "../../../domain/vulnerabilities/reader.ts";
import { listFor, severityTest } from "../../../domain/vulnerabilities/search.ts";
import { Exit, ignoring } from "../../../errors.ts";

/**
 * Applies --status and --severity to a finding. A resolved one passes for `open`, since its decision may have lapsed.
 * A more severe one passes too, since it sets the severity of its vulnerability.
 */
function isOfKind(filter: Filtered): (finding: Finding) => boolean {
  const [hasSeverity, statuses] = [severityTest(filter), filter.statuses as unknown[] | undefined];
  const lowest = SEVERITIES.findLast((severity) => hasSeverity({ severity })) ?? "low";
  const hasStatus = ({ status }: Finding): boolean =>
    !statuses || statuses.includes(status) || (statuses.includes("open") && isResolvedStatus(status));
  return (finding) => reaches(finding.severity, lowest) && hasStatus(finding);
}

/** The evidence without --scan: the findings that the filters match, from any scan. */
export async function currentEvidence(reader: Reader, filter: Filtered, gate: Gate): Promise<Evidence> {
  const namesSource = filter.named.some(({ repository }) => repository);
  const read = (dependencies: Dependencies) => listFor(reader, filter, dependencies);
  let found = await read(gate.dependencies === "if allowed" && namesSource ? "required" : gate.dependencies);
  if (found.lacksDependencies && filter.named.length === 0 && (await mayHaveSource(reader)))
    found = await read("required");
  const { isMatch, rows, assets } = found;
  const isChosen = isOfKind(filter);
  const isJudged = (finding: Finding): boolean => isMatch(finding) && isChosen(finding);
  // Where no asset is named, a finding shows that the workspace has been tested.
  const named = filter.named.length === 0 && rows.length === 0 ? [{}] : filter.named;
  const gaps = await untested(reader.api, { ...filter, named }, gate);
  return { rows, assets, isJudged, hasSeverity: severityTest(filter), gaps };
}

/** False only if the credential can see that the workspace has no repository and no upload. */
async function mayHaveSource({ api }: Reader): Promise<boolean> {
  const look = async (): Promise<boolean> =>
    (await listAssets(api.quietly, "repository", { limit: 1 }).all()).length > 0 ||
    (await new Reader(api.quietly).scans([])).some(hasSource);
  return (await look().catch(ignoring(Exit.denied))) ?? true;
}

/** The evidence of a scan's gate, narrowed by the other filters. */
export async function filteredScanEvidence(
  reader: Reader,
  scan: Scan,
  filter: Filtered,
  gate: Gate,
): Promise<Evidence> {
  const { scan_id: _, severity: __, ...query } = filter.query;
  const [isChosen, hasSeverity] = [isOfKind(filter), severityTest(filter)];
  if (filter.named.length === 0 && !Object.values(query).some(Boolean))
    return { ...(await scanEvidence(reader, scan, gate, isChosen)), hasSeverity };

  const { rows, isMatch } = await listFor(reader, { ...filter, query }, gate.dependencies);
  const ids = new Set(rows.filter(isMatch).map(({ id }) => id));
  // The filters may rule out the scan's dependency findings, which then need no scope.
  const isOnDomains = filter.named.length > 0 && filter.named.every(({ repository }) => !repository);
  const skipsSource = query.finding_type ? query.finding_type !== "dependency" : isOnDomains;
  const isLeft = (finding: Finding): boolean => ids.has(finding.id) && isChosen(finding);
  const dependencies = skipsSource ? gate.dependencies : undefined;
  return { ...(await scanEvidence(reader, scan, gate, isLeft, dependencies)), hasSeverity };
}
