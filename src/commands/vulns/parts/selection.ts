import { assetName } from "../../../api/assets.ts";
import { FINDING_STATUSES, type Finding, SEVERITIES } from "../../../api/findings.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import { chooseRecord } from "../../../cli/steps/choosing.ts";
import { usageError } from "../../../errors.ts";
import { findingName } from "../../../features/findings/reference.ts";
import { type Selected, selectByFilter, selectByName } from "../../../features/findings/selection.ts";
import type { Api } from "../../../http/client.ts";
import { assetNames } from "../../../input/address.ts";
import { shapeOf } from "../../../input/id-shape.ts";
import { textOf } from "../../../terminal/view.ts";
import { type NamedAssets, resolveAssets } from "../../assets/parts/filters.ts";
import { requireScan } from "../../scans/parts/filter.ts";
import { findings, NAMES_FINDINGS } from "./catalog.ts";
import {
  FILTER_FLAGS,
  type FilterInput,
  filterOf,
  hasFilter,
  narrowedTo,
  noteDependencies,
} from "./filters.ts";

const NAMES = flag.list(
  "finding",
  "Findings, by id, display number or link; - reads them from stdin",
  NAMES_FINDINGS,
);

export const findingNames = flag.asked(
  flag.argument<string[]>({
    ...NAMES,
    parse(typed, name, around) {
      refuseRow(typed);
      return NAMES.parse(typed, name, around);
    },
  }),
);

const STATES: readonly string[] = [...SEVERITIES, ...FINDING_STATUSES];

/** A row that `xargs` passed on, whole or in words. A stray number in it would name an unrelated finding. */
function refuseRow(typed: string[]): void {
  const lists = typed.map((word) => word.split(/[\s,]+/).filter(Boolean));
  const has = (words: string[], shape: string): boolean => words.some((word) => shapeOf(word) === shape);
  const all = lists.flat();
  const isRow =
    lists.some((words) => has(words, "number") && has(words, "text")) ||
    (has(all, "number") && all.some((word) => STATES.includes(word.toLowerCase())));
  if (isRow) {
    throw usageError(
      `"${typed.join(" ").slice(0, 60)}" has both numbers and words, so it may not be a list of findings`,
    );
  }
}

const SELECTORS = flag.each(
  { ...FILTER_FLAGS, all: flag.toggle("Every open and in-progress finding") },
  ({ scopes = [] }) => ({
    heading: "Filters, instead of naming the findings",
    scopes: [{ scope: "vulnerabilities:read", when: "with a filter" }, ...scopes],
  }),
);

export const SELECTION_FLAGS = { ids: { ...findingNames, unless: Object.keys(SELECTORS) }, ...SELECTORS };

/** The findings that were typed, or that come from stdin, or the one that a person picks. */
export async function selectNamed(context: Context, api: Api, typed: string[]): Promise<Selected[]> {
  let names = typed.length > 0 ? typed : [(await chooseRecord(context, api, findings)).id];
  if (typed.includes("-")) {
    if (typed.length > 1) throw usageError("give ids as arguments or on stdin (-), not both");
    const bytes = await context.read("-", { what: "the id list", maxBytes: 64 * 2 ** 20 });
    names = (await import("../../../input/id-list.ts")).parseIdList(bytes);
  }
  return selectByName(names.map((name) => findingName(name, api.options.baseUrl)));
}

/** Takes from stdin or a person all that a selection needs, and resolves with the function that completes it. */
export async function prepareSelection(
  context: Context,
  api: Api,
  input: flag.Parsed<typeof SELECTION_FLAGS>,
): Promise<() => Promise<Selected[]>> {
  const byFilter = input.all || hasFilter(input);
  if (byFilter && input.ids.length > 0) throw usageError("name findings by id or by filter, not both");
  if (byFilter)
    return () => context.progress.during("Finding the matches", () => selectMatches(context, api, input));
  if (input.ids.length === 0) {
    context.ask.requirePerson(
      "the findings: give ids, - for ids on stdin, a filter such as --scan, or --all",
    );
  }
  const named = await selectNamed(context, api, input.ids);
  return async () => named;
}

async function selectMatches(context: Context, api: Api, input: FilterInput): Promise<Selected[]> {
  const filter = filterOf(input);
  const assets = await resolveAssets(context, api, input);
  const matches = await selectByFilter(api, narrowedTo(filter, assets));
  if (matches.length === 0 && input.scan) await requireScan(context, api, input.scan);
  noteDependencies(context, input, matches.length);
  if (!assets.domain && !assets.repository) return matches;
  return matches.map((match) => ({ ...match, isStray: !!match.finding && isStray(match.finding, assets) }));
}

/** A finding has no published field for its asset, so one that has none is told by its target. */
function isStray(finding: Finding, assets: NamedAssets): boolean {
  const target = textOf(finding.target).toLowerCase();
  return Object.entries(assets).some(([type, asset]) => {
    if (!asset) return false;
    if (`${type}_id` in finding) return finding[`${type}_id`] !== asset.id;
    const [name = ""] = assetNames(assetName(asset).toLowerCase());
    return target === "" || (assetName(asset) !== asset.id && !target.includes(name));
  });
}
