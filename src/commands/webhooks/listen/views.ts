import { type DeliveredEvent, type Envelope, TEST_EVENT } from "../../../domain/webhooks/events.ts";
import { type Column, nameAndId, textOf } from "../../../terminal/view.ts";

type Data = Envelope["data"];

const scan = (data: Data): string => nameAndId(data.title, data.scan_id);
const change = (from: unknown, to: unknown): string =>
  from ? `${textOf(from)} → ${textOf(to)}` : `now ${textOf(to)}`;
const by = (actor: unknown): string => (actor ? `, by ${textOf(actor)}` : "");
const ended = (data: Data): string =>
  `${scan(data)}: ${change(data.previous_status, data.status)}${data.schedule_id ? ", on schedule" : ""}`;

const SUMMARIES = new Map<string, (data: Data) => string>(
  Object.entries({
    "scan.created": (data) => `${scan(data)}: ${textOf(data.status)}`,
    "scan.completed": ended,
    "scan.failed": ended,
    "scan.cancelled": ended,
    "vulnerability.created": (data) =>
      `${textOf(data.severity)}: ${nameAndId(data.title, data.vulnerability_id)}`,
    "vulnerability.status_changed": (data) =>
      `${textOf(data.vulnerability_id)}: ${change(data.previous_status, data.status)}${by(data.status_changed_by)}`,
    "vulnerability.severity_changed": (data) =>
      `${textOf(data.vulnerability_id)}: ${change(data.previous_severity, data.severity)}${by(data.severity_changed_by)}${data.severity_override_reason ? ` (${textOf(data.severity_override_reason)})` : ""}`,
    [TEST_EVENT]: (data) => textOf(data.message),
  } satisfies Record<DeliveredEvent, (data: Data) => string>),
);

/** One line for each event, in its own terms. */
const EVENT_COLUMNS: Column<Envelope>[] = [
  { header: "Created", value: (envelope) => envelope.created_at, kind: "time" },
  { header: "Event", value: (envelope) => envelope.event, liveWidth: 30 },
  { header: "What happened", value: ({ event, data }) => (SUMMARIES.get(event) ?? textOf)(data) },
];

/** A script also gets the delivery's id. */
export function eventColumns(forPerson: boolean): Column<Envelope>[] {
  return forPerson
    ? EVENT_COLUMNS
    : [...EVENT_COLUMNS, { header: "ID", value: (envelope) => envelope.id, kind: "id" }];
}
