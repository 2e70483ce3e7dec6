import { listScans, SCAN_STATUSES, type Scan } from "../../api/scans.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { LIST_FLAGS, limitOf, showPages } from "../../cli/steps/listing.ts";
import { assetFilters, queryOf, resolveAssets } from "../../domain/assets/flags/filters.ts";
import { Exit, ignoring } from "../../errors.ts";
import { withStatuses } from "../../http/paging.ts";
import { without } from "../../input/sets.ts";
import { timeRange } from "../../input/time.ts";
import { parseChoice } from "../../input/values.ts";
import type { ListView } from "../../terminal/view.ts";
import { findingCounts } from "./views.ts";

const { domainId, repositoryId } = assetFilters((noun) => `Only the scans of this ${noun}, by id or name`);

export default defineCommand({
  summary: "List scans",
  operations: ["scans.list"],
  input: {
    ...flag.section("Filters", {
      status: flag.list("status", `Only scans with these statuses, such as ${SCAN_STATUSES.join(", ")}`, {
        completes: SCAN_STATUSES,
      }),
      search: flag.text("text", "Only scans with this in their title"),
      from: flag.time("Only scans since this date, time or age, such as 7d"),
      to: flag.endTime("Only scans up to this date, time or age; a date includes its whole day"),
      domainId: { ...domainId, alias: "domain" },
      repositoryId: { ...repositoryId, alias: "repo" },
      includeRetests: flag.toggle("Also show retests"),
    }),
    ...LIST_FLAGS,
  },
  examples: [
    "pentestctl scans list --status completed --from 30d",
    "pentestctl scans list --repo acme/storefront",
  ],

  async run(context, input) {
    const limit = limitOf(context);
    const [date_from, date_to] = timeRange(input);
    const statuses = input.status.map((status) => status.toLowerCase());
    // The platform may have more statuses than it publishes. One that no scan has is a mistake.
    const unknown = without(statuses, SCAN_STATUSES);
    const { api } = await connect(context);
    const [assets = {}] = await resolveAssets(context, api, input);
    const query = {
      search: input.search,
      date_from,
      date_to,
      ...queryOf(assets),
      include_retests: input.includeRetests || undefined,
    };
    for (const status of unknown) {
      const [scan] =
        (await listScans(api, { query: { status }, limit: 1 }).all().catch(ignoring(Exit.usage))) ?? [];
      if (scan?.status !== status) parseChoice(status, SCAN_STATUSES, "status");
    }
    await showPages(context, listScans(api, { ...withStatuses(query, statuses), limit }), view);
  },
});

const view: ListView<Scan> = {
  empty: "No scans match.",
  columns: [
    { header: "ID", value: (scan) => scan.id, kind: "id" },
    { header: "Status", value: (scan) => scan.status, kind: "state" },
    { header: "Title", value: (scan) => scan.title },
    { header: "Findings", value: findingCounts, optional: "last" },
    { header: "Created", value: (scan) => scan.created_at, kind: "time", optional: true },
  ],
};
