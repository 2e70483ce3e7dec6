import { allFindings } from "../../../api/findings.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import type { Flag } from "../../../cli/input.ts";
import { lookUp } from "../../../cli/steps/look-up.ts";
import { Details } from "../../../domain/findings/details.ts";
import {
  describeFilter,
  FILTER_FLAGS,
  INCLUDE_DEPENDENCIES,
  resolveFilter,
} from "../../../domain/findings/flags/filters.ts";
import { warnOfStrays } from "../../../domain/findings/flags/strays.ts";
import { leftBehindCaveat, signInCaveat } from "../../../domain/scans/caveats.ts";
import { requireScan } from "../../../domain/scans/flags/filter.ts";
import { outlineOf } from "../../../domain/scans/related.ts";
import { readResults } from "../../../domain/scans/results.ts";
import { leftBehind } from "../../../domain/vulnerabilities/left-behind.ts";
import { type Limits, parseLimits } from "../../../domain/vulnerabilities/sla.ts";
import { matchFlag } from "../../../domain/vulnerabilities/views.ts";
import type { Api } from "../../../http/client.ts";
import { textOf } from "../../../terminal/view.ts";
import { present } from "../../../terminal/words.ts";
import { type Survey, survey } from "./stats.ts";

export function slaFlag(help: string): Flag<Limits | undefined> {
  return flag.several("limits", `${help}, such as critical=7d,high=30d`, parseLimits);
}

export const SURVEY_FLAGS = {
  sla: slaFlag("Also show the findings that have been open for longer than the limit for their severity"),
  includeDependencies: { ...INCLUDE_DEPENDENCIES, conflicts: ["findingType"] },
  skipRepeats: flag.toggle(
    "Count a vulnerability only once if several scans report it, as the oldest of its most severe findings",
  ),
  match: matchFlag({ needs: ["skipRepeats"] }),
  ...FILTER_FLAGS,
};

export interface Surveyed extends Survey {
  /** What the filters name. */
  subject: string;
  /** What is counted: "open", or the statuses that were named. */
  kind: string;
  /** What the figures leave out. */
  notes: string[];
  /** Why the named scan may have too few findings. */
  warnings: string[];
  details: Details;
}

export async function takeSurvey(
  context: Context,
  api: Api,
  input: flag.Parsed<typeof SURVEY_FLAGS>,
): Promise<Surveyed> {
  const filter = await resolveFilter(context, api, input);
  const details = new Details(api);
  const { statuses, scanId } = filter;
  const found = await context.progress.during("Reading the findings", async () => {
    // The time to fix and the snoozes come from findings of other statuses.
    const matches = await allFindings(api, {
      ...filter,
      statuses: undefined,
      withDependencies: input.includeDependencies,
    });
    if (matches.length === 0 && scanId) await requireScan(context, api, scanId);
    return survey(details, matches, {
      statuses,
      sla: input.sla,
      skipRepeats: input.skipRepeats ? input.match : undefined,
    });
  });
  warnOfStrays(context, found.findings, filter);
  const warnings = (scanId && (await lookUp(context, "--scan", doubtsAbout(details, scanId)))) || [];
  for (const warning of warnings) context.say.warn(warning);

  const scans = new Set(found.findings.map(({ scan_id }) => scan_id).filter(Boolean)).size;
  const counted = input.skipRepeats
    ? "once, except among those that are fixed or set aside"
    : "for each of them";
  const notes = present([
    !input.includeDependencies && !input.findingType && "Dependency findings are not counted.",
    scans > 1 &&
      `The findings come from ${scans} scans. A vulnerability that several report is counted ${counted}.`,
  ]);
  const kind = statuses?.join(" or ") ?? "open";
  return { ...found, subject: describeFilter(filter), kind, notes, warnings, details };
}

async function doubtsAbout(details: Details, scanId: string): Promise<string[]> {
  const api = details.api.quietly;
  const scan = await outlineOf(api, scanId);
  if (scan.status !== "completed") {
    return [
      `The scan ${scan.id} has not completed (it is ${textOf(scan.status)}), so findings may be missing.`,
    ];
  }
  const others = await leftBehind(
    { details, match: "loose" },
    await readResults(api, scan),
    () => true,
    false,
  );
  const left = others.length > 0 && `${leftBehindCaveat(others)} Those are not counted here.`;
  return present([signInCaveat(scan), left]);
}
