import { isRecord, parseJson } from "../../input/json.ts";
import { unwrapPasted } from "../../input/text.ts";
import { fold } from "../../input/values.ts";

type FieldNotes = Record<string, string>;

const SCAN: FieldNotes = {
  scan_id: "string: the pentest",
  organization_id: "string: the workspace that owns it",
};
const SCAN_ENDED: FieldNotes = {
  ...SCAN,
  status: "string: the new status",
  previous_status: "string or null: the status before",
  title: "string or null: the pentest's title",
  schedule_id: "string or null: the schedule that started it, if one did",
  updated_at: "timestamp: when the change was seen",
};
const FINDING: FieldNotes = {
  vulnerability_id: "string: the finding",
  organization_id: "string: the workspace that owns it",
};
const FINDING_CHANGED: FieldNotes = {
  ...FINDING,
  scan_id: "string or null: the pentest that found it",
  pr_review_id: "string or null: the pull request review that found it",
};

/** The events that a webhook can subscribe to. Each field of `data` is given as "type: meaning". */
export const EVENTS = {
  "scan.created": {
    meaning: "A pentest was created and queued",
    fields: {
      ...SCAN,
      status: "string: its first status",
      title: "string or null: the pentest's title",
      created_at: "timestamp: when it was created",
    },
  },
  "scan.completed": { meaning: "A pentest ran to its end", fields: SCAN_ENDED },
  "scan.failed": { meaning: "A pentest failed while running", fields: SCAN_ENDED },
  "scan.cancelled": { meaning: "A pentest was cancelled", fields: SCAN_ENDED },
  "vulnerability.created": {
    meaning: "A pentest made a new finding",
    fields: {
      ...FINDING,
      scan_id: "string: the pentest that found it",
      title: "string: the finding's title",
      severity: "severity: critical, high, medium or low",
      status: "string: its first status",
      created_at: "timestamp: when it was found",
    },
  },
  "vulnerability.status_changed": {
    meaning: "A finding's status changed",
    fields: {
      ...FINDING_CHANGED,
      status: "string: the new status",
      previous_status: "string or null: the status before",
      status_changed_at: "timestamp or null: when it changed",
      status_changed_by: "string or null: who changed it",
      updated_at: "timestamp: when the event was made",
    },
  },
  "vulnerability.severity_changed": {
    meaning: "A finding's severity was overridden, with a reason",
    fields: {
      ...FINDING_CHANGED,
      severity: "severity: the new severity",
      previous_severity: "severity or null: the severity before",
      original_severity: "severity or null: the severity before any override",
      severity_changed_at: "timestamp or null: when it changed",
      severity_changed_by: "string or null: who changed it",
      severity_override_reason: "string or null: why",
      updated_at: "timestamp: when the event was made",
    },
  },
} satisfies Record<string, { meaning: string; fields: FieldNotes }>;

export type EventName = keyof typeof EVENTS;

export const EVENT_NAMES = Object.keys(EVENTS) as EventName[];

/** What `webhooks test` makes the platform send. It cannot be subscribed to. */
export const TEST_EVENT = "webhook.test";

export type DeliveredEvent = EventName | typeof TEST_EVENT;

/** All that we know a receiver to get. A newer platform may send others. */
export const DELIVERED_EVENTS: DeliveredEvent[] = [...EVENT_NAMES, TEST_EVENT];

export const isDeliveredEvent = (name: string): name is DeliveredEvent =>
  DELIVERED_EVENTS.some((event) => event === name);

/** A known event in any letter case, or else the name as it was typed. */
export function spellEvent(typed: string): string {
  const folded = fold(typed);
  return DELIVERED_EVENTS.find((event) => event === folded) ?? unwrapPasted(typed);
}

export interface Envelope {
  id: string;
  event: string;
  created_at?: unknown;
  data: Record<string, unknown>;
}

export function parseEnvelope(body: Buffer): Envelope | undefined {
  const value = parseJson(body.toString());
  const isEnvelope =
    isRecord(value) &&
    typeof value.id === "string" &&
    value.id !== "" &&
    typeof value.event === "string" &&
    isRecord(value.data);
  return isEnvelope ? (value as unknown as Envelope) : undefined;
}
