import {
  FINDING_STATUSES,
  FINDING_TYPES,
  type FindingFilter,
  SEVERITIES,
  severitiesFrom,
} from "../../../api/findings.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import type { Api } from "../../../http/client.ts";
import { timeRange } from "../../../input/time.ts";
import { fold } from "../../../input/values.ts";
import { textOf } from "../../../terminal/view.ts";
import {
  assetFilters,
  assetLists,
  type NamedAssets,
  namesOf,
  queryOf,
  resolveAssets,
} from "../../assets/flags/filters.ts";
import { isLatest, scans } from "../../scans/flags/catalog.ts";
import { findLatest } from "../../scans/flags/filter.ts";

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
  ...assetLists((noun) => `Only the findings of this ${noun}, by id or name; repeat for more`),
  ...assetFilters((noun) => `Only the findings of this one ${noun}, by id or name`),
});

export type FilterInput = flag.Parsed<typeof FILTER_FLAGS>;

export function hasFilter(input: FilterInput): boolean {
  return Object.keys(FILTER_FLAGS).some((key) => [input[key as keyof FilterInput] ?? []].flat().length > 0);
}

/** The filters, with all that they name looked up. */
export interface Filtered extends FindingFilter {
  named: NamedAssets[];
  scanId?: string;
}

/** With `mustKnow`, an asset that cannot be looked up is an error. */
export async function resolveFilter(
  context: Context,
  api: Api,
  input: FilterInput,
  mustKnow = false,
): Promise<Filtered> {
  const [from, to] = timeRange(input);
  const named = await resolveAssets(context, api, input, mustKnow);
  const scanId = isLatest(input.scan) ? (await findLatest(context, api, named)).id : input.scan;
  const query = {
    scan_id: scanId,
    severity: (input.minSeverity ? severitiesFrom(input.minSeverity) : input.severity)?.join(","),
    search: input.search,
    finding_type: input.findingType,
    from,
    to,
  };
  return { query, statuses: input.status, assets: named.map(queryOf), named, scanId };
}

/** "shop.acme.example; scan scan_1; severity critical, high", or that there is no filter. */
export function describeFilter(
  { named, query, statuses }: Filtered,
  everything = "the whole workspace",
): string {
  const { scan_id: scan, severity, finding_type: type, search, from, to } = query;
  const parts = {
    scan,
    severity: severity && String(severity).split(","),
    status: statuses,
    type,
    search,
    from,
    to,
  };
  const given = Object.entries(parts).flatMap(([name, value]) => (value ? `${name} ${textOf(value)}` : []));
  return [namesOf(named), ...given].filter(Boolean).join("; ") || everything;
}
