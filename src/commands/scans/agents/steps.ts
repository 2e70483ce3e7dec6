import { omit } from "../../../cli/steps/answer.ts";
import type { Row } from "../../../http/rows.ts";
import { asRecord, isRecord } from "../../../input/json.ts";
import { type Column, textOf } from "../../../terminal/view.ts";
import { present, sizeOf } from "../../../terminal/words.ts";

// A step of a trace can hold the target's passwords, so only the fields that are known to be harmless show unasked.

const HARMLESS = ["event_id", "timestamp", "kind", "tool_name", "status", "truncated", "agent_id", "scan_id"];
const OF_FINDING = ["id", "title", "severity"];

const pickFrom = (record: Row, keys: string[]): Row =>
  Object.fromEntries(Object.entries(record).filter(([key]) => keys.includes(key)));

/** `hidden` has the size of each field that was left out. */
export function withoutPayload(step: Row): Row {
  const isMessage = /message/.test(textOf(step.kind));
  const kept = pickFrom(step, isMessage ? [...HARMLESS, "content"] : HARMLESS);
  const sizes = Object.entries(omit(step, [...Object.keys(kept), "finding"]))
    .filter(([, value]) => value !== null)
    .map(([key, value]) => [key, Buffer.byteLength(textOf(value))]);
  const finding = isRecord(step.finding) ? { finding: pickFrom(step.finding, OF_FINDING) } : {};
  return { ...kept, ...finding, hidden: Object.fromEntries(sizes) };
}

function whatHappened({ content, finding, args, result, hidden, truncated }: Row): string {
  const sizes = Object.entries(asRecord(hidden)).map(([key, size]) => `${key}: ${sizeOf(Number(size))}`);
  const found = isRecord(finding) && present([finding.severity, finding.title]).join(": ");
  const parts = [
    found,
    textOf(content),
    textOf(args),
    textOf(result),
    sizes.length > 0 && `(${sizes.join(", ")})`,
  ];
  return present([...parts, truncated === true && "[cut; --step shows it whole]"]).join(" ");
}

export const STEP_COLUMNS: Column<Row>[] = [
  { header: "ID", value: (step) => step.event_id, kind: "id", liveWidth: 8 },
  { header: "Time", value: (step) => step.timestamp, kind: "time", optional: true },
  { header: "Kind", value: (step) => step.kind, optional: "last", liveWidth: 11 },
  { header: "Tool", value: (step) => step.tool_name, liveWidth: 13 },
  { header: "Status", value: (step) => step.status, kind: "state", optional: true, liveWidth: 9 },
  { header: "What", value: whatHappened },
];
