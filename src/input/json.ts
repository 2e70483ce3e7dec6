import { isSafeNumber, LosslessNumber, stringify } from "lossless-json";

// JSON in which every number keeps its value, and whose size in memory and on the stack has a bound.

/** jq prints no more than 256 levels. */
export const MOST_DEPTH = 200;
const MOST_VALUES = 5_000_000;

export const TOO_DEEP = `nested more than ${MOST_DEPTH} levels deep`;
const TOO_MANY = "over the limit of 5,000,000 values";

const NUMBER = /-?\d[\d.]*(?:e[+-]?\d+)?/iy;

let hasReadLongNumber = false;

/** One pass over what is outside the strings. It costs no memory, so it comes before the parser. */
function survey(json: string): { excess?: string; longNumbers: [at: number, digits: string][] } {
  const longNumbers: [number, string][] = [];
  for (let at = 0, depth = 0, values = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === 0x22) at = closingQuote(json, at);
    else if (code === 0x5d || code === 0x7d) depth--;
    else if (code === 0x2c || code === 0x5b || code === 0x7b) {
      if (code !== 0x2c && ++depth > MOST_DEPTH) return { excess: TOO_DEEP, longNumbers };
      if (++values > MOST_VALUES) return { excess: TOO_MANY, longNumbers };
    } else if (code === 0x2d || (code >= 0x30 && code <= 0x39)) {
      NUMBER.lastIndex = at;
      const digits = NUMBER.exec(json)?.[0] ?? "-";
      if (/.{16}|e[+-]?\d{3}/i.test(digits) && !isSafeNumber(digits)) longNumbers.push([at, digits]);
      at += digits.length - 1;
    }
  }
  return { longNumbers };
}

function closingQuote(json: string, opening: number): number {
  for (let at = json.indexOf('"', opening + 1); at >= 0; at = json.indexOf('"', at + 1)) {
    let before = at - 1;
    while (json.charCodeAt(before) === 0x5c) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return json.length;
}

/** The limit that a text is beyond, if any, in words that fit after "is". */
export const excessIn = (json: string): string | undefined => survey(json).excess;

/** The value of a JSON text, or `undefined` if it is not JSON, or is beyond a limit. */
export function parseJson(text: string): unknown {
  const json = text.replace(/^\uFEFF/, "");
  const { excess, longNumbers } = survey(json);
  try {
    if (excess) return undefined;
    return longNumbers.length > 0 ? parseExactly(json, longNumbers) : JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** Each long number passes the parser in a wrapper. The library's own parser takes 35 times the size of a string. */
function parseExactly(json: string, longNumbers: [at: number, digits: string][]): unknown {
  const key = crypto.randomUUID();
  let [wrapped, from] = ["", 0];
  for (const [at, digits] of longNumbers) {
    wrapped += `${json.slice(from, at)}{"${key}":"${digits}"}`;
    from = at + digits.length;
  }
  hasReadLongNumber = true;
  return JSON.parse(wrapped + json.slice(from), (_, value) =>
    value?.[key] ? new LosslessNumber(value[key]) : value,
  );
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

/** A list that may be null, or one value in its place. */
export const textsIn = (value: unknown): string[] => [value ?? []].flat().map(String);
