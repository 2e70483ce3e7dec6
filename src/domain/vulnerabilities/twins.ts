import { allFindings, type Finding, getFinding, isUnresolvedStatus } from "../../api/findings.ts";
import type { Api } from "../../http/client.ts";
import { groupBy } from "../../input/grouping.ts";
import { isDependency } from "../findings/location.ts";
import { mayBeWorse } from "../findings/severity.ts";
import { type Pair, pair } from "./pairing.ts";
import { type Matcher, type Sighting, scanKeyOf, sight } from "./sighting.ts";

/** A finding, with at most one twin from each other scan. The oldest comes first. */
export interface Twinned {
  finding: Finding;
  twins: Pair<Sighting>[];
}

/** A finding by its id, with its record if that has been read. */
interface Subject {
  id: string;
  record?: Finding;
}

/** Looks through the whole workspace, or the scans that `counts` keeps. The result is by id. */
export async function findTwins(
  matcher: Matcher,
  subjects: readonly Subject[],
  counts: (scanId: unknown) => boolean = () => true,
): Promise<Map<string, Twinned>> {
  if (subjects.length === 0) return new Map();
  const rows = await everyFinding(matcher, subjects);
  const twinned = new Map<string, Twinned>();
  for (const { id } of subjects) twinned.set(id, { finding: rows.get(id) as Finding, twins: [] });
  const isWanted = ({ finding }: Sighting): boolean => twinned.has(finding.id);

  const all = [...rows.values()].map(sight);
  const ties = ({ marks: { id, origin, place } }: Sighting): (string | undefined)[] => [id, origin, place];
  const near = new Set(all.filter(isWanted).flatMap(ties).filter(Boolean));
  const scans = [
    ...groupBy(
      all.filter((one) => ties(one).some((tie) => near.has(tie))),
      scanKeyOf,
    ),
  ];
  for (const [own, news] of scans.filter(([, findings]) => findings.some(isWanted))) {
    for (const [, olds] of scans.filter(([other]) => other !== own && counts(other))) {
      for (const [{ finding }, found] of await pair(matcher, { olds, news }, isWanted)) {
        twinned.get(finding.id)?.twins.push(found);
      }
    }
  }
  return twinned;
}

/** The twins that are open, or stand as the finding does. What is decided for a finding does not hold for one that is `worse`. */
export async function openTwinsOf(
  matcher: Matcher,
  findings: Finding[],
): Promise<{ alike: Finding[]; worse: Finding[] }> {
  const twinned = await findTwins(
    matcher,
    findings.map((record) => ({ id: record.id, record })),
  );
  const [alike, worse] = [new Set<Finding>(), new Set<Finding>()];
  for (const { finding, twins } of twinned.values()) {
    for (const { twin, isProbable } of twins) {
      const isOpen = isUnresolvedStatus(twin.status);
      if (isProbable || !(isOpen || twin.status === finding.status) || twinned.has(twin.finding.id)) continue;
      (mayBeWorse(twin.severity, finding.severity) ? worse : alike).add(twin.finding);
    }
  }
  return { alike: [...alike], worse: [...worse].filter((twin) => !alike.has(twin)) };
}

/** The workspace's findings, and the subjects among them. Dependency findings are read only if one is a subject. */
async function everyFinding(
  { details }: Matcher,
  subjects: readonly Subject[],
): Promise<Map<string, Finding>> {
  const { api } = details;
  const rows = new Map(await rowsOf(api));
  const unlisted = await details.each(
    subjects.filter(({ id }) => !rows.has(id)),
    async ({ id, record }) => record ?? (await getFinding(api, id)),
  );
  for (const [id, row] of unlisted.some(isDependency) ? await rowsOf(api, "dependency") : [])
    rows.set(id, row);
  for (const record of unlisted) if (!rows.has(record.id)) rows.set(record.id, record);
  return rows;
}

async function rowsOf(api: Api, finding_type?: string): Promise<[string, Finding][]> {
  return (await allFindings(api, { query: { finding_type } })).map((row) => [row.id, row]);
}
