import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import type { Flag } from "../../../cli/input.ts";
import { Details } from "../../../features/findings/details.ts";
import { type Limits, parseLimits } from "../../../features/findings/sla.ts";
import { type Survey, survey } from "../../../features/findings/stats.ts";
import type { Api } from "../../../http/client.ts";
import { requireScan } from "../../scans/parts/filter.ts";
import { describeFilter, FILTER_FLAGS, readMatches, resolveFilter, warnOfStrays } from "./filters.ts";

export function slaFlag(help: string): Flag<Limits | undefined> {
  return flag.several("limits", `${help}, such as critical=7d,high=30d`, parseLimits);
}

export const SURVEY_FLAGS = {
  sla: slaFlag("Also show the findings that have been open for longer than their limit"),
  includeDependencies: flag.toggle("Count dependency findings too", {
    conflicts: ["findingType"],
    scopes: [{ scope: "dependencies:read" }],
  }),
  ...FILTER_FLAGS,
};

export interface Surveyed extends Survey {
  /** What the filters name. */
  subject: string;
  /** What is counted: "open", or the statuses that were named. */
  kind: string;
  /** What the figures leave out. */
  notes: string[];
  details: Details;
}

export async function takeSurvey(
  context: Context,
  api: Api,
  input: flag.Parsed<typeof SURVEY_FLAGS>,
): Promise<Surveyed> {
  const filter = await resolveFilter(context, api, input);
  const details = new Details(api);
  const found = await context.progress.during("Reading the findings", async () => {
    // The time to fix and the snoozes come from findings of other statuses.
    const matches = await readMatches(api, { ...filter, statuses: undefined }, input.includeDependencies);
    if (matches.length === 0 && filter.scanId) await requireScan(context, api, filter.scanId);
    return survey(details, matches, { statuses: input.status, sla: input.sla });
  });
  warnOfStrays(context, found.findings, filter);
  const scans = new Set(found.findings.map(({ scan_id }) => scan_id).filter(Boolean)).size;
  const notes = [
    !input.includeDependencies && !input.findingType && "Dependency findings are not counted.",
    scans > 1 &&
      `The findings come from ${scans} scans. A vulnerability that several of them report is counted for each of them.`,
  ].filter((note) => typeof note === "string");
  return {
    ...found,
    subject: describeFilter(filter),
    kind: input.status?.join(" or ") ?? "open",
    notes,
    details,
  };
}
