import { type Bar, type Chart, scaleOf, textOfBar } from "./chart.ts";
import type { Document, DocumentForm } from "./document.ts";
import { inertMarkdown } from "./inert.ts";
import { markdownDetail, markdownList } from "./markdown.ts";

const BAR_WIDTH = 20;

export function markdownChart({ title, bars }: Chart): string {
  const most = scaleOf(bars);
  const columns = [
    { header: "", value: ({ label }: Bar) => label },
    { header: "", value: textOfBar },
    { header: "", value: ({ value }: Bar) => "█".repeat(Math.ceil((value / most) * BAR_WIDTH)) },
  ];
  return markdownList(bars, { title, columns });
}

export const MARKDOWN_FORM: DocumentForm = {
  frame: (document) => [opening(document), ""],
  entry: ({ name, title, severity, fields, sections }) =>
    markdownDetail({
      title: `${name} ${title}`,
      fields: [["Severity", severity], ...fields],
      sections: sections.map(({ heading, text }) => [heading, text]),
    }),
};

function opening(document: Document): string {
  const { title, facts, summary, charts, notes, tables, entriesTitle, entryNames } = document;
  const paragraph = (text: string): string => `${inertMarkdown(text)}\n\n`;
  return [
    `# ${paragraph(title)}`,
    `${facts.map(([label, text]) => `- **${label}:** ${inertMarkdown(text)}\n`).join("")}\n`,
    "## Summary\n\n",
    `${summary.map((sentence) => `- ${inertMarkdown(sentence)}\n`).join("")}\n`,
    ...charts.map(markdownChart),
    ...notes.map(paragraph),
    ...tables.map(({ title: name, headers, rows, empty = "None." }) =>
      markdownList(rows, {
        title: name,
        empty,
        columns: headers.map((header, at) => ({ header, value: (row) => row[at] })),
      }),
    ),
    entryNames.length > 0 ? `## ${paragraph(entriesTitle)}` : "",
  ].join("");
}
