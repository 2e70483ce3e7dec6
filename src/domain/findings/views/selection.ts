import type { Finding } from "../../../api/findings.ts";
import type { Context } from "../../../cli/context.ts";
import { textOf } from "../../../terminal/view.ts";
import { plural, tally } from "../../../terminal/words.ts";
import { byRisk } from "../severity.ts";
import { findingView, severityCounts } from "./finding.ts";

export const NOTHING_SELECTED = "No findings are selected.";

const MOST_SHOWN = 10;

/** The findings that a command would act on: all on stdout for a dry run, and else the worst few on stderr. */
export async function showSelection(context: Context, selected: Finding[], dryRun: boolean): Promise<void> {
  const { out, say } = context;
  const statuses = tally(selected.map(({ status }) => textOf(status))).join(", ");
  const total = `${plural(selected.length, "finding")}: ${severityCounts(selected)}; ${statuses}`;
  const view = { ...findingView(selected), empty: NOTHING_SELECTED };
  if (dryRun) {
    if (selected.length === 0 && out.listFormat !== "table") say.note(NOTHING_SELECTED);
    return out.list(selected, { ...view, summary: selected.length > 0 ? [total] : [] });
  }
  const summary = [
    selected.length > MOST_SHOWN
      ? `${total}. The ${MOST_SHOWN} worst are shown; --dry-run lists all.`
      : total,
  ];
  const worst = selected.toSorted(byRisk).slice(0, MOST_SHOWN);
  say.rendered(`${await context.sideTable(worst, { ...view, summary })}\n`);
}
