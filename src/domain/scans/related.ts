import { listFindings } from "../../api/findings.ts";
import { getScan, listScans, type Scan } from "../../api/scans.ts";
import { Exit, ignoring, unlessStopped } from "../../errors.ts";
import type { Api, Query } from "../../http/client.ts";
import { ofEachAsset } from "../../http/paging.ts";
import { MAX_PAGE_SIZE } from "../../http/paging-styles.ts";
import { timeOf } from "../../input/time.ts";
import { countsOf } from "./counts.ts";
import { assetQueriesOf, hasSource, isSupplyChain, originOf } from "./targets.ts";

// Finding scans, and ordering them in time. The platform leaves retests out of a list unless they are asked for.

export const NEWEST_FIRST = { sort_by: "created_at", sort_order: "desc" };

const startOf = ({ created_at }: Scan): number => timeOf(created_at) ?? Number.NaN;

export const endOf = ({ completed_at, created_at }: Scan): number =>
  timeOf(completed_at) ?? timeOf(created_at) ?? 0;

/** False if either has no date. */
export const isBefore = (one: Scan, other: Scan): boolean =>
  one.id !== other.id && startOf(one) <= startOf(other);

/** False if either has no date, or both began at the same time. */
export const isAfter = (one: Scan, other: Scan): boolean => isBefore(other, one) && !isBefore(one, other);

const assetIdsIn = (queries: Query[]): string[] => queries.flatMap(Object.values).filter(Boolean);

function covers(scan: Scan, assets: Query[]): boolean {
  const own = assetIdsIn(assetQueriesOf(scan));
  return assetIdsIn(assets).every((id) => own.includes(id));
}

/** A scan whose record names no asset may have tested any. */
export const mayCover = (scan: Scan, assets: Query[]): boolean =>
  assetQueriesOf(scan).length === 0 || covers(scan, assets);

/** The scans of any of these assets. With none, those of the workspace. */
export function scansOf(api: Api, assets: Query[], more: Query, limit?: number): Promise<Scan[]> {
  const read = async (asset: Query): Promise<Scan[]> => {
    const scans = await listScans(api, { query: { ...asset, ...more, ...NEWEST_FIRST }, limit }).all();
    return scans.filter((scan) => mayCover(scan, [asset]));
  };
  return ofEachAsset(assets, read);
}

/** A scan's full record embeds all its findings. With more than this many, its list row is used instead. */
const MAX_CARRIED = 1000;

export async function inFullUnlessLarge(api: Api, row: Scan): Promise<Scan> {
  return countsOf(row).total > MAX_CARRIED ? row : getScan(api, row.id);
}

/** A scan by its id. A recent, large one is taken from the list, to avoid downloading all its findings. */
export async function outlineOf(api: Api, id: string): Promise<Scan> {
  const newest = await scansOf(api.quietly.with({ tries: 1 }), [], {}, MAX_PAGE_SIZE).catch(unlessStopped);
  return inFullUnlessLarge(api, newest?.find((scan) => scan.id === id) ?? { id });
}

/** False for a supply-chain scan, which tests only the dependencies. */
export const isPentest = async (api: Api, scan: Scan): Promise<boolean> =>
  !isSupplyChain(scan) && !(await countsOnlyDependencies(api, scan));

async function newestPentest(api: Api, scans: Scan[]): Promise<Scan | undefined> {
  for (const scan of scans.toSorted((a, b) => startOf(b) - startOf(a) || 0)) {
    if (await isPentest(api, scan)) return scan;
  }
  return undefined;
}

/** Only a supply-chain scan includes dependency findings in its counts. */
async function countsOnlyDependencies(api: Api, scan: Scan): Promise<boolean> {
  const { total } = countsOf(scan);
  if (total === 0 || !hasSource(scan)) return false;
  const countOf = async (finding_type?: string): Promise<number | undefined> => {
    const pages = listFindings(api.quietly, { query: { scan_id: scan.id, finding_type } }, 1);
    return pages.all().then(() => pages.total, ignoring(Exit.denied));
  };
  return (await countOf()) === 0 && (await countOf("dependency")) === total;
}

/** The newest pentest, whatever its status: an older one must not stand in for one that has failed or still runs. */
export async function latestScan(api: Api, assets: Query[]): Promise<Scan | undefined> {
  return newestPentest(api, await scansOf(api, assets, {}, MAX_PAGE_SIZE));
}

/** The last completed scan before this one that has exactly its assets, and the same repository's upload or none. */
export async function previousScan(api: Api, scan: Scan): Promise<Scan | undefined> {
  const assets = assetQueriesOf(scan);
  const source = originOf(scan)?.key;
  if (assets.length === 0 && !source) return undefined;
  const scans = await scansOf(api, assets.slice(0, 1), { status: "completed" });
  const isAlike = (other: Scan): boolean =>
    originOf(other)?.key === source && covers(other, assets) && covers(scan, assetQueriesOf(other));
  return newestPentest(
    api,
    scans.filter((other) => other.status === "completed" && isBefore(other, scan) && isAlike(other)),
  );
}
