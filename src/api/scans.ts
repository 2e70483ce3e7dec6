import * as v from "valibot";
import { route } from "../http/address.ts";
import { type Api, type ApiRequest, decodeAnswer, unlessFailed } from "../http/client.ts";
import { Pages, type PagingOptions } from "../http/paging.ts";
import { type Effect, requireApplied, settle } from "../http/read-back.ts";
import { shown, unwrap } from "../http/response.ts";

export const SCAN_STATUSES = ["pending", "running", "completed", "failed", "cancelled"] as const;

const Scan = v.looseObject({ id: v.string(), title: shown, status: shown, findings: shown });
export type Scan = v.InferInput<typeof Scan>;

const id = v.pipe(v.string(), v.nonEmpty());
const StartAnswer = v.union([v.looseObject({ scan_id: id }), v.looseObject({ id })]);
export type StartedScan = Record<string, unknown> & { scan_id: string };

export interface ScanRequest {
  domain_ids?: string[];
  repository_ids?: string[];
  repository_branches?: Record<string, string>;
  engagement_type?: string;
  scan_tier?: string;
  focus?: string;
}

/** Only `cancelled` and `failed` are published. The others are assumed to be endings too. */
const CANCELLED: unknown[] = ["cancelled", "canceled", "stopped"];
const FAILED: unknown[] = ["failed", "error", "expired"];

/** A status that we have never seen is not final: it may be a new kind of waiting. */
export function hasEnded({ status }: Partial<Scan>): boolean {
  return status === "completed" || CANCELLED.includes(status) || FAILED.includes(status);
}

export function listScans(api: Api, options: PagingOptions<Scan>): Pages<Scan> {
  return new Pages(api, "/scans", Scan, options);
}

export function getScan(api: Api, id: string): Promise<Scan> {
  return api.get(route`/scans/${id}`, Scan);
}

/**
 * The key makes repeating safe: for 24 hours, the same key means the same scan. `isReplay` is set if the
 * platform says that it knew the key, and no try of this run can be the reason.
 */
export async function startScan(
  api: Api,
  body: ScanRequest,
  key: string,
): Promise<{ started: StartedScan; isReplay: boolean }> {
  const headers = { "idempotency-key": await acceptableKey(key) };
  const request = { method: "POST", path: "/scans", body, headers, repeatable: true };
  const response = await api.send(request);
  const answer = unlessFailed(decodeAnswer(request, response, StartAnswer), "may fail itself");
  const replayed = response.headers["idempotent-replayed"] ?? response.headers["idempotency-replayed"];
  return {
    started: { ...answer, scan_id: String(answer.scan_id || answer.id) },
    isReplay: replayed === "true" && !response.isAfterDoubt,
  };
}

/** A key that the platform would refuse goes as its hash, which is the same in every run. */
async function acceptableKey(key: string): Promise<string> {
  if (/^[a-z\d][\w.:/=-]{0,199}$/i.test(key)) return key;
  return (await import("node:crypto")).createHash("sha256").update(key).digest("hex");
}

export async function cancelScan(api: Api, id: string): Promise<Record<string, unknown>> {
  const effect: Effect<Scan> = {
    read: (reader) => getScan(reader, id),
    shows: ({ status }) => CANCELLED.includes(status),
  };
  const request = { method: "POST", path: route`/scans/${id}/cancel` };
  const answer = unwrap(await settle(api, request, effect), "scan");
  if (hasEnded(answer) && !CANCELLED.includes(answer.status))
    requireApplied(answer, id, { status: "cancelled" });
  return { id, ...answer };
}

export function sarifRequest(id: string): ApiRequest {
  return {
    method: "GET",
    path: route`/scans/${id}/sarif`,
    headers: { accept: "application/sarif+json, application/json" },
  };
}
