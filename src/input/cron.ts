import { Cron } from "croner";
import { reasonOf, usageError } from "../errors.ts";
import { didYouMean } from "./near-match.ts";
import { unwrapPasted } from "./text.ts";

/** Five fields, as every cron reads them alike. */
export function parseCron(typed: string, what: string): string {
  const fields = unwrapPasted(typed).split(/\s+/);
  const expression = fields.join(" ");
  if (fields.length !== 5) {
    const fix = "quote minute, hour, day, month and weekday as one word; '0 2 * * 1' is Mondays at 02:00";
    throw usageError(`${what} takes five fields, and "${expression}" has ${fields.length}`, fix);
  }
  let runs: Date[];
  try {
    runs = new Cron(expression).nextRuns(1);
  } catch (error) {
    throw usageError(`${what} is not a cron expression: ${reasonOf(error).replace(/^\w+: /, "")}`);
  }
  if (runs.length === 0) throw usageError(`${what} names a day that never comes`);
  return expression;
}

/** The name of a zone, in any letter case. An offset or an abbreviation would be wrong for half of the year. */
export function parseTimeZone(typed: string, what: string): string {
  const name = unwrapPasted(typed).replaceAll(" ", "_");
  const all = ["UTC", ...Intl.supportedValuesOf("timeZone")];
  const known = all.find((zone) => zone.toLowerCase() === name.toLowerCase());
  if (known || (name.includes("/") && isZone(name))) return known ?? name;
  const city = all.find((zone) => zone.toLowerCase().endsWith(`/${name.toLowerCase()}`));
  throw usageError(
    `${what} takes a zone such as Europe/Berlin or UTC, not "${name}"${didYouMean(city ?? name, all)}`,
  );
}

/** The list of zones lacks their other names, such as Asia/Kolkata. */
export function isZone(timeZone: string): boolean {
  try {
    return !!new Intl.DateTimeFormat("en", { timeZone });
  } catch {
    return false;
  }
}

/** As the clocks of that zone will show them: "Mon 4 Jan 2027, 02:00". */
export function nextRuns(cron: string, timeZone: string, count: number, now: number): string[] {
  const day = new Intl.DateTimeFormat("en-GB", {
    timeZone,
    weekday: "short",
    day: "numeric",
    month: "short",
    year: "numeric",
  });
  const time = new Intl.DateTimeFormat("en-GB", { timeZone, timeStyle: "short" });
  return new Cron(cron, { timezone: timeZone })
    .nextRuns(count, new Date(now))
    .map((run) => `${day.format(run).replace(",", "")}, ${time.format(run)}`);
}

/** Unset if it cannot be read. */
function readCron<T>(cron: unknown, zone: unknown, read: (cron: Cron) => T): T | undefined {
  try {
    return read(new Cron(String(cron), { timezone: String(zone) }));
  } catch {
    return undefined;
  }
}

/** Equal for two schedules that run at the same moments, however they are spelled. */
export const runTimes = (now: number, cron: unknown, zone: unknown): string | undefined =>
  readCron(cron, zone, (one) => one.nextRuns(60, new Date(now)).map(Number).join());

/** How often it runs in a span of time, counted up to `most`. */
export function runsBetween(
  from: number,
  to: number,
  cron: unknown,
  zone: unknown,
  most: number,
): number | undefined {
  return readCron(cron, zone, (one) => {
    let count = 0;
    for (
      let run = one.nextRun(new Date(from));
      run && Number(run) <= to && count < most;
      run = one.nextRun(run)
    )
      count++;
    return count;
  });
}
