import * as v from "valibot";
import { route } from "../http/address.ts";
import type { Api, Query } from "../http/client.ts";
import { Pages } from "../http/paging.ts";
import { type Effect, reflects, requireApplied, settle } from "../http/read-back.ts";
import { shown, unwrap } from "../http/response.ts";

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
}

/** In this order new findings join at the end, and do not push others across page borders. */
export const OLDEST_FIRST = { sort_by: "created_at", sort_order: "asc" } as const;

export function severitiesFrom(minimum: Severity): Severity[] {
  return SEVERITIES.slice(0, SEVERITIES.indexOf(minimum) + 1);
}

export function severitiesBelow(minimum: Severity): Severity[] {
  return SEVERITIES.slice(SEVERITIES.indexOf(minimum) + 1);
}

export function listFindings(
  api: Api,
  { query, statuses = [] }: FindingFilter,
  limit?: number,
): Pages<Finding> {
  // The API takes one status. Several are picked out here, which keeps the order.
  const narrowed =
    statuses.length > 1
      ? { query, keep: (finding: Finding) => statuses.includes(String(finding.status)) }
      : { query: { ...query, status: statuses[0] } };
  return new Pages(api, "/vulnerabilities", Finding, { ...narrowed, limit });
}

export function getFinding(api: Api, id: string): Promise<Finding> {
  return api.get(route`/vulnerabilities/${id}`, Finding);
}

export interface FindingChanges {
  status?: string;
  note?: string;
  severity?: string;
  severity_reason?: string;
}

export async function updateFinding(api: Api, id: string, body: FindingChanges): Promise<Finding> {
  const { status, severity, note } = body;
  const effect: Effect<Finding> = {
    read: (reader) => getFinding(reader, id),
    shows: (finding) => reflects({ note: finding.status_note, ...finding }, { status, severity, note }),
  };
  const request = { method: "PATCH", path: route`/vulnerabilities/${id}`, body };
  const answer = unwrap(await settle(api, request, effect), "vulnerability");
  requireApplied(answer, id, { status, severity });
  return { id, status, severity, ...answer };
}
