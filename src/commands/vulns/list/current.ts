import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import { limitOf, showSome } from "../../../cli/steps/listing.ts";
import { DEPENDENCIES_LEFT_OUT } from "../../../domain/findings/flags/dependencies.ts";
import type { Filtered } from "../../../domain/findings/flags/filters.ts";
import { findingRowsView, severityCounts } from "../../../domain/findings/views/finding.ts";
import { limitsOf, MODEL_OPERATIONS, slaFlags } from "../../../domain/vulnerabilities/flags.ts";
import { isOverdue } from "../../../domain/vulnerabilities/sla.ts";
import { MATCHING_FLAGS, NO_LIMITS, readMatching } from "../../../domain/vulnerabilities/steps/matching.ts";
import { comparedJson, comparedOf, countOf, NOTE_COLUMN } from "../../../domain/vulnerabilities/views.ts";
import { worstFirst } from "../../../domain/vulnerabilities/vulnerability.ts";
import { usageError } from "../../../errors.ts";
import type { Api } from "../../../http/client.ts";
import type { Narrow } from "./place.ts";

const overdue = flag.toggle("Only those that have been open for longer than their severity allows");

export const CURRENT_FLAGS = flag.section("What is open now", {
  current: flag.toggle("List each open vulnerability once, worst first", {
    conflicts: ["sortBy", "sortOrder"],
    scopes: [
      { scope: "scans:read", isSpare: true },
      { scope: "dependencies:read", isSpare: true },
    ],
    operations: MODEL_OPERATIONS,
  }),
  sla: { ...slaFlags("How long each severity may stay open").sla, needs: ["overdue"] },
  ...flag.each({ overdue, ...MATCHING_FLAGS }, () => ({ needs: ["current"] })),
});

export async function listCurrent(
  context: Context,
  api: Api,
  filter: Filtered,
  input: flag.Parsed<typeof CURRENT_FLAGS>,
  narrow?: Narrow,
): Promise<void> {
  const { out, say, clock } = context;
  const limits = input.overdue ? limitsOf(context, { ...input, noSla: false }) : undefined;
  if (input.overdue && !limits) throw usageError("--overdue needs limits", NO_LIMITS);
  const { vulnerabilities, lacksDependencies, rules } = await readMatching(context, api, filter, input);
  const kept = await narrow?.(vulnerabilities.map(({ newest }) => newest.finding));
  const rows = vulnerabilities
    .filter(({ newest }) => kept?.has(newest.finding) ?? true)
    .filter((one) => !limits || isOverdue(one, limits, clock.now()))
    .sort(worstFirst)
    .map(comparedOf);

  const kind = input.overdue ? "overdue" : (filter.statuses?.join(" or ") ?? "open");
  const total = `${countOf(rules, rows.length, kind)}: ${severityCounts(rows.map(({ finding }) => finding))}`;
  const view = {
    ...findingRowsView(rows, [NOTE_COLUMN], input.overdue),
    empty: `No vulnerability is ${kind}.`,
    summary: rows.length > 0 && out.isForPeople ? [total] : [],
  };
  const dependencies_left_out = lacksDependencies || undefined;
  await showSome(context, rows, limitOf(context), view, rows.length, (row) => ({
    ...comparedJson(row),
    dependencies_left_out,
  }));
  if (lacksDependencies) say.line(DEPENDENCIES_LEFT_OUT);
}
