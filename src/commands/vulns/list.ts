import { listFindings } from "../../api/findings.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { LIST_FLAGS, limitOf, showPages } from "../../cli/steps/listing.ts";
import { resolveAssets } from "../assets/parts/filters.ts";
import { requireScan } from "../scans/parts/filter.ts";
import { FILTER_FLAGS, filterOf, narrowedTo, noteDependencies } from "./parts/filters.ts";
import { findingColumns } from "./parts/views.ts";

export default defineCommand({
  summary: "List findings",
  about:
    "Shows every status unless --status names some. The # column is the display number, which can stand for the id.",
  effect: "read",
  scopes: ["vulnerabilities:read"],
  operations: ["GET /vulnerabilities"],
  input: {
    ...FILTER_FLAGS,
    sortBy: flag.choice("field", "The field to sort by, where severity may go by CVSS", [
      "created_at",
      "severity",
      "cvss",
      "status_changed_at",
    ]),
    sortOrder: flag.choice("order", "The direction of the sort", ["asc", "desc"]),
    ...LIST_FLAGS,
  },
  examples: [
    "pentestctl vulns list --min-severity high --status open",
    "pentestctl vulns list --all --format csv > findings.csv",
  ],

  async run(context, input) {
    const filter = filterOf(input);
    const limit = limitOf(input);
    const { api } = await connect(context);
    const { query, statuses } = narrowedTo(filter, await resolveAssets(context, api, input));
    const sorted = { ...query, sort_by: input.sortBy, sort_order: input.sortOrder };
    const pages = listFindings(api, { query: sorted, statuses }, limit);
    await showPages(context, pages, { columns: findingColumns, empty: "No findings match." }, async () => {
      if (input.scan) await requireScan(context, api, input.scan);
    });
    noteDependencies(context, input, pages.taken);
  },
});
