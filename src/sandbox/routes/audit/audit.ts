import { Readable } from "node:stream";
import { needs, onPlan } from "../../access/guards.ts";
import { attachWhole } from "../../http/attachments.ts";
import type { Routes } from "../../http/call.ts";
import { contains, hasAll, isWithin } from "../../http/filters.ts";
import { byPage } from "../../http/paging.ts";
import { untilEndOf } from "../../http/periods.ts";
import { oneOf, optionalDate, optionalText, queryOf, whole } from "../../http/requests.ts";
import { type AuditEvent, eventsOf } from "./trail.ts";

const QUERY = {
  page: whole(1),
  limit: whole(50, 1000),
  q: optionalText,
  action: optionalText,
  resource_type: optionalText,
  actor_id: optionalText,
  date_from: optionalDate,
  date_to: optionalDate,
  format: oneOf("json", "csv", "ndjson", "jsonl", "snowflake", "splunk"),
  all: oneOf("true", "false"),
};

const COLUMNS: (keyof AuditEvent)[] = [
  "id",
  "action",
  "resource_type",
  "resource_id",
  "actor_id",
  "actor_email",
  "ip_address",
  "metadata",
  "created_at",
];

const JSON_LINES = {
  ndjson: (event: AuditEvent) => event,
  jsonl: (event: AuditEvent) => event,
  snowflake: (event: AuditEvent) => Object.fromEntries(COLUMNS.map((key) => [key.toUpperCase(), event[key]])),
  splunk: (event: AuditEvent) => ({ time: Date.parse(event.created_at) / 1000, sourcetype: "audit", event }),
};

type FileFormat = "csv" | keyof typeof JSON_LINES;

async function* linesOf(format: FileFormat, events: AuditEvent[]): AsyncGenerator<Buffer> {
  if (format === "csv") {
    const { stringify } = await import("csv-stringify/sync");
    yield Buffer.from(stringify([COLUMNS]));
    for (const event of events) yield Buffer.from(stringify([event], { columns: COLUMNS }));
  } else {
    for (const event of events) yield Buffer.from(`${JSON.stringify(JSON_LINES[format](event))}\n`);
  }
}

function exported(format: FileFormat, events: AuditEvent[]): Response {
  const stream = Readable.toWeb(Readable.from(linesOf(format, events))) as ReadableStream;
  if (format === "csv") return attachWhole("audit-log.csv", "text/csv", stream);
  return attachWhole(`audit-log.${format === "jsonl" ? format : "ndjson"}`, "application/x-ndjson", stream);
}

export const auditRoutes: Routes = (api) => {
  api.get("/audit", needs("audit:read"), onPlan("enterprise"), (call) => {
    const { page, limit, q, date_from, date_to, format = "json", all, ...exact } = queryOf(call, QUERY);
    const matches = eventsOf(call)
      .filter(
        (event) =>
          hasAll(event, exact) &&
          contains([event.actor_email, event.action, event.resource_type, event.resource_id].join("\n"), q) &&
          isWithin(event.created_at, date_from, untilEndOf(date_to)),
      )
      .reverse();
    const data = byPage(matches, page, limit);
    if (format !== "json") return exported(format, all === "true" ? matches : data);
    const total = matches.length;
    return call.json({ data, pagination: { page, limit, total, total_pages: Math.ceil(total / limit) } });
  });
};
