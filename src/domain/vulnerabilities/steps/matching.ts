import type { Context } from "../../../cli/context.ts";
import type { Parsed } from "../../../cli/input.ts";
import type { Api } from "../../../http/client.ts";
import { textOf } from "../../../terminal/view.ts";
import { firstOf } from "../../../terminal/words.ts";
import { namesOf } from "../../assets/flags/filters.ts";
import { BESIDE_TYPE_FILTER, dependenciesOf } from "../../findings/flags/dependencies.ts";
import { type Filtered, unattributedIn } from "../../findings/flags/filters.ts";
import { requireScan } from "../../scans/flags/filter.ts";
import { cachedReader, RULE_FLAGS, rulesOf } from "../flags.ts";
import { vulnerabilitiesMatching } from "../search.ts";
import type { Vulnerability } from "../vulnerability.ts";

export const MATCHING_FLAGS = { ...RULE_FLAGS, ...BESIDE_TYPE_FILTER };

/** "shop.acme.example; scan scan_1; severity critical, high", or that there is no filter. */
export function describeFilter(
  { named, uploads, query, statuses }: Filtered,
  everything = "the whole workspace",
): string {
  const { scan_id: scan, finding_type: type, search, from, to } = query;
  const severity = textOf(query.severity).replaceAll(",", ", ");
  const parts = { scan, severity, status: statuses, type, search, from, to };
  const given = Object.entries(parts).flatMap(([name, value]) => (value ? `${name} ${textOf(value)}` : []));
  return (
    [namesOf(named), uploads && `the uploads of ${uploads.of}`, ...given].filter(Boolean).join("; ") ||
    everything
  );
}

/** For a gate or figures, which count the findings that a filter by asset matched although they have no asset. */
export async function unattributedNote(
  api: Api,
  counted: Vulnerability[],
  filter: Filtered,
): Promise<string | false> {
  const findings = counted.map(({ newest }) => newest.finding);
  const ids = [...(await unattributedIn(api, findings, filter))];
  return ids.length > 0 && `These findings belong to no asset, and are counted too: ${firstOf(ids, 10)}`;
}

/** The vulnerabilities that a filter matches. If there are none, a --scan that does not exist is an error. */
export async function readMatching(
  context: Context,
  api: Api,
  filter: Filtered,
  input: Parsed<typeof MATCHING_FLAGS>,
  options?: Parameters<typeof vulnerabilitiesMatching>[4],
) {
  const [reader, rules] = [cachedReader(context, api), rulesOf(context, input)];
  const found = await context.progress.during("Reading the findings", () =>
    vulnerabilitiesMatching(reader, filter, rules, dependenciesOf(input), options),
  );
  if (found.vulnerabilities.length === 0 && filter.scanId) await requireScan(context, api, filter.scanId);
  return { ...found, reader, rules };
}
