import type { Finding } from "../../../api/findings.ts";
import type { Scan } from "../../../api/scans.ts";
import type { Context } from "../../../cli/context.ts";
import type * as flag from "../../../cli/flags.ts";
import { lookUp } from "../../../cli/steps/look-up.ts";
import { Exit, ignoring } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { textOf } from "../../../terminal/view.ts";
import { firstOf, present } from "../../../terminal/words.ts";
import { DEPENDENCIES_LEFT_OUT } from "../../findings/flags/dependencies.ts";
import { FILTER_FLAGS, type Filtered, resolveFilter } from "../../findings/flags/filters.ts";
import { nameOf } from "../../findings/reference.ts";
import { loginProblem } from "../../scans/login.ts";
import { outlineOf } from "../../scans/related.ts";
import { untested } from "../../scans/steps/untested.ts";
import { limitsOf, slaFlags } from "../flags.ts";
import { type Rules, vulnerabilitiesIn } from "../model.ts";
import { listWithScan } from "../of-scan.ts";
import { Reader } from "../reader.ts";
import { hasStatus } from "../search.ts";
import { type Stats, statsOf } from "../stats.ts";
import { countOf } from "../views.ts";
import { type Vulnerability, worstFirst } from "../vulnerability.ts";
import { describeFilter, MATCHING_FLAGS, readMatching, unattributedNote } from "./matching.ts";

export const FIGURE_FLAGS = {
  ...slaFlags("Also show what has been open for longer than its severity allows"),
  ...MATCHING_FLAGS,
  ...FILTER_FLAGS,
};

export interface Figures {
  stats: Stats;
  /** Worst first: the open vulnerabilities, or those with the statuses that were named. */
  counted: Vulnerability[];
  /** Of any state. */
  all: Vulnerability[];
  filter: Filtered;
  subject: string;
  /** What is counted: "open", or the statuses that were named. */
  kind: string;
  /** What the figures leave out, or take in. */
  notes: string[];
  rules: Rules;
  reader: Reader;
}

export async function gatherFigures(
  context: Context,
  api: Api,
  input: flag.Parsed<typeof FIGURE_FLAGS>,
): Promise<Figures> {
  const filter = await resolveFilter(context, api, input);
  const { statuses, scanId } = filter;
  // The time to fix and the snoozes come from those that are not open.
  const options = { ofAnyStatus: true, withFixTimes: true };
  const { vulnerabilities, lacksDependencies, reader, rules } = await readMatching(
    context,
    api,
    filter,
    input,
    options,
  );
  const counted = vulnerabilities.filter((one) => hasStatus(one, statuses)).sort(worstFirst);
  const stats = statsOf(vulnerabilities, counted, {
    ...rules,
    sla: limitsOf(context, input),
    now: context.clock.now(),
  });
  const gaps = scanId
    ? []
    : await untested(api.quietly, filter, { requireLogin: true }).catch(ignoring(Exit.denied));
  const warnings = [
    ...(gaps ?? []).map(({ problem }) => mayBeMissing(problem)),
    ...(await scanWarnings(context, reader, rules, scanId)),
  ];
  for (const warning of warnings) context.say.warn(warning);

  const notes = present([
    await unattributedNote(api, counted, filter),
    lacksDependencies && DEPENDENCIES_LEFT_OUT,
    input.noIncludeDependencies && "Dependency findings are left out.",
    !rules.skipRepeats && "A vulnerability is counted once for each scan that has reported it.",
  ]);
  stats.dependencies_left_out = lacksDependencies || input.noIncludeDependencies || undefined;
  if (warnings.length > 0) stats.warnings = warnings;
  const kind = statuses?.join(" or ") ?? "open";
  return {
    stats,
    counted,
    all: vulnerabilities,
    filter,
    subject: describeFilter(filter),
    kind,
    notes,
    rules,
    reader,
  };
}

const mayBeMissing = (problem: string): string => `Findings may be missing, since ${problem}.`;

/** Why the figures of the scan that --scan names may look better than its assets are. */
export async function scanWarnings(
  context: Context,
  { api, options }: Reader,
  rules: Rules,
  scanId?: string,
): Promise<string[]> {
  const scan = scanId && (await lookUp(context, "--scan", outlineOf(api.quietly, scanId)));
  if (!scan) return [];
  const problem = problemOf(scan);
  const earlier =
    scan.status === "completed" &&
    (await lookUp(context, "--scan", leftOpenBefore(new Reader(api.quietly, options), rules, scan)));
  return present([problem && mayBeMissing(problem), earlier]);
}

const problemOf = (scan: Scan): string | undefined =>
  scan.status === "completed"
    ? loginProblem(scan)
    : `the scan ${scan.id} has not completed (it is ${textOf(scan.status)})`;

/** A warning that the figures of one scan look better than its assets are, if earlier scans left more open. */
async function leftOpenBefore(reader: Reader, rules: Rules, scan: Scan): Promise<string | undefined> {
  const { isEarlier, ...listing } = await listWithScan(reader, scan, [], { dependencies: "if allowed" });
  const isWanted = (finding: Finding): boolean => finding.status !== "fixed" && isEarlier(finding);
  const earlier = await vulnerabilitiesIn(reader, listing, { ...rules, skipRepeats: true }, { isWanted });
  const names = earlier
    .filter(({ open }) => open.some(({ finding }) => isEarlier(finding)))
    .filter(({ occurrences }) => !occurrences.some(({ finding }) => finding.scan_id === scan.id))
    .map(({ newest }) => nameOf(newest.finding));
  if (names.length === 0) return undefined;
  const count = countOf({ skipRepeats: true }, names.length);
  return `Earlier scans of these assets left ${count} open that this scan did not report, and --scan does not count: ${firstOf(names, 5)}.`;
}
