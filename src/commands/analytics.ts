import * as flag from "../cli/flags.ts";
import type { Members } from "../cli/group.ts";
import { sentAs } from "../cli/resource/fields.ts";
import { PERIOD_FIELDS } from "../cli/resource/periods.ts";
import { showing } from "../cli/resource/reads.ts";
import { parseTimeZone } from "../input/cron.ts";

export default {
  overview: showing({
    summary: "Show the main statistics, and how they have changed",
    operation: "analytics.overview",
    fields: PERIOD_FIELDS,
    title: "Overview",
    examples: ["pentestctl analytics overview --range 90d", "pentestctl analytics overview --from 14d"],
  }),

  stats: showing({
    summary: "Show the workspace's totals",
    operation: "analytics.stats",
    requires: ["unrestricted"],
    title: "Totals",
    examples: ["pentestctl analytics stats"],
  }),

  "scan-frequency": showing({
    summary: "Show the number of scans per day, for about the last ten months",
    operation: "analytics.scanFrequency",
    requires: ["unrestricted"],
    fields: {
      timezone: sentAs(
        "tz",
        flag.single("zone", "The time zone of the days, such as Europe/Berlin", parseTimeZone),
      ),
    },
    title: "Scans by day",
    examples: ["pentestctl analytics scan-frequency --timezone Europe/Berlin"],
  }),
} satisfies Members;
