import type { Finding } from "../../../api/findings.ts";
import { nameOf } from "../../../domain/findings/reference.ts";
import { foundAt, targetOf, whereOf } from "../../../domain/findings/views/finding.ts";
import { countsOf } from "../../../domain/scans/counts.ts";
import type { DocumentTable } from "../../../terminal/document.ts";
import { dayOf, textOf } from "../../../terminal/view.ts";
import { present } from "../../../terminal/words.ts";
import type { Test } from "./audit.ts";

/** What a table shows of a finding, whose record may be too large to keep. `more` are further cells, by their headers. */
export interface TableRow extends Record<"name" | "severity" | "title" | "target" | "where", string> {
  id: string;
  more: Record<string, string>;
}

export const tableRowOf = (finding: Finding, more: Record<string, string>): TableRow => ({
  id: finding.id,
  name: nameOf(finding),
  severity: textOf(finding.severity),
  title: textOf(finding.title),
  target: targetOf(finding),
  where: whereOf(finding),
  more: { Found: dayOf(foundAt(finding)), ...more },
});

/** Those of `headers` that are empty in every row are left out. */
export function findingsTable(title: string, rows: TableRow[], headers: string[]): DocumentTable {
  const hasTargets = rows.some(({ target }) => target !== rows[0]?.target);
  const filled = headers.filter((header) => rows.some(({ more }) => more[header]));
  // A printed page has room for six columns.
  const isWide = filled.length > 2;
  return {
    title,
    headers: ["Finding", "Severity", "Title", ...(isWide ? [] : ["Where"]), ...filled],
    rows: rows.map(({ name, severity, title: own, target, where, more }) => {
      const place = present([hasTargets && target, where]).join(" ") || target;
      const about = isWide ? [place ? `${own} (${place})` : own] : [own, place];
      return [name, severity, ...about, ...filled.map((header) => more[header] ?? "")];
    }),
  };
}

export const TESTS_TITLE = "Tests that were run";

export const testsTable = (tests: Test[]): DocumentTable => ({
  title: TESTS_TITLE,
  headers: ["Started", "Ended", "Test", "Targets", "Outcome", "Findings"],
  rows: tests.map(({ scan, targets, outcome }) => [
    dayOf(scan.created_at),
    dayOf(scan.completed_at),
    `${textOf(scan.title)} (${scan.id})`.trim(),
    targets.join(", "),
    outcome,
    scan.findings === undefined ? "" : String(countsOf(scan).total),
  ]),
});
