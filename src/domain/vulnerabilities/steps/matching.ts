import { UNRESOLVED_STATUSES } from "../../../api/findings.ts";
import type { Context } from "../../../cli/context.ts";
import * as flag from "../../../cli/flags.ts";
import type { Parsed } from "../../../cli/input.ts";
import type { Api } from "../../../http/client.ts";
import { DAY_MS } from "../../../input/time.ts";
import { textOf } from "../../../terminal/view.ts";
import { firstOf } from "../../../terminal/words.ts";
import { namesOf } from "../../assets/flags/filters.ts";
import { BESIDE_TYPE_FILTER, dependenciesOf } from "../../findings/flags/dependencies.ts";
import { FILTER_FLAGS, type Filtered, unattributedIn } from "../../findings/flags/filters.ts";
import { requireScan } from "../../scans/flags/filter.ts";
import type { Yardstick } from "../attention.ts";
import { cachedReader, limitsOf, RULE_FLAGS, rulesOf, slaFlags } from "../flags.ts";
import { vulnerabilitiesMatching } from "../search.ts";
import type { Vulnerability } from "../vulnerability.ts";

export const MATCHING_FLAGS = { ...RULE_FLAGS, ...BESIDE_TYPE_FILTER };

export const NO_LIMITS = "add --sla, or store them: pentestctl config set sla critical=7d,high=30d";

const USUAL_NEW_WITHIN_MS = 7 * DAY_MS;

/** For `status` and `triage`, which are about what is open. */
export const ATTENTION_FLAGS = {
  newWithin: flag.duration("How long a vulnerability counts as new; 7d if left out"),
  ...slaFlags("How long each severity may stay open before it is overdue"),
  ...flag.section("Repeats", MATCHING_FLAGS),
  ...FILTER_FLAGS,
  status: flag.choices("status", "Only findings with these statuses", UNRESOLVED_STATUSES, {
    heading: FILTER_FLAGS.status.heading,
  }),
};

export function yardstickOf(context: Context, input: Parsed<typeof ATTENTION_FLAGS>): Yardstick {
  return {
    now: context.clock.now(),
    newWithin: input.newWithin ?? USUAL_NEW_WITHIN_MS,
    limits: limitsOf(context, input),
  };
}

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
