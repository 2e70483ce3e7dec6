import type { Finding } from "../../../api/findings.ts";
import { asRecord } from "../../../input/json.ts";
import { type Column, type ListView, textOf } from "../../../terminal/view.ts";
import { tally } from "../../../terminal/words.ts";
import { labelOf, originIn } from "../../source/origin.ts";
import { mainFileOf } from "../location.ts";
import { bySeverity } from "../severity.ts";

/** For a record that stands for a vulnerability, this is when the vulnerability was found. */
export const foundAt = ({ vulnerability, created_at }: Finding): unknown =>
  asRecord(vulnerability).open_since ?? created_at;

/** The id comes first, so that piped rows can be read back as a list of ids. */
const findingColumns: Column<Finding>[] = [
  { header: "ID", value: (finding) => finding.id, kind: "id", standIn: "#" },
  { header: "#", value: (finding) => finding.display_number, kind: "id", optional: "last" },
  { header: "Severity", value: (finding) => finding.severity, kind: "state" },
  { header: "Status", value: (finding) => finding.status, kind: "state", optional: "last" },
  { header: "Title", value: (finding) => finding.title },
  { header: "Target", value: (finding) => finding.target, optional: "last" },
  { header: "Found", value: foundAt, kind: "time", optional: true },
];

export const requestOf = ({ method, endpoint }: Finding): string =>
  [method, endpoint].map(textOf).join(" ").trim();

/** What tells two findings of one title apart: the request, the file or the CVE. */
export const whereOf = (finding: Finding): string =>
  requestOf(finding) || mainFileOf(finding) || textOf(finding.cve);

/** For people: an upload is shown as its repository and folder, and not by its file name. */
export function targetOf({ target }: Finding): string {
  const origin = originIn(target);
  return origin ? labelOf(origin) : textOf(target);
}

/** "2 critical, 1 low" */
export function severityCounts(findings: Finding[]): string {
  return tally(findings.toSorted(bySeverity).map(({ severity }) => textOf(severity) || "unrated")).join(", ");
}

/**
 * To make room for the title, a narrow terminal drops the ids if there are numbers, and columns that are the same in
 * every row. Of Target and Where, it keeps the one that tells the rows apart.
 */
export function findingView(
  findings: readonly Finding[],
): Required<Pick<ListView<Finding>, "columns" | "forPeople">> {
  const varies = (field: string): boolean => findings.some((one) => one[field] !== findings[0]?.[field]);
  const areNumbered = findings.every(({ display_number }) => textOf(display_number));
  const optional: Record<string, Column<Finding>["optional"]> = {
    ID: areNumbered,
    "#": !areNumbered,
    Status: varies("status") ? "last" : true,
    Target: varies("target") ? "last" : true,
    Found: true,
  };
  const where: Column<Finding> = { header: "Where", value: whereOf, optional: varies("target") || "last" };
  const forPeople = findingColumns.flatMap((column) => [
    { ...column, optional: optional[column.header], ...(column.header === "Target" && { value: targetOf }) },
    ...(column.header === "Title" ? [where] : []),
  ]);
  if (findings.length > 0 && findings.every(({ status }) => status === "snoozed")) {
    forPeople.push({ header: "Ends", value: (finding) => finding.snoozed_until, kind: "time" });
  }
  return { columns: findingColumns, forPeople };
}

/** For rows that each hold a finding: its columns, and after them `more`. With `keepsAge`, a narrow table still has the date. */
export function findingRowsView<T extends { finding: Finding }>(
  rows: readonly T[],
  more: Column<T>[],
  keepsAge = false,
): Required<Pick<ListView<T>, "columns" | "forPeople">> {
  const { columns, forPeople } = findingView(rows.map(({ finding }) => finding));
  const withMore = (some: Column<Finding>[]): Column<T>[] => [
    ...some.map((column) => ({ ...column, value: ({ finding }: T) => column.value(finding) })),
    ...more,
  ];
  const shown = forPeople.map((column) =>
    keepsAge && column.header === "Found" ? { ...column, optional: false } : column,
  );
  return { columns: withMore(columns), forPeople: withMore(shown) };
}

export const NOTHING_SELECTED = "No findings are selected.";
