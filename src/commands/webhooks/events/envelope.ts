import { isRecord, parseJson } from "../../../input/json.ts";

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
