import { randomUUID } from "node:crypto";
import {
  type DeliveredEvent,
  type Envelope,
  EVENTS,
  type EventName,
  TEST_EVENT,
} from "../../../domain/webhooks/events.ts";
import { usageError } from "../../../errors.ts";
import { isRecord, parseJson } from "../../../input/json.ts";

/** The ids say that they are samples, in case a receiver acts on one. */
const COMMON = {
  scan_id: "scan_sample",
  organization_id: "org_sample",
  vulnerability_id: "vuln_sample",
  title: "Sample pentest of app.example.com",
  previous_status: "running",
};

const TEST_DATA = {
  webhook_id: "wh_sample",
  organization_id: "org_sample",
  message: "A sample test delivery",
};

const PARTICULAR: Record<EventName, object> = {
  "scan.created": { status: "pending" },
  "scan.completed": { status: "completed" },
  "scan.failed": { status: "failed" },
  "scan.cancelled": { status: "cancelled" },
  "vulnerability.created": {
    title: "Sample finding: SQL injection in the search",
    severity: "high",
    status: "open",
  },
  "vulnerability.status_changed": {
    status: "fixed",
    previous_status: "open",
    status_changed_by: "user_sample",
  },
  "vulnerability.severity_changed": {
    severity: "medium",
    previous_severity: "high",
    original_severity: "high",
    severity_changed_by: "user_sample",
    severity_override_reason: "Only reachable over the VPN",
  },
};

/** An event with every field that the specification gives it. */
export function sampleEvent(event: DeliveredEvent, now: number): Envelope {
  const created_at = new Date(now).toISOString();
  if (event === TEST_EVENT) return { id: randomUUID(), event, created_at, data: { ...TEST_DATA } };
  const values: Record<string, unknown> = { ...COMMON, ...PARTICULAR[event] };
  const data = Object.keys(EVENTS[event].fields).map((field) => [
    field,
    field.endsWith("_at") ? created_at : (values[field] ?? null),
  ]);
  return { id: randomUUID(), event, created_at, data: Object.fromEntries(data) };
}

/**
 * Sets a field such as `data.title`, and returns whether the envelope had it. Every known field is text
 * or null, so only a new field takes other JSON.
 */
export function override(envelope: Envelope, path: string, typed: string): boolean {
  const [, inData, field] = /^(data\.)?([a-z]\w*)$/i.exec(path) ?? [];
  const parent: unknown = inData ? envelope.data : envelope;
  if (!field || !isRecord(parent) || path === "data") {
    throw usageError(`--set takes a field such as data.title, not "${path}"`);
  }
  const isKnown = Object.hasOwn(parent, field);
  parent[field] = typed === "null" ? null : isKnown ? typed : (parseJson(typed) ?? typed);
  return isKnown;
}
