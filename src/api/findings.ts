import * as v from "valibot";
import { route } from "../http/address.ts";
import type { Api, Query } from "../http/client.ts";
import { Pages, readWhole } from "../http/paging.ts";
import { type Effect, reflects, requireApplied, settle } from "../http/read-back.ts";
import { shown, unwrap } from "../http/response.ts";
import { distinct } from "../input/grouping.ts";

/** Most severe first. */
export const SEVERITIES = ["critical", "high", "medium", "low"] as const;
export const UNRESOLVED_STATUSES = ["open", "in_progress"] as const;
export const RESOLVED_STATUSES = ["snoozed", "fixed", "ignored", "not_affected"] as const;
export const FINDING_STATUSES = [...UNRESOLVED_STATUSES, ...RESOLVED_STATUSES] as const;
export const FINDING_TYPES = ["live_pentest", "code", "dependency"] as const;

export type Severity = (typeof SEVERITIES)[number];

const Finding = v.looseObject({
  id: v.string(),
  scan_id: shown,
  display_number: shown,
  title: shown,
  severity: shown,
  status: shown,
});
export type Finding = v.InferInput<typeof Finding>;

export interface FindingFilter {
  query: Query;
  statuses?: readonly string[];
  /** What each named asset adds to the query. The API takes one at a time, and any of them will do. */
  assets?: Query[];
}

/** In this order new findings join at the end, and do not push others across page borders. */
const OLDEST_FIRST = { sort_by: "created_at", sort_order: "asc" } as const;

export function severitiesFrom(minimum: Severity): Severity[] {
  return SEVERITIES.slice(0, SEVERITIES.indexOf(minimum) + 1);
}

export function severitiesBelow(minimum: Severity): Severity[] {
  return SEVERITIES.slice(SEVERITIES.indexOf(minimum) + 1);
}

export function listFindings(
  api: Api,
  { query, statuses = [] }: Omit<FindingFilter, "assets">,
  limit?: number,
): Pages<Finding> {
  // The API takes one status. Several are picked out here, which keeps the order.
  const narrowed =
    statuses.length > 1
      ? { query, keep: (finding: Finding) => statuses.includes(String(finding.status)) }
      : { query: { ...query, status: statuses[0] } };
  return new Pages(api, "/vulnerabilities", Finding, { ...narrowed, limit });
}

/** Every match, oldest first for each asset. */
export async function allFindings(
  api: Api,
  { query, statuses, assets = [] }: FindingFilter,
  { limit, once }: { limit?: number; once?: boolean } = {},
): Promise<Finding[]> {
  const read = (asset: Query): Promise<Finding[]> =>
    readWhole(() => listFindings(api, { query: { ...query, ...asset, ...OLDEST_FIRST }, statuses }, limit), {
      once,
    });
  return assets.length > 1 ? distinct((await Promise.all(assets.map(read))).flat()) : read(assets[0] ?? {});
}

export function getFinding(api: Api, id: string): Promise<Finding> {
  return api.get(route`/vulnerabilities/${id}`, Finding);
}

export interface FindingChanges {
  status?: string;
  /** A guessed name, so read back whether it held. */
  snoozed_until?: string;
  note?: string;
  severity?: string;
  severity_reason?: string;
}

/** `before` is the finding as it is, where the caller has just read it. */
export async function updateFinding(
  api: Api,
  id: string,
  body: FindingChanges,
  before?: Finding,
): Promise<Finding> {
  const { status, severity, note } = body;
  const effect: Effect<Finding> = {
    before,
    read: (reader) => getFinding(reader, id),
    shows: (finding) => reflects({ note: finding.status_note, ...finding }, { status, severity, note }),
  };
  const request = { method: "PATCH", path: route`/vulnerabilities/${id}`, body };
  const answer = unwrap(await settle(api, request, effect), "vulnerability");
  requireApplied(answer, id, { status, severity });
  return { id, status, severity, ...answer };
}
