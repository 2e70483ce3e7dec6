import pMap from "p-map";
import { allFindings, type Finding, type FindingFilter, getFinding } from "../../api/findings.ts";
import { getScan } from "../../api/scans.ts";
import { unlessStopped } from "../../errors.ts";
import type { Query } from "../../http/client.ts";
import { distinct } from "../../input/grouping.ts";
import { type Dependencies, type Listed, withDependencies } from "../findings/dependencies.ts";
import { isDependency } from "../findings/location.ts";
import type { Selected } from "../findings/selection.ts";
import { coveringFiltersOf } from "../scans/targets.ts";
import { type Question, type Rules, vulnerabilitiesIn } from "./model.ts";
import type { Listing, Reader } from "./reader.ts";
import { statusOf, type Vulnerability } from "./vulnerability.ts";

// Finds the vulnerabilities of a filter, or of named findings. They may have other findings, so those are listed too.

/** Every finding of these assets. With no assets, of the whole workspace. */
export function listAll(
  reader: Reader,
  assets: Query[],
  dependencies: Dependencies,
  type?: Query[string],
): Promise<Listed> {
  return withDependencies(reader.api, type, dependencies, (api, kind) => reader.findings(assets, kind, api));
}

/** These findings, and all that could be the same flaws. */
async function listAround(reader: Reader, subjects: Finding[]): Promise<Listing> {
  if (subjects.length === 0) return { rows: [], assets: [] };
  const [scanId, ...others] = new Set(subjects.map(({ scan_id }) => scan_id));
  // The scan only narrows the list to its assets, so a failure to read it is no error.
  const peek = () => getScan(reader.api.quietly.with({ tries: 1 }), String(scanId)).catch(unlessStopped);
  const scan = scanId && others.length === 0 ? await peek() : undefined;
  const types = [...new Set(subjects.map((one) => (isDependency(one) ? "dependency" : undefined)))];
  const read = async (assets: Query[]): Promise<Listing> => {
    const lists = await Promise.all(types.map((type) => reader.findings(assets, type)));
    return { rows: lists.flat(), assets };
  };

  const near = await read(scan ? coveringFiltersOf(scan) : []);
  const listed = new Set(near.rows.map(({ id }) => id));
  if (subjects.every(({ id }) => listed.has(id))) return near;
  return { rows: distinct([...(await read([])).rows, ...subjects]), assets: [] };
}

interface Filtering extends Listing, Pick<Listed, "lacksDependencies"> {
  /** Whether a finding passes the filter, apart from its severity and its status. */
  isMatch(finding: Finding): boolean;
}

export async function listFor(
  reader: Reader,
  { query, assets = [] }: FindingFilter,
  dependencies: Dependencies,
): Promise<Filtering> {
  const { severity: _, finding_type: type, ...narrowing } = query;
  const listAssets = () => listAll(reader, assets, dependencies, type);
  if (!Object.values(narrowing).some(Boolean))
    return { ...(await listAssets()), assets, isMatch: () => true };

  const { rows: matches, lacksDependencies } = await withDependencies(
    reader.api,
    type,
    dependencies,
    (api, finding_type) => allFindings(api, { query: { ...narrowing, finding_type }, assets }),
  );
  const ids = new Set(matches.map(({ id }) => id));
  const listing =
    assets.length > 0
      ? { rows: distinct([...(await listAssets()).rows, ...matches]), assets }
      : await listAround(reader, matches);
  return { ...listing, lacksDependencies, isMatch: ({ id }) => ids.has(id) };
}

/** Whether a severity is among those that a filter names, if it names any. */
export function severityTest({ query }: FindingFilter): (rated: { severity?: unknown }) => boolean {
  const named: unknown[] | undefined = query.severity ? String(query.severity).split(",") : undefined;
  return ({ severity }) => named?.includes(severity) ?? true;
}

/** Whether a vulnerability, or one of its open findings, has one of these statuses. By default: whether it is open. */
export function hasStatus(vulnerability: Vulnerability, statuses?: readonly unknown[]): boolean {
  if (!statuses) return vulnerability.state === "open";
  return [statusOf(vulnerability), ...vulnerability.open.map(({ status }) => status)].some((status) =>
    statuses.includes(status),
  );
}

/**
 * The vulnerabilities that have a finding which a filter matches, and whose own severity it allows. With
 * `ofAnyStatus` its statuses are left to the caller.
 */
export async function vulnerabilitiesMatching(
  reader: Reader,
  filter: FindingFilter,
  rules: Rules,
  dependencies: Dependencies,
  { ofAnyStatus, withFixTimes }: { ofAnyStatus?: boolean } & Pick<Question, "withFixTimes"> = {},
): Promise<{ vulnerabilities: Vulnerability[] } & Omit<Filtering, keyof Listing>> {
  const { isMatch, lacksDependencies, ...listing } = await listFor(reader, filter, dependencies);
  const hasSeverity = severityTest(filter);
  // The finding that has the vulnerability's severity need not be the one that matches.
  const isWanted = listing.rows.every(isMatch) ? hasSeverity : isMatch;
  const all = await vulnerabilitiesIn(reader, listing, rules, { isWanted, withFixTimes });
  const vulnerabilities = all.filter(
    (one) => hasSeverity(one) && (ofAnyStatus || hasStatus(one, filter.statuses)),
  );
  return { vulnerabilities, isMatch, lacksDependencies };
}

/** The vulnerability of each finding, by its id. */
export async function vulnerabilitiesOf(
  reader: Reader,
  subjects: readonly Selected[],
  rules: Rules,
  { withFixTimes }: Pick<Question, "withFixTimes"> = {},
): Promise<Map<string, Vulnerability>> {
  // For several findings, one list of the workspace is cheaper than a request each.
  const lacking = subjects.filter(({ record }) => !record);
  const rows = new Map(lacking.length > 1 ? (await reader.findings([])).map((row) => [row.id, row]) : []);
  const records = await pMap(
    subjects,
    async ({ id, record }) => record ?? rows.get(id) ?? getFinding(reader.api, id),
    { concurrency: reader.api.options.concurrency },
  );

  const ids = new Set(records.map(({ id }) => id));
  const question = { isWanted: ({ id }: Finding) => ids.has(id), withFixTimes };
  const found = await vulnerabilitiesIn(reader, await listAround(reader, records), rules, question);
  const findingsOf = (one: Vulnerability) => (rules.skipRepeats ? one.occurrences : [one.newest]);
  return new Map(found.flatMap((one) => findingsOf(one).map(({ finding }) => [finding.id, one])));
}
