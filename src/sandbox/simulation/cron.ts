import { Cron } from "croner";
import { refuse } from "../http/call.ts";
import type { Platform } from "../platform.ts";

/** When an expression next comes due, or null if never. Refuses one that cannot be read in that time zone. */
export function nextDue(platform: Platform, cron: string, timezone: string): string | null {
  try {
    return (
      new Cron(cron, { timezone, mode: "5-part" }).nextRun(new Date(platform.now()))?.toISOString() ?? null
    );
  } catch {
    return refuse(422, `"${cron}" in ${timezone} is no cron expression in a known time zone`);
  }
}
