import { type Finding, listFindings } from "../../../api/findings.ts";
import { DEPENDENCIES_LEFT_OUT } from "../../../domain/findings/flags/dependencies.ts";
import { type Filtered, unattributedIn } from "../../../domain/findings/flags/filters.ts";
import { nameOf } from "../../../domain/findings/reference.ts";
import { byRisk } from "../../../domain/findings/severity.ts";
import { targetOf, whereOf } from "../../../domain/findings/views/finding.ts";
import { concernsOf, type Yardstick } from "../../../domain/vulnerabilities/attention.ts";
import { likenessToDecisions } from "../../../domain/vulnerabilities/likeness.ts";
import { readMatching, yardstickOf } from "../../../domain/vulnerabilities/steps/matching.ts";
import { noteOf } from "../../../domain/vulnerabilities/views.ts";
import { statusOf, type Vulnerability, worstFirst } from "../../../domain/vulnerabilities/vulnerability.ts";
import type { Api } from "../../../http/client.ts";
import { MAX_PAGE_SIZE } from "../../../http/paging-styles.ts";
import { distinctBy } from "../../../input/grouping.ts";
import { textOf } from "../../../terminal/view.ts";
import { present, span } from "../../../terminal/words.ts";
import type { TriageInput } from "../flags.ts";
import { type Event, type Item, NO_ASSET } from "../screen/state.ts";
import type { Link } from "./link.ts";

// The platform's records as the screen's rows.

export function cut(value: unknown, most = 300, end = "…"): string {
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

/** `isStranger`: a filter by asset has matched it only because it has no asset. */
function itemOf(vulnerability: Vulnerability, yardstick: Yardstick, isStranger: boolean): Item {
  const { newest, severity, since } = vulnerability;
  const { finding } = newest;
  const standing = present([
    since === undefined ? "open" : `open for ${span(yardstick.now - since)}`,
    statusOf(vulnerability) === "in_progress" && "in progress",
    isStranger && "it belongs to no asset, so it may not be the filter's",
    cut(noteOf({ finding, likeness: likenessToDecisions(vulnerability) })),
  ]);
  const tags = present([isStranger && NO_ASSET, ...concernsOf(vulnerability, yardstick)]);
  return rowOf(finding, severity, tags, standing.join("; "));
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

/** The open vulnerabilities, worst first. */
export async function readQueue(
  { context, reads, vulnerabilities }: Link,
  filter: Filtered,
  input: TriageInput,
): Promise<Extract<Event, { type: "loaded" }>> {
  const { vulnerabilities: all, lacksDependencies } = await readMatching(context, reads, filter, input);
  const strangers = await unattributedIn(
    reads,
    all.map(({ newest }) => newest.finding),
    filter,
  );
  const yardstick = yardstickOf(context, input);
  for (const vulnerability of all.sort(worstFirst)) {
    const item = itemOf(vulnerability, yardstick, strangers.has(vulnerability.newest.finding.id));
    if (!input.only || item.tags.includes(input.only)) vulnerabilities.set(item, vulnerability);
  }
  if (lacksDependencies) context.say.line(DEPENDENCIES_LEFT_OUT);
  const items = [...vulnerabilities.keys()];
  const successorOf = ({ id }: Item): Item | undefined =>
    items.find((item) => vulnerabilities.get(item)?.occurrences.some(({ finding }) => finding.id === id));
  return {
    type: "loaded",
    items,
    successorOf,
    notice: lacksDependencies ? { text: DEPENDENCIES_LEFT_OUT, tone: "warn" } : undefined,
  };
}
