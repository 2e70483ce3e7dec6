import { type Asset, assetName } from "../../../api/assets.ts";
import {
  FINDING_STATUSES,
  FINDING_TYPES,
  type Finding,
  type FindingFilter,
  SEVERITIES,
} from "../../../api/findings.ts";
import type { Scan } from "../../../api/scans.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import { Exit, ignoring } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { assetNames } from "../../../input/asset-names.ts";
import { timeRange } from "../../../input/time.ts";
import { fold } from "../../../input/values.ts";
import { textOf } from "../../../terminal/view.ts";
import {
  assetFilters,
  assetLists,
  type NamedAssets,
  queryOf,
  resolveAssets,
} from "../../assets/flags/filters.ts";
import { isLatest, scans } from "../../scans/flags/catalog.ts";
import { findLatest } from "../../scans/flags/filter.ts";
import { scansOf } from "../../scans/related.ts";
import { reaches } from "../severity.ts";

export const FILTER_FLAGS = flag.section("Filters", {
  scan: flag.reference(
    "scan",
    "Only the findings of this scan; latest is the newest scan, of --domain or --repo if given",
    {
      scopes: [{ scope: "scans:read", when: "with --scan latest", onlyFor: isLatest }],
      completes: scans,
      operations: ["scans.get", "findings.list", ...scans.operations],
    },
  ),
  severity: flag.choices("severity", "Only findings with these severities", SEVERITIES),
  minSeverity: flag.choice("severity", "Only findings with this severity or a higher one", SEVERITIES, {
    conflicts: ["severity"],
  }),
  status: flag.choices("status", "Only findings with these statuses", FINDING_STATUSES),
  search: flag.text("text", "Only findings with this in their title, target or display number"),
  findingType: flag.choice("type", "Only findings of this type", FINDING_TYPES, {
    scopes: [
      {
        scope: "dependencies:read",
        when: "with --finding-type dependency",
        onlyFor: (type) => fold(type) === "dependency",
      },
    ],
  }),
  from: flag.time("Only findings of scans since this date, time or age, such as 7d"),
  to: flag.endTime("Only findings of scans up to this date, time or age; a date includes its whole day"),
  ...assetLists(
    (noun) =>
      `Only the findings of this ${noun}, by id or name${noun === "domain" ? "" : ", or . for this checkout and its uploads"}; repeat for more`,
  ),
  ...assetFilters((noun) => `Only the findings of this one ${noun}, by id or name`),
});

export type FilterInput = flag.Parsed<typeof FILTER_FLAGS>;

export function hasFilter(input: FilterInput): boolean {
  return Object.keys(FILTER_FLAGS).some((key) => [input[key as keyof FilterInput] ?? []].flat().length > 0);
}

/** The filters, after their assets and their scan have been looked up. */
export interface Filtered extends FindingFilter {
  named: NamedAssets[];
  scanId?: string;
  /** Set if `--repo .` has added the findings in uploads of this checkout. */
  uploads?: { of: string; has(finding: Finding): boolean; hasScan(scan: Scan): boolean };
}

/** With `mustKnow`, an asset that cannot be looked up is an error. */
export async function resolveFilter(
  context: Context,
  api: Api,
  input: FilterInput,
  mustKnow = false,
): Promise<Filtered> {
  const resolve = (given: FilterInput): Promise<Filtered> => platformFilter(context, api, given, mustKnow);
  // The latest scan is that of an asset, which an upload is not.
  if (!namesCheckout(context) || isLatest(input.scan)) return resolve(input);
  return (await import("./checkout.ts")).withUploads(context, api, input, resolve);
}

export const namesCheckout = ({ invocation }: Context): boolean => !!invocation.typed.repo?.includes(".");

async function platformFilter(
  context: Context,
  api: Api,
  input: FilterInput,
  mustKnow: boolean,
): Promise<Filtered> {
  const { minSeverity } = input;
  const [from, to] = timeRange(input);
  const named = await resolveAssets(context, api, input, mustKnow);
  const scanId = isLatest(input.scan) ? (await findLatest(context, api, named)).id : input.scan;
  const query = {
    scan_id: scanId,
    severity: (minSeverity ? SEVERITIES.filter((one) => reaches(one, minSeverity)) : input.severity)?.join(
      ",",
    ),
    search: input.search,
    finding_type: input.findingType,
    from,
    to,
  };
  return { query, statuses: input.status, assets: named.map(queryOf), named, scanId };
}

/** A finding has no published field for its asset, so its target is compared with the asset's name. */
function isOfAsset(finding: Finding, [type, asset]: [string, Asset]): boolean {
  if (`${type}_id` in finding) return finding[`${type}_id`] === asset.id;
  const [name = ""] = assetNames(assetName(asset).toLowerCase());
  const target = textOf(finding.target).toLowerCase();
  // An asset that could not be looked up has only its id.
  if (assetName(asset) === asset.id) return target !== "";
  return assetNames(target).some((spelling) => `${spelling}/`.replace(/:\d+\//, "/").startsWith(`${name}/`));
}

/**
 * The platform's filter by asset also matches old findings that have no asset. These are their ids: they neither name
 * one of the filter's assets, nor come from a scan of one. Gates and figures count them, and changes skip them.
 */
export async function unattributedIn(
  api: Api,
  findings: Finding[],
  { named, uploads }: Filtered,
): Promise<Set<string>> {
  const isNamed = (finding: Finding): boolean =>
    named.length === 0 ||
    !!uploads?.has(finding) ||
    named.some((one) => Object.entries(one).every((asset) => isOfAsset(finding, asset)));
  const doubted = findings.filter((finding) => !isNamed(finding));
  const scans = doubted.some(({ scan_id }) => scan_id)
    ? await scansOf(api.quietly, named.map(queryOf), { include_retests: true }).catch(ignoring(Exit.denied))
    : [];
  const own = new Set<unknown>(scans?.map(({ id }) => id));
  return new Set(doubted.filter(({ scan_id }) => !own.has(scan_id)).map(({ id }) => id));
}
