import { isSafeNumber, LosslessNumber, parse, stringify } from "lossless-json";

// JSON in which every number keeps its value. The exact parser is slower, so it runs only where it may matter.

/** A value of 16 digits or more, or with a huge exponent. A match inside a string only costs time. */
const MAYBE_LONG_NUMBER = /(?:^|[:,[])\s*-?\d(?:[\d.]{15}|[\d.]*e[+-]?\d{3})/i;

let hasReadLongNumber = false;

function parseNumber(digits: string): unknown {
  if (isSafeNumber(digits)) return Number(digits);
  hasReadLongNumber = true;
  return new LosslessNumber(digits);
}

/** The value of a JSON text, or `undefined` if it is not JSON. */
export function parseJson(text: string): unknown {
  const json = text.replace(/^\uFEFF/, "");
  try {
    return MAYBE_LONG_NUMBER.test(json)
      ? parse(json, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue })
      : JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** `JSON.stringify` for anything that may have come from `parseJson`. */
export function toJsonText(value: unknown, indent = 0): string {
  return (hasReadLongNumber ? stringify : JSON.stringify)(value, null, indent) as string;
}

/** Anything else counts as a record without fields. */
export const asRecord = (value: unknown): Record<string, unknown> => (isRecord(value) ? value : {});

export function isRecord(value: unknown): value is Record<string, unknown> {
  return (
    typeof value === "object" && value !== null && !Array.isArray(value) && !(value instanceof LosslessNumber)
  );
}
