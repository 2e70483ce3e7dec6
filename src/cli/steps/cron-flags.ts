import { parseCron, parseTimeZone } from "../../input/cron.ts";
import * as flag from "../flags.ts";

export const CRON_FLAGS = {
  cron: flag.single("expression", "When it runs, such as '0 2 * * 1' for Mondays at 02:00", parseCron),
  timezone: flag.single("zone", "The time zone of those times, such as Europe/Berlin", parseTimeZone),
};
