import type { Api } from "../../api/client.ts";
import { usageError } from "../../errors.ts";
import { type Selected, selectByFilter, selectByName } from "../../findings/selection.ts";
import type { Context } from "../context.ts";
import * as flag from "../flags.ts";
import { pickFinding } from "../pickers.ts";
import { FILTER_FLAGS, filterOf, hasFilter } from "./filters.ts";

export const findingNames = flag.argument(
  flag.list("id", "Findings, by id or display number; - reads them from stdin"),
  "many",
);

export const SELECTION_FLAGS = {
  ids: findingNames,
  ...FILTER_FLAGS,
  all: flag.toggle("Every open and in-progress finding"),
};

export async function selectNamed(context: Context, names: string[]): Promise<Selected[]> {
  if (!names.includes("-")) return selectByName(names);
  if (names.length > 1) throw usageError("give ids as arguments or on stdin (-), not both");
  const bytes = await context.read("-", { what: "the id list", maxBytes: 64 * 2 ** 20 });
  return selectByName((await import("../../input/id-list.ts")).parseIdList(bytes));
}

export async function select(
  context: Context,
  api: Api,
  input: flag.Parsed<typeof SELECTION_FLAGS>,
): Promise<Selected[]> {
  const byFilter = input.all || hasFilter(input);
  if (byFilter && input.ids.length > 0) throw usageError("name findings by id or by filter, not both");
  if (byFilter) {
    return context.progress.during("Finding the matches", () => selectByFilter(api, filterOf(input)));
  }
  if (input.ids.length > 0) return selectNamed(context, input.ids);
  context.ask.requirePerson("the findings: give ids, - for ids on stdin, a filter such as --scan, or --all");
  return selectByName([await pickFinding(context, api)]);
}
