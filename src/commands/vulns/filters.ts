import { namesOf } from "../../domain/assets/flags/filters.ts";
import { type Filtered, unattributedIn } from "../../domain/findings/flags/filters.ts";
import type { Vulnerability } from "../../domain/vulnerabilities/vulnerability.ts";
import type { Api } from "../../http/client.ts";
import { textOf } from "../../terminal/view.ts";
import { firstOf } from "../../terminal/words.ts";

/** "shop.acme.example; scan scan_1; severity critical, high", or that there is no filter. */
export function describeFilter(
  { named, query, statuses }: Filtered,
  everything = "the whole workspace",
): string {
  const { scan_id: scan, severity, finding_type: type, search, from, to } = query;
  const parts = {
    scan,
    severity: severity && String(severity).split(","),
    status: statuses,
    type,
    search,
    from,
    to,
  };
  const given = Object.entries(parts).flatMap(([name, value]) => (value ? `${name} ${textOf(value)}` : []));
  return [namesOf(named), ...given].filter(Boolean).join("; ") || everything;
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
