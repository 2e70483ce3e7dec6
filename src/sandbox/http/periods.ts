import type { Call } from "./call.ts";
import { oneOf, optionalDate, queryOf } from "./requests.ts";

/** A bare date takes in its whole UTC day. */
export const untilEndOf = (day: string | undefined): string | undefined =>
  day?.replace(/^\d{4}-\d\d-\d\d$/, "$&T23:59:59.999Z");

export interface Period {
  range: string;
  from?: string;
  to?: string;
}

export function periodOf(call: Call): Period {
  const entries = { range: oneOf("7d", "30d", "90d", "all", "custom"), from: optionalDate, to: optionalDate };
  const { range = "30d", from, to } = queryOf(call, entries);
  if (range === "custom") return { range, from, to: untilEndOf(to) };
  if (range === "all") return { range };
  const { platform } = call.var;
  return { range, from: platform.daysAgo(Number.parseInt(range, 10)), to: platform.iso() };
}
