import { usageError } from "../errors.ts";
import { unwrapPasted } from "./text.ts";

export const DAY_MS = 86_400_000;

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: DAY_MS, w: 7 * DAY_MS };
const MAX_DURATION_MS = 36_500 * DAY_MS;
const DATE_ALONE = /^\d{4}-\d\d-\d\d$/;
/** As nearly every record and delivery has it. */
const IN_UTC = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z$/;
const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:[.,]\d+)?)? ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;

function durationOf(text: string, what: string): number | undefined {
  if (!/^(\d+(\.\d+)?(ms|[smhdw]) ?)+$/i.test(text)) return undefined;
  // After hours or before seconds, it can only be minutes.
  if (/\dM(?![Ss])/.test(text) && !/h ?[\d.]+m|m ?[\d.]+s/i.test(text)) {
    throw usageError(
      `${what}: M in "${text}" could be months or minutes; write m for minutes, or days as in 90d`,
    );
  }
  const parts = [...text.toLowerCase().matchAll(/([\d.]+)([a-z]+)/g)];
  const ms = parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * (UNIT_MS[unit ?? ""] ?? 0), 0);
  return ms <= MAX_DURATION_MS ? Math.round(ms) : undefined;
}

/** ISO 8601 only, where `Date.parse` would guess. A time without a zone is UTC. */
export function parseIso(text: string): number | undefined {
  const full = IN_UTC.test(text) ? text : inFull(text);
  const ms = Date.parse(full);
  // `Date.parse` rolls 30 February over into March.
  const day = Number(full.slice(8, 10));
  return Number.isNaN(ms) || (day > 28 && new Date(full.slice(0, 10)).getUTCDate() !== day) ? undefined : ms;
}

/** The spelling that `Date.parse` is sure of, or nothing if the text is not ISO 8601. */
function inFull(text: string): string {
  const [, date, time = "00:00", seconds = ":00", zone = "Z"] = ISO.exec(text.trim()) ?? [];
  if (!date) return "";
  const offset = zone.length === 1 ? "Z" : `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : "00"}`;
  return `${date}T${time}${seconds.replace(",", ".")}${offset}`;
}

/** The moment in a field of an API record, if it holds one. */
export function timeOf(value: unknown): number | undefined {
  return typeof value === "string" ? parseIso(value) : undefined;
}

/** The one reader of durations, in milliseconds. A bare number is refused unless `bareUnit` says what it is. */
export function parseDuration(typed: string, what: string, bareUnit = ""): number {
  const text = unwrapPasted(typed);
  const ms = durationOf(/^(\d*\.)?\d+$/.test(text) ? `0${text}${bareUnit}` : text, what);
  if (ms === undefined) {
    throw usageError(`${what} takes a duration such as 45s, 90m, 6h or 2d, not "${typed}"`);
  }
  return ms;
}

/** A moment to come, from ISO 8601 or from a duration counted on from `now`. A date includes its whole day. */
export function parseFutureTime(typed: string, what: string, now: number): number {
  const text = unwrapPasted(typed);
  const length = durationOf(text, what);
  if (length === undefined && parseIso(text) === undefined) {
    throw usageError(`${what} takes a date such as 2027-03-01 or a duration such as 30d, not "${typed}"`);
  }
  const time = length === undefined ? parseTime(text, what, now, "end") : now + length;
  if (time <= now) throw usageError(`${what} must be in the future, and ${text} is not`);
  return time;
}

/** A moment, from ISO 8601 or from an age counted back from `now`. As an `end`, a date includes its whole day. */
export function parseTime(typed: string, what: string, now: number, side: "start" | "end" = "start"): number {
  const text = unwrapPasted(typed);
  const age = durationOf(text, what);
  const ms = age === undefined ? parseIso(text) : now - age;
  if (ms !== undefined) return side === "end" && DATE_ALONE.test(text) ? ms + DAY_MS - 1 : ms;
  throw usageError(
    `${what} takes a time such as 2026-03-01T12:00:00Z or an age such as 90m or 2d, not "${typed}"`,
  );
}

/** `--from` and `--to`, as the API takes them. */
export function timeRange({ from, to }: { from?: number; to?: number }): (string | undefined)[] {
  if ((from ?? -Infinity) > (to ?? Infinity)) {
    throw usageError("--from is later than --to, so nothing can match");
  }
  return [from, to].map((time) => (time === undefined ? undefined : new Date(time).toISOString()));
}
