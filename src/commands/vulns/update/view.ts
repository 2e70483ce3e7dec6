import type { Finding } from "../../../api/findings.ts";
import type { Selected } from "../../../domain/findings/selection.ts";
import { NOTHING_SELECTED } from "../../../domain/findings/views/finding.ts";
import { type BatchItem, outcomeOfFailure } from "../../../http/batch.ts";
import type { Column, ListView } from "../../../terminal/view.ts";
import { plural, tally } from "../../../terminal/words.ts";

type Row = BatchItem<Selected, Finding>;

/** Up to here the rows can be counted at a tableRow. */
const MAX_WITHOUT_TOTAL = 5;

export function updateView(items: Row[], isSnooze: boolean): ListView<Row> {
  const columns: Column<Row>[] = [
    { header: "ID", value: ({ input }) => input.id, kind: "id" },
    { header: "Severity", value: ({ value }) => value?.severity, kind: "state" },
    { header: "Status", value: ({ value, error }) => (error ? "failed" : value?.status), kind: "state" },
    { header: "Title", value: ({ value }) => value?.title, optional: true },
    { header: "Error", value: ({ error }) => error?.message },
  ];
  if (isSnooze)
    columns.push({ header: "Until", value: ({ value }) => value?.snoozed_until, kind: "deadline" });
  const number: Column<Row> = {
    header: "#",
    value: ({ input, value }) => (value ?? input.record)?.display_number,
    kind: "id",
  };
  const forPeople = columns.flatMap((column): Column<Row>[] => {
    if (column.header === "ID") return [{ ...column, optional: items.every(number.value) }, number];
    return [column.header === "Title" ? { ...column, optional: "last" } : column];
  });
  const outcomes = items.map(({ error, started }) => (error ? outcomeOfFailure(error, started) : "changed"));
  const summary =
    items.length > MAX_WITHOUT_TOTAL
      ? [`${plural(items.length, "finding")}: ${tally(outcomes).join(", ")}`]
      : [];
  return { columns, forPeople, summary, empty: NOTHING_SELECTED };
}
