import { type Finding, getFinding, listFindings } from "../../../api/findings.ts";
import type { Context } from "../../../cli/context.ts";
import { placeOf } from "../../../domain/code/work-tree.ts";
import { ticketsFor } from "../../../domain/findings/flags/catalog.ts";
import type { Filtered } from "../../../domain/findings/flags/filters.ts";
import { nameOf } from "../../../domain/findings/reference.ts";
import { byRisk } from "../../../domain/findings/severity.ts";
import { addedFields, describeTickets } from "../../../domain/findings/views/detail.ts";
import { targetOf, whereOf } from "../../../domain/findings/views/finding.ts";
import { readableDetail } from "../../../domain/findings/views/readable.ts";
import { concernsOf, type Yardstick } from "../../../domain/vulnerabilities/attention.ts";
import { likenessToDecisions } from "../../../domain/vulnerabilities/likeness.ts";
import { noteOf } from "../../../domain/vulnerabilities/views.ts";
import { statusOf, type Vulnerability } from "../../../domain/vulnerabilities/vulnerability.ts";
import type { Api } from "../../../http/client.ts";
import { MAX_PAGE_SIZE } from "../../../http/paging-styles.ts";
import { distinctBy } from "../../../input/grouping.ts";
import { type Detail, textOf } from "../../../terminal/view.ts";
import { present, span } from "../../../terminal/words.ts";
import type { Item, Reading } from "../screen/state.ts";

// The platform's records as the screen's rows and details.

/** Longer texts are cut, so that no record can slow the keys down. */
const MAX_LENGTH = { line: 300, section: 20_000 };

function cut(value: unknown, most = MAX_LENGTH.line, end = "…"): string {
  const text = textOf(value);
  return text.length > most ? `${text.slice(0, most)}${end}` : text;
}

const rowOf = (finding: Finding, severity: unknown, tags: string[], standing: string): Item => ({
  id: finding.id,
  name: cut(nameOf(finding)),
  severity: cut(severity) || "unrated",
  title: cut(finding.title),
  target: cut(targetOf(finding)),
  where: cut(whereOf(finding)),
  tags,
  standing,
});

export function itemOf(vulnerability: Vulnerability, yardstick: Yardstick): Item {
  const { newest, severity, since } = vulnerability;
  const { finding } = newest;
  const standing = present([
    since === undefined ? "open" : `open for ${span(yardstick.now - since)}`,
    statusOf(vulnerability) === "in_progress" && "in progress",
    cut(noteOf({ finding, likeness: likenessToDecisions(vulnerability) })),
  ]);
  return rowOf(finding, severity, concernsOf(vulnerability, yardstick), standing.join("; "));
}

/** One request's worth of the worst open findings, to read while the rest arrives. */
export async function firstItems(
  api: Api,
  { query, assets = [], statuses = ["open"], keep }: Filtered,
): Promise<Item[]> {
  const worstFirst = { ...query, ...assets[0], sort_by: "cvss", sort_order: "desc" };
  const rows = await listFindings(
    api,
    { query: worstFirst, statuses: statuses.slice(0, 1) },
    MAX_PAGE_SIZE,
  ).all();
  const items = rows
    .filter((row) => keep?.(row) ?? true)
    .sort(byRisk)
    .map((row) => rowOf(row, row.severity, [], ""));
  return distinctBy(items, ({ title, target, where }) => `${title} ${target} ${where}`);
}

/** Yields what `vulns get` shows, and then the same with its tickets, which take longer. */
export async function* detailsOf(
  context: Context,
  api: Api,
  { id }: Item,
  vulnerability?: Vulnerability,
): AsyncGenerator<Reading> {
  const finding = await getFinding(api, id);
  const {
    title,
    fields,
    lateFields = [],
    sections = [],
  } = readableDetail(
    finding,
    await placeOf(finding, api, context.system),
    addedFields(finding, vulnerability),
  );
  const detail: Detail = {
    title,
    // The screen knows better how it stands.
    fields: [...fields, ...lateFields]
      .filter(([label]) => label !== "Status" && label !== "State")
      .map(([label, value, kind]) => [cut(label), cut(value, MAX_LENGTH.section), kind]),
    sections: sections.map(([heading, text, style]) => [
      cut(heading),
      cut(text, MAX_LENGTH.section, "…\n`vulns get` shows the rest."),
      style,
    ]),
  };
  yield detail;
  const tickets = vulnerability && (await (await ticketsFor(context, api)).peek(finding, vulnerability));
  if (tickets?.length) yield { ...detail, ticket: cut(describeTickets(tickets)) };
}
