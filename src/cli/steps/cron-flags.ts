import { parseCron, parseTimeZone } from "../../input/cron.ts";
import * as flag from "../flags.ts";

export const CRON_FLAGS = {
  cron: flag.single(
    "expression",
    "When it runs, as a cron expression such as '0 2 * * 1' for Mondays at 02:00",
    parseCron,
  ),
  timezone: flag.single("zone", "The time zone of --cron, such as Europe/Berlin", parseTimeZone),
};
