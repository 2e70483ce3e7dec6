import { type Finding, SEVERITIES } from "../../api/findings.ts";
import { defineCommand } from "../../cli/command.ts";
import type { Context } from "../../cli/context.ts";
import { connect } from "../../cli/session.ts";
import { findingView, foundAt } from "../../domain/findings/views/finding.ts";
import { READS_VULNERABILITIES } from "../../domain/vulnerabilities/flags.ts";
import { FIGURE_FLAGS, type Figures, gatherFigures } from "../../domain/vulnerabilities/steps/figures.ts";
import { countOf } from "../../domain/vulnerabilities/views.ts";
import { type Bar, type Chart, renderCharts } from "../../terminal/chart.ts";
import { markdownChart } from "../../terminal/document-markdown.ts";
import { markdownList } from "../../terminal/markdown.ts";
import type { Column, ListView } from "../../terminal/view.ts";
import { present } from "../../terminal/words.ts";
import { chartsOf, directionOf, SNOOZES_TITLE, trendChart } from "./stats/charts.ts";

const MAX_LISTED = 10;

export default defineCommand({
  summary: "Count open vulnerabilities by severity, age and target, and show their trend",
  about:
    "A flaw counts once, however many scans have reported it. Also shows the time to fix, and the snoozes that " +
    "end soon. --status counts those with other statuses instead. In a pipe, each bar is a row.",
  ...READS_VULNERABILITIES,
  input: FIGURE_FLAGS,
  examples: [
    "pentestctl vulns stats --sla critical=7d,high=30d",
    "pentestctl vulns stats --domain shop.acme.example --jq .by_severity",
  ],

  async run(context, input) {
    const { out, say, clock, settings } = context;
    const { api } = await connect(context);
    const figures = await gatherFigures(context, api, input);
    const { stats, kind, subject, notes, rules } = figures;
    const [charts, trend] = [chartsOf(stats, clock.now()), trendChart(stats)];
    const headline = `${countOf(rules, stats.total, input.status ? "" : kind)} in ${subject}`;
    if (out.isJson) {
      for (const note of notes) say.line(note, "muted");
      return out.record(stats);
    }
    if (out.isForPeople && !settings.columns)
      return void (await out.write(await page(context, figures, headline, [...trend, ...charts])));
    // For a script, new rows go last.
    const rows = [...charts, ...trend].flatMap(({ title, bars }) => bars.map((bar) => ({ title, ...bar })));
    const ending = `${SNOOZES_TITLE}: ${stats.snoozes_ending.length}`;
    await out.list(rows, { columns: ROW_COLUMNS, summary: [headline, ending, ...notes] });
  },
});

const ROW_COLUMNS: Column<Bar & { title: string }>[] = [
  { header: "Figure", value: ({ title }) => title },
  { header: "Group", value: ({ label }) => label },
  { header: "Value", value: ({ value }) => value },
  ...SEVERITIES.map((severity) => ({
    header: severity,
    value: ({ parts }: Bar) => new Map(parts).get(severity),
  })),
];

/** The charts, and below them the overdue findings and the snoozes that end soon. */
async function page(
  context: Context,
  { stats, notes }: Figures,
  headline: string,
  charts: Chart[],
): Promise<string> {
  const { out, system } = context;
  const lists = [
    listOf("The worst of those over the limit", stats.sla?.findings ?? [], {
      header: "Found",
      value: foundAt,
    }),
    listOf(SNOOZES_TITLE, stats.snoozes_ending, { header: "Ends", value: (one) => one.snoozed_until }),
  ].filter(([rows]) => rows.length > 0);
  if (out.listFormat === "markdown") {
    const head = markdownList([], {
      title: headline,
      columns: [],
      summary: present([directionOf(stats)?.sentence, ...notes]),
    });
    return [
      head,
      ...charts.map(markdownChart),
      ...lists.map(([rows, view]) => markdownList(rows, view)),
    ].join("");
  }
  const screen = context.screenOf(system.stdout);
  const text = (...summary: string[]): Promise<string> => out.table([], { columns: [], summary });
  const blocks = [
    await text(...present([headline, directionOf(stats)?.sentence])),
    renderCharts(charts, screen),
  ];
  for (const [rows, view] of lists)
    blocks.push(`${screen.paint("strong", view.title ?? "")}\n${await out.table(rows, view)}`);
  return [...blocks, await text(...notes)].filter(Boolean).join("\n");
}

function listOf(title: string, findings: Finding[], when: Column<Finding>): [Finding[], ListView<Finding>] {
  const rows = findings.slice(0, MAX_LISTED);
  const columns = findingView(rows).forPeople.filter(
    (column) => !["Status", "Found", "Ends"].includes(column.header),
  );
  const summary =
    findings.length > rows.length ? [`\`vulns report\` lists ${findings.length - rows.length} more.`] : [];
  return [rows, { title, columns: [...columns, { ...when, kind: "time" }], summary }];
}
