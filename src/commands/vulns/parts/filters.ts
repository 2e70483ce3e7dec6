import {
  FINDING_STATUSES,
  FINDING_TYPES,
  type FindingFilter,
  SEVERITIES,
  severitiesFrom,
} from "../../../api/findings.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import { usageError } from "../../../errors.ts";
import { fold } from "../../../input/values.ts";
import { assetFilters, type NamedAssets } from "../../assets/parts/filters.ts";
import { scans } from "../../scans/parts/catalog.ts";

export const FILTER_FLAGS = flag.section("Filters", {
  scan: flag.reference("scan", "Only the findings of this scan", {
    completes: scans,
    operations: ["GET /scans/{scanId}", ...scans.operations],
  }),
  severity: flag.choices("severity", "Only these severities", SEVERITIES),
  minSeverity: flag.choice("severity", "Only this severity and above", SEVERITIES, {
    conflicts: ["severity"],
  }),
  status: flag.choices("status", "Only these statuses", FINDING_STATUSES),
  search: flag.text("text", "Only findings with this in their title, target or display number"),
  findingType: flag.choice(
    "type",
    "Only this type, which is the one way to see dependency findings",
    FINDING_TYPES,
    {
      scopes: [
        {
          scope: "dependencies:read",
          when: "with --finding-type dependency",
          onlyFor: (type) => fold(type) === "dependency",
        },
      ],
    },
  ),
  from: flag.time("Only findings of scans since this time, or age such as 7d"),
  to: flag.endTime("Only findings of scans up to this time or age; a date includes its whole day"),
  ...assetFilters(
    (noun) => `Only the findings of this ${noun}, by id or name, and any old ones that have no asset`,
  ),
});

export type FilterInput = flag.Parsed<typeof FILTER_FLAGS>;

/** `--from` and `--to`, as the API takes them. */
export function timeRange({ from, to }: { from?: number; to?: number }): (string | undefined)[] {
  if ((from ?? -Infinity) > (to ?? Infinity)) {
    throw usageError("--from is later than --to, so nothing can match");
  }
  return [from, to].map((time) => (time === undefined ? undefined : new Date(time).toISOString()));
}

export function hasFilter(input: FilterInput): boolean {
  return Object.keys(FILTER_FLAGS).some((key) => input[key as keyof FilterInput] !== undefined);
}

/** Fails on flags that contradict each other. The assets need a look-up first, so `narrowedTo` adds them. */
export function filterOf(input: FilterInput): FindingFilter {
  const [from, to] = timeRange(input);
  return {
    statuses: input.status,
    query: {
      scan_id: input.scan,
      severity: (input.minSeverity ? severitiesFrom(input.minSeverity) : input.severity)?.join(","),
      search: input.search,
      finding_type: input.findingType,
      from,
      to,
    },
  };
}

export function narrowedTo(
  { query, statuses }: FindingFilter,
  { domain, repository }: NamedAssets,
): FindingFilter {
  return { statuses, query: { ...query, domain_id: domain?.id, repository_id: repository?.id } };
}

/** Says what a result leaves out, so that "nothing" is never taken for "all is well". */
export function noteDependencies({ say, out }: Context, input: FilterInput, count: number): void {
  if ((count === 0 || input.search) && !input.findingType && !out.closed) {
    say.note("Dependency findings were left out; --finding-type dependency shows those.", "muted");
  }
}
