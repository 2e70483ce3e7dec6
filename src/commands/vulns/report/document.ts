import { type Finding, SEVERITIES } from "../../../api/findings.ts";
import { nameOf } from "../../../domain/findings/reference.ts";
import { addedFields } from "../../../domain/findings/views/detail.ts";
import { foundAt, whereOf } from "../../../domain/findings/views/finding.ts";
import { readableDetail } from "../../../domain/findings/views/readable.ts";
import type { Figures } from "../../../domain/vulnerabilities/steps/figures.ts";
import { countOf } from "../../../domain/vulnerabilities/views.ts";
import type { Vulnerability } from "../../../domain/vulnerabilities/vulnerability.ts";
import { isRecord, toJsonText } from "../../../input/json.ts";
import type { Document, DocumentTable, Entry } from "../../../terminal/document.ts";
import { dayOf, type Field, textOf } from "../../../terminal/view.ts";
import { present, span } from "../../../terminal/words.ts";
import { chartsOf, days, SNOOZES_TITLE } from "../figures/charts.ts";

const capital = (text: string): string => text.replace(/^./, (first) => first.toUpperCase());

/** What a table shows of a finding, whose record may be too large to keep. */
type TableRow = Record<"name" | "severity" | "title" | "target" | "where" | "day", string>;

export const tableRowOf = (finding: Finding, date = foundAt(finding)): TableRow => ({
  name: nameOf(finding),
  severity: textOf(finding.severity),
  title: textOf(finding.title),
  target: textOf(finding.target),
  where: whereOf(finding),
  day: dayOf(date),
});

/** `findings` are what the figures count. `source` says where they were read. */
export function documentOf(figures: Figures, findings: TableRow[], source: string, now: number): Document {
  const { stats, subject, kind, notes, rules } = figures;
  const noun = rules.skipRepeats ? "vulnerabilities" : "findings";
  const { total, by_severity, sla, snoozes_ending } = stats;
  const overdue = sla ? [{ label: "Over the limit", value: String(sla.total) }] : [];
  return {
    title: "Penetration test findings",
    facts: [
      ["Scope", subject],
      ["As of", `${new Date(now).toISOString().slice(0, 16).replace("T", " ")} UTC`],
      ["Source", source],
    ],
    summary: summaryOf(figures, now),
    headlines: [
      { label: capital(kind), value: String(total) },
      ...SEVERITIES.map((severity) => ({
        label: capital(severity),
        value: String(by_severity[severity]),
        severity,
      })),
      ...overdue,
    ],
    charts: chartsOf(stats, now),
    notes: [...notes, "The report holds only what the credential that made it may see."],
    tables: [
      tableOf("Open for longer than the limit", sla?.findings.map((one) => tableRowOf(one)) ?? [], "Found"),
      tableOf(
        SNOOZES_TITLE,
        snoozes_ending.map((one) => tableRowOf(one, one.snoozed_until ?? null)),
        "Ends",
      ),
      tableOf(`${capital(kind)} ${noun} at a glance`, findings, "Found"),
    ].filter(({ rows }) => rows.length > 0),
    entriesTitle: `The ${noun} in full`,
    entryNames: findings.map(({ name }) => name),
  };
}

function summaryOf({ stats, counted, kind, rules }: Figures, now: number): string[] {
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
  const median = time_to_fix.median_days;
  return present([
    total === 0
      ? `No ${rules.skipRepeats ? "vulnerability" : "finding"} is ${kind}.`
      : `${countOf(rules, total)} ${total > 1 ? "are" : "is"} ${kind}, of which ${are(critical)} critical and ${are(high)} high.`,
    ...(stats.warnings ?? []),
    sla && total > 0 && `${capital(are(sla.total))} over the time limit for a fix.`,
    total > 0 && `The oldest was found ${span(now - oldest)} ago.`,
    time_to_fix.fixed > 0 &&
      `${countOf(rules, time_to_fix.fixed)} ${time_to_fix.fixed > 1 ? "have" : "has"} been fixed${median === null ? "" : `, in a median of ${days(median)}`}.`,
    kind === "open" &&
      setAside.length > 0 &&
      `Apart from these, ${new Intl.ListFormat("en").format(setAside)}.`,
  ]);
}

function tableOf(title: string, findings: TableRow[], header: string): DocumentTable {
  const hasTargets = findings.some(({ target }) => target !== findings[0]?.target);
  return {
    title,
    headers: ["Finding", "Severity", "Title", "Where", header],
    rows: findings.map(({ name, severity, title: own, target, where, day }) => [
      name,
      severity,
      own,
      [hasTargets && target, where].filter(Boolean).join(" ") || target,
      day,
    ]),
  };
}

const PROSE = /^(Description|Impact|Technical analysis|Proof of concept|Remediation)$/;

function textIn([, value, kind]: Field): string {
  if (kind === "time" || kind === "deadline") return dayOf(value);
  return [value].flat().some(isRecord) ? toJsonText(value, 2) : textOf(value);
}

/** What `vulns get` shows. A field of several lines gets a section of its own. */
export function entryOf(finding: Finding, vulnerability: Vulnerability): Entry {
  const {
    title,
    fields,
    lateFields = [],
    sections = [],
  } = readableDetail(finding, undefined, addedFields(finding, vulnerability));
  const given = (some: Field[]): [string, string][] =>
    some.map((field): [string, string] => [field[0], textIn(field)]).filter(([, text]) => text.trim());
  const facts = given([...fields, ...lateFields]).filter(
    ([label]) => label !== "Number" && label !== "Severity",
  );
  const long = facts.filter(([, text]) => text.includes("\n"));
  return {
    name: nameOf(finding),
    title,
    severity: textOf(finding.severity) || "unrated",
    fields: facts.filter((fact) => !long.includes(fact)),
    sections: [...given(sections.map(([heading, text]) => [heading, text])), ...long].map(
      ([heading, text]) => ({
        heading,
        text,
        isProse: PROSE.test(heading),
      }),
    ),
  };
}
