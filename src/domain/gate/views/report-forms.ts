import { toJsonText } from "../../../input/json.ts";
import { annotation } from "../../../terminal/annotation.ts";
import { inertJson } from "../../../terminal/inert.ts";
import type { TestCase } from "../../../terminal/junit.ts";
import { markdownList } from "../../../terminal/markdown.ts";
import { type ListView, textOf } from "../../../terminal/view.ts";
import { isRelative, lineIn, mainFileOf } from "../../findings/location.ts";
import { nameOf } from "../../findings/reference.ts";
import { findingRowsView, targetOf, whereOf } from "../../findings/views/finding.ts";
import { type Compared, lineOf, NOTE_COLUMN, noteOf } from "../../vulnerabilities/views.ts";
import { type Ruling, rulingJson, rulingView } from "./ruling.ts";

/** GitHub drops a step's summary of over 1 MiB. */
const MAX_SUMMARY_BYTES = 500_000;

/** How each report that is a file is written. */
export const FILE_REPORTS = {
  junit: async (ruling: Ruling): Promise<string> => {
    const { junitReport } = await import("../../../terminal/junit.ts");
    return junitReport("pentestctl", testCases(ruling), rulingView(ruling, false).summary?.join("\n") ?? "");
  },
  markdown: async (ruling: Ruling): Promise<string> => rulingMarkdown(ruling),
  json: async (ruling: Ruling): Promise<string> => `${inertJson(toJsonText(rulingJson(ruling), 2))}\n`,
};

export function stepSummary(ruling: Ruling): string {
  let summary = rulingMarkdown(ruling);
  for (let most = 1000; Buffer.byteLength(summary) > MAX_SUMMARY_BYTES && most > 0; most >>= 1) {
    summary = rulingMarkdown(ruling, most - 1);
  }
  return summary;
}

function rulingMarkdown(ruling: Ruling, most = Infinity): string {
  const part = (rows: Compared[], { summary = [], forPeople, ...view }: ListView<Compared>): string => {
    const cut = rows.length > most ? [`Only the worst ${most} of ${rows.length} are listed.`] : [];
    return markdownList(rows.slice(0, most), {
      ...view,
      columns: forPeople ?? view.columns,
      summary: [...summary, ...cut],
    });
  };
  const { blocking, excused } = ruling;
  const letThrough = { title: "Let through", ...findingRowsView(excused, [NOTE_COLUMN]) };
  return part(blocking, rulingView(ruling, true)) + (excused.length > 0 ? part(excused, letThrough) : "");
}

export function annotations({ passed, blocking, title, reason, advice, caveats }: Ruling): string {
  const errors = blocking.map((one) => {
    const { finding } = one;
    const main = mainFileOf(finding);
    const [file, line] = main && isRelative(main) ? [main, lineIn(finding)] : [];
    const message = lineOf(one);
    return annotation({ level: "error", title: `Pentest finding ${nameOf(finding)}`, file, line, message });
  });
  const failure =
    passed || blocking.length > 0 ? [] : [annotation({ level: "error", title, message: reason })];
  return [
    ...errors,
    ...failure,
    ...[...advice, ...caveats].map((message) => annotation({ level: "warning", message })),
  ].join("");
}

/** A case for each finding. Without a failure there is one for the gate itself, so that no suite is empty. */
function testCases({ passed, blocking, excused, reason, advice }: Ruling): TestCase[] {
  const caseOf = (one: Compared, kind: "failure" | "skipped"): TestCase => {
    const { finding } = one;
    const name = [textOf(finding.title), whereOf(finding), nameOf(finding)].filter(Boolean).join(" · ");
    const message = [textOf(finding.severity), noteOf(one)].filter(Boolean).join("; ");
    return { group: targetOf(finding) || "no target", name, result: { kind, message, text: lineOf(one) } };
  };
  const result = passed ? undefined : ({ kind: "error", message: reason, text: advice.join("\n") } as const);
  return [
    ...(blocking.length > 0 ? [] : [{ group: "pentestctl", name: "The gate", result }]),
    ...blocking.map((one) => caseOf(one, "failure")),
    ...excused.map((one) => caseOf(one, "skipped")),
  ];
}
