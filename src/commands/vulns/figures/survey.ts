import type { Finding } from "../../../api/findings.ts";
import type { Scan } from "../../../api/scans.ts";
import type { Context } from "../../../cli/context.ts";
import type * as flag from "../../../cli/flags.ts";
import { lookUp } from "../../../cli/steps/look-up.ts";
import {
  BESIDE_TYPE_FILTER,
  DEPENDENCIES_LEFT_OUT,
  dependenciesOf,
} from "../../../domain/findings/flags/dependencies.ts";
import { FILTER_FLAGS, resolveFilter } from "../../../domain/findings/flags/filters.ts";
import { nameOf } from "../../../domain/findings/reference.ts";
import { requireScan } from "../../../domain/scans/flags/filter.ts";
import { loginProblem } from "../../../domain/scans/login.ts";
import { outlineOf } from "../../../domain/scans/related.ts";
import {
  cachedReader,
  limitsOf,
  RULE_FLAGS,
  rulesOf,
  slaFlags,
} from "../../../domain/vulnerabilities/flags.ts";
import { type Rules, vulnerabilitiesIn } from "../../../domain/vulnerabilities/model.ts";
import { listWithScan } from "../../../domain/vulnerabilities/of-scan.ts";
import { Reader } from "../../../domain/vulnerabilities/reader.ts";
import { vulnerabilitiesMatching } from "../../../domain/vulnerabilities/search.ts";
import { countOf } from "../../../domain/vulnerabilities/views.ts";
import { Exit, ignoring } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import { textOf } from "../../../terminal/view.ts";
import { firstOf, present } from "../../../terminal/words.ts";
import { untested } from "../check/untested.ts";
import { describeFilter, unattributedNote } from "../filters.ts";
import { type Counted, statsOf } from "./stats.ts";

export const FIGURE_FLAGS = {
  ...slaFlags("Also show what has been open for longer than its severity allows"),
  ...RULE_FLAGS,
  ...BESIDE_TYPE_FILTER,
  ...FILTER_FLAGS,
};

export interface Figures extends Counted {
  /** What the filters name. */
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
  const [reader, rules] = [cachedReader(context, api), rulesOf(context, input)];
  const dependencies = dependenciesOf(input);
  // The time to fix and the snoozes come from those that are not open.
  const { vulnerabilities, lacksDependencies } = await context.progress.during("Reading the findings", () =>
    vulnerabilitiesMatching(reader, filter, rules, dependencies, { ofAnyStatus: true, withFixTimes: true }),
  );
  if (vulnerabilities.length === 0 && scanId) await requireScan(context, api, scanId);
  const sla = limitsOf(context, input);
  const { stats, counted } = statsOf(vulnerabilities, { statuses, sla, now: context.clock.now() });
  const quietly = new Reader(api.quietly, reader.options);
  const scan = scanId ? await lookUp(context, "--scan", outlineOf(quietly.api, scanId)) : undefined;
  const gaps = scanId
    ? []
    : await untested(quietly.api, filter, { requireLogin: true }).catch(ignoring(Exit.denied));
  const problems = present([scan && problemOf(scan), ...(gaps ?? []).map(({ problem }) => problem)]);
  const warnings = present([
    ...problems.map((problem) => `Findings may be missing, since ${problem}.`),
    scan?.status === "completed" && (await lookUp(context, "--scan", leftOpenBefore(quietly, rules, scan))),
  ]);
  for (const warning of warnings) context.say.warn(warning);

  const notes = present([
    await unattributedNote(api, counted, filter),
    lacksDependencies && DEPENDENCIES_LEFT_OUT,
    dependencies === "left out" && "Dependency findings are left out.",
    !rules.skipRepeats && "A vulnerability is counted once for each scan that has reported it.",
  ]);
  return {
    stats: {
      ...stats,
      dependencies_left_out: lacksDependencies || dependencies === "left out" || undefined,
      warnings: warnings.length > 0 ? warnings : undefined,
    },
    counted,
    subject: describeFilter(filter),
    kind: statuses?.join(" or ") ?? "open",
    notes,
    rules,
    reader,
  };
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
