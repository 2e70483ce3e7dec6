import type { Finding } from "../../../api/findings.ts";
import { isRecord } from "../../../input/json.ts";
import type { Detail, Field, Section } from "../../../terminal/view.ts";
import { suggestedDiff } from "../../code/suggestion.ts";
import { codeOf, framesOf } from "../../code/views.ts";
import type { Place } from "../../code/work-tree.ts";
import { entriesOf, findingDetail } from "./detail.ts";
import { targetOf } from "./finding.ts";

/** For a person: the code as numbered lines, the suggestion as a diff, and no JSON. `added` follows the status. */
export function readableDetail(finding: Finding, tree?: Place, added: Field[] = []): Detail {
  const { code_locations, code_before, code_after, code_diff, ...rest } = finding;
  const {
    fields,
    sections = [],
    lateFields = [],
    ...detail
  } = findingDetail({ ...rest, target: targetOf(finding) });
  const isLong = ([, value]: Field): boolean => typeof value === "string" && value.trim().includes("\n");
  const flat = (some: Field[]): Field[] =>
    some
      .filter((field) => !isLong(field))
      .map(([label, value, kind]) => [label, isRecord(value) ? entriesOf(value) : value, kind]);
  return {
    ...detail,
    fields: flat(fields).flatMap((field): Field[] => {
      const [label, ...rest] = field;
      // A flaw that was seen before was not found by this scan.
      if (label === "Found" && added.some(([other, value]) => other === "First seen" && value))
        return [["Reported", ...rest]];
      return label === "Status" ? [field, ...added] : [field];
    }),
    lateFields: flat(lateFields),
    sections: [
      ...[...fields, ...lateFields].filter(isLong).map(([label, text]): Section => [label, text]),
      ...sections.slice(0, -1),
      ["Code", codeOf(framesOf(finding, tree)), "diff"],
      ...sections.slice(-1),
      ["Suggested fix", suggestedDiff(finding), "diff"],
    ],
  };
}
