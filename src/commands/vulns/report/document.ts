import { isResolvedStatus, SEVERITIES } from "../../../api/findings.ts";
import { reaches } from "../../../domain/findings/severity.ts";
import { endOf } from "../../../domain/scans/related.ts";
import type { Figures } from "../../../domain/vulnerabilities/steps/figures.ts";
import { countOf } from "../../../domain/vulnerabilities/views.ts";
import type { Document, DocumentTable } from "../../../terminal/document.ts";
import { dateOf, firstOf, plural, present, span, tally } from "../../../terminal/words.ts";
import { chartsOf, days, directionOf, trendChart, WEEKS_TITLE } from "../stats/charts.ts";
import type { Contents } from "./reading.ts";
import { findingsTable, TESTS_TITLE, testsTable } from "./tables.ts";

const capital = (text: string): string => text.replace(/^./, (first) => first.toUpperCase());

const signed = (change: number): string => (change > 0 ? `+${change}` : String(change));

export interface Cover {
  title: string;
  preparedFor?: string;
  /** Where the findings were read. */
  source: string;
}

export function documentOf(given: Figures, contents: Contents, cover: Cover, now: number): Document {
  // Only what is open can be over its limit, so a report of anything else must not say that nothing is.
  const isOfOpen = given.filter.statuses?.some((status) => !isResolvedStatus(status)) ?? true;
  const figures = isOfOpen ? given : { ...given, stats: { ...given.stats, sla: null } };
  const { stats, subject, kind, notes, rules } = figures;
  const noun = rules.skipRepeats ? "vulnerabilities" : "findings";
  const { total, by_severity, sla } = stats;
  const overdue = sla ? [{ label: "Over the limit", value: String(sla.total) }] : [];
  const direction = directionOf(stats);
  const facts: Document["facts"] = [
    ["Prepared for", cover.preparedFor ?? ""],
    ["Scope", subject],
    ["As of", `${new Date(now).toISOString().slice(0, 16).replace("T", " ")} UTC`],
    ["Source", cover.source],
  ];
  return {
    title: cover.title,
    facts: facts.filter(([, text]) => text),
    summary: summaryOf(figures, contents, now),
    headlines: [
      { label: capital(kind), value: String(total) },
      ...SEVERITIES.map((severity) => ({
        label: capital(severity),
        value: String(by_severity[severity]),
        severity,
      })),
      ...overdue,
      ...(direction
        ? [
            {
              label: `In ${plural(direction.weeks, "week")}${direction.dismissed > 0 ? `, ${direction.dismissed} dismissed` : ""}`,
              value: signed(direction.change),
            },
          ]
        : []),
    ],
    // The trend says more than the weeks in which they were found.
    charts: [...trendChart(stats), ...chartsOf(stats, now).filter(({ title }) => title !== WEEKS_TITLE)],
    notes: [...contents.unread, ...notes, "The report holds only what the credential that made it may see."],
    tables: tablesOf(figures, contents, noun),
    entriesTitle: `The ${noun} in full`,
    entryNames: contents.counted.map(({ name }) => name),
  };
}

function summaryOf(
  { stats, counted, kind, rules }: Figures,
  { coverage, resolved }: Contents,
  now: number,
): string[] {
  const { total, by_severity, by_status, time_to_fix, sla } = stats;
  const are = (count: number): string => `${count === 0 ? "none" : count} ${count > 1 ? "are" : "is"}`;
  const { critical = 0, high = 0 } = by_severity;
  const oldest = counted.reduce((first, { since = now }) => Math.min(first, since), now);
  const { ignored = 0, not_affected = 0, snoozed = 0 } = by_status;
  const setAside = present([
    ignored > 0 && `${are(ignored)} accepted as a risk`,
    snoozed > 0 && `${are(snoozed)} snoozed`,
    not_affected > 0 && `${not_affected} ${not_affected > 1 ? "do" : "does"} not apply`,
  ]);
  const { tests = [], untested = [] } = coverage ?? {};
  const completed = tests.filter(({ outcome }) => outcome === "completed");
  const proofs = resolved?.fixed.map(({ more }) => more.Retest ?? "") ?? ["unread"];
  const retested = proofs.includes("unread")
    ? ""
    : ` Retests confirm ${proofs.filter((text) => text.startsWith("confirmed")).length || "none"}.`;
  const accepted = resolved?.accepted.filter(({ severity }) => reaches(severity, "high")) ?? [];
  const serious =
    accepted.length > 0
      ? ` The accepted and snoozed include ${tally(accepted.map(({ severity }) => severity)).join(" and ")}.`
      : "";
  const median = time_to_fix.median_days;
  return present([
    total === 0
      ? `No ${rules.skipRepeats ? "vulnerability" : "finding"} is ${kind}.`
      : `${countOf(rules, total)} ${total > 1 ? "are" : "is"} ${kind}, of which ${are(critical)} critical and ${are(high)} high.`,
    directionOf(stats)?.sentence ??
      (total > 0 && "There is no trend yet, since the findings are all of this week."),
    ...(stats.warnings ?? []),
    Array.isArray(untested) && untested.length > 0 && `No completed test covers ${firstOf(untested, 4)}.`,
    total > 0 &&
      present([
        sla && `${capital(are(sla.total))} over the time limit for a fix.`,
        `The oldest was found ${span(now - oldest)} ago.`,
      ]).join(" "),
    time_to_fix.fixed > 0 &&
      `${countOf(rules, time_to_fix.fixed)} ${time_to_fix.fixed > 1 ? "have" : "has"} been fixed${median === null ? "" : `, in a median of ${days(median)}`}.${retested}`,
    kind === "open" &&
      setAside.length > 0 &&
      `Apart from these, ${new Intl.ListFormat("en").format(setAside)}.${serious}`,
    coverage && completed.length === 0 && "No test has been completed.",
    completed[0] &&
      `${plural(completed.length, "test was", "tests were")} completed, the last on ${dateOf(endOf(completed[0].scan))}.`,
  ]);
}

function tablesOf(
  { stats, kind }: Figures,
  { counted, coverage, resolved }: Contents,
  noun: string,
): DocumentTable[] {
  const overdue = new Set(stats.sla?.findings.map(({ id }) => id));
  const ifAny = (table: DocumentTable): DocumentTable[] => (table.rows.length > 0 ? [table] : []);
  return [
    coverage
      ? { ...testsTable(coverage.tests), empty: "None is on record." }
      : { title: TESTS_TITLE, headers: [], rows: [], empty: "Unread." },
    ...ifAny(
      findingsTable(
        "Open for longer than the limit",
        counted.filter(({ id }) => overdue.has(id)),
        ["Found", "Ticket"],
      ),
    ),
    ...ifAny(findingsTable(`${capital(kind)} ${noun} at a glance`, counted, ["Found", "Ticket"])),
    ...(resolved
      ? [
          findingsTable("Fixed", resolved.fixed, ["Found", "Fixed", "Retest", "Ticket"]),
          findingsTable("Accepted risks", resolved.accepted, ["Reason", "Decided", "Until", "Ticket"]),
          ...ifAny(findingsTable("Not affected", resolved.notAffected, ["Reason", "Decided", "Ticket"])),
        ]
      : []),
  ];
}
