import { allFindings, type Finding, listFindings } from "../../api/findings.ts";
import { defineCommand } from "../../cli/command.ts";
import * as flag from "../../cli/flags.ts";
import { connect } from "../../cli/session.ts";
import { LIST_FLAGS, limitOf, showPages, showSome } from "../../cli/steps/listing.ts";
import { FILTER_FLAGS, noteDependencies, resolveFilter } from "../../domain/findings/flags/filters.ts";
import { rankOf } from "../../domain/findings/severity.ts";
import { findingView } from "../../domain/findings/views/finding.ts";
import { requireScan } from "../../domain/scans/flags/filter.ts";
import { timeOf, timeRange } from "../../input/time.ts";
import type { ListView } from "../../terminal/view.ts";

export default defineCommand({
  summary: "List findings",
  about:
    "Shows every status unless --status names some. The # column is the display number, which can stand for the id.",
  effect: "read",
  scopes: ["vulnerabilities:read"],
  operations: ["GET /vulnerabilities"],
  input: {
    ...FILTER_FLAGS,
    sortBy: flag.choice("field", "The field to sort by (the platform may sort severity by CVSS score)", [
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
    "pentestctl vulns list --domain shop.acme.example --scan latest",
    "pentestctl vulns list --all --format csv > findings.csv",
  ],

  async run(context, input) {
    const limit = limitOf(input);
    // A mistake in the times is named even to someone who is not signed in.
    timeRange(input);
    const { api } = await connect(context);
    const filter = await resolveFilter(context, api, input);
    const { query, statuses, assets = [], scanId } = filter;
    const view = (rows: Finding[]): ListView<Finding> => ({
      ...findingView(rows),
      empty: "No findings match.",
    });
    const ifEmpty = async (): Promise<void> => {
      if (scanId) await requireScan(context, api, scanId);
    };
    if (assets.length > 1) {
      const all = sorted(await allFindings(api, filter), input.sortBy ?? "created_at");
      if (all.length === 0) await ifEmpty();
      await showSome(context, input.sortOrder === "asc" ? all : all.reverse(), limit, view(all));
      return noteDependencies(context, input, all.length);
    }
    const order = { sort_by: input.sortBy, sort_order: input.sortOrder };
    const pages = listFindings(api, { query: { ...query, ...assets[0], ...order }, statuses }, limit);
    await showPages(context, pages, view, { ifEmpty });
    noteDependencies(context, input, pages.taken);
  },
});

/** The platform sorts the findings of one asset at a time. */
function sorted(findings: Finding[], field: string): Finding[] {
  const keyOf = ({ [field]: value }: Finding): number =>
    field === "severity" ? -rankOf(value) : (timeOf(value) ?? (Number(value) || 0));
  return findings.sort((a, b) => keyOf(a) - keyOf(b));
}
