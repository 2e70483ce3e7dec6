import * as v from "valibot";
import { route } from "./address.ts";
import type { Api, ApiRequest } from "./client.ts";
import { Pages, type PagingOptions } from "./paging.ts";
import { settle } from "./read-back.ts";
import { Anything, shown, unwrap } from "./response.ts";

export const SCAN_STATUSES = ["pending", "running", "completed", "failed", "cancelled"] as const;

const Scan = v.looseObject({ id: v.string(), title: shown, status: shown, findings: shown });
export type Scan = v.InferInput<typeof Scan>;

const StartedScan = v.looseObject({ scan_id: v.pipe(v.string(), v.nonEmpty()), title: shown, status: shown });
export type StartedScan = v.InferInput<typeof StartedScan>;

export interface ScanRequest {
  domain_ids?: string[];
  repository_ids?: string[];
  repository_branches?: Record<string, string>;
  engagement_type?: string;
  scan_tier?: string;
  focus?: string;
}

/** A status that we have never seen is not final: it may be a new kind of waiting. */
export function hasEnded({ status }: Scan): boolean {
  return status === "completed" || status === "failed" || status === "cancelled";
}

export function listScans(api: Api, options: PagingOptions<Scan>): Pages<Scan> {
  return new Pages(api, "/scans", Scan, options);
}

export function getScan(api: Api, id: string): Promise<Scan> {
  return api.get(route`/scans/${id}`, Scan);
}

/** The key makes repeating safe: for 24 hours, the same key means the same scan. */
export function startScan(api: Api, body: ScanRequest, key: string): Promise<StartedScan> {
  const headers = { "idempotency-key": key };
  return api.json({ method: "POST", path: "/scans", body, headers, repeatable: true }, StartedScan);
}

/** `check` is the command that shows the outcome, should the answer be lost. */
export async function cancelScan(api: Api, id: string, check: string): Promise<Record<string, unknown>> {
  const write = api.json({ method: "POST", path: route`/scans/${id}/cancel` }, Anything);
  const isCancelled = async (reader: Api): Promise<Scan | undefined> => {
    const scan = await getScan(reader, id);
    return scan.status === "cancelled" ? scan : undefined;
  };
  return { id, ...unwrap(await settle(api, write, isCancelled, check), "scan") };
}

export function sarifRequest(id: string): ApiRequest {
  return {
    method: "GET",
    path: route`/scans/${id}/sarif`,
    headers: { accept: "application/sarif+json, application/json" },
  };
}
