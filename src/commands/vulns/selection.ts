import { type Finding, UNRESOLVED_STATUSES } from "../../api/findings.ts";
import type { Context } from "../../cli/context.ts";
import { allWithDependencies } from "../../domain/findings/dependencies.ts";
import {
  prepareSelection,
  type SelectionInput,
  withoutUnattributed,
} from "../../domain/findings/flags/selection.ts";
import {
  asSelected,
  MAX_SELECTION,
  type Matcher,
  type Selected,
  withinLimit,
} from "../../domain/findings/selection.ts";
import { byRisk } from "../../domain/findings/severity.ts";
import { findingView, NOTHING_SELECTED, severityCounts } from "../../domain/findings/views/finding.ts";
import type { Api } from "../../http/client.ts";
import { textOf } from "../../terminal/view.ts";
import { plural, tally } from "../../terminal/words.ts";

const MAX_SHOWN = 10;

/** Shows what a command would change: everything on stdout for a dry run, and otherwise the worst few on stderr. */
export async function showSelection(context: Context, selected: Finding[], dryRun: boolean): Promise<void> {
  const { out, say } = context;
  const statuses = tally(selected.map(({ status }) => textOf(status))).join(", ");
  const total = `${plural(selected.length, "finding")}: ${severityCounts(selected)}; ${statuses}`;
  const view = { ...findingView(selected), empty: NOTHING_SELECTED };
  if (dryRun) {
    if (selected.length === 0 && out.listFormat !== "table") say.note(NOTHING_SELECTED);
    return out.list(selected, { ...view, summary: selected.length > 0 ? [total] : [] });
  }
  const more = selected.length > MAX_SHOWN ? `. The ${MAX_SHOWN} worst are shown; --dry-run lists all.` : "";
  const worst = selected.toSorted(byRisk).slice(0, MAX_SHOWN);
  say.rendered(`${await context.sideTable(worst, { ...view, summary: [total + more] })}\n`);
}

/** The findings that a change applies to. */
export async function select(
  context: Context,
  api: Api,
  input: SelectionInput,
  match: Matcher,
): Promise<Selected[]> {
  const makeSelection = await prepareSelection(context, api, input, match);
  return withoutUnattributed(context, await makeSelection());
}

/** Selects every finding that a filter matches, whatever the state of its vulnerability. */
export function eachFinding(api: Api): Matcher {
  return async (filter, dependencies) => {
    const wanted = { ...filter, statuses: filter.statuses ?? UNRESOLVED_STATUSES };
    const { rows, lacksDependencies } = await allWithDependencies(api, wanted, dependencies, {
      limit: MAX_SELECTION + 1,
    });
    withinLimit(rows.length);
    return { selected: rows.map(asSelected), lacksDependencies };
  };
}
