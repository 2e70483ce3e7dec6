import { html, raw } from "hono/html";
import { type Chart, scaleOf, textOfBar } from "./chart.ts";
import type { Document, DocumentForm, DocumentTable, Entry } from "./document.ts";
import { STYLE } from "./document-style.ts";
import { inertLine, inertText } from "./inert.ts";

// `html` escapes every value. Remote text goes only between tags, and never into an attribute, a link or a style.

const SEVERITIES = ["critical", "high", "medium", "low"];
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
const SHORT_CELL = 14;

const classOf = (severity = ""): string => SEVERITIES.find((known) => known === severity) ?? "";

const badge = (severity: string) =>
  html`<span class="badge ${classOf(severity)}">${inertLine(severity)}</span>`;

const pairs = (fields: [string, string][]) =>
  html`<dl>${fields.map(([label, text]) => html`<div><dt>${inertLine(label)}</dt><dd>${inertLine(text)}</dd></div>`)}</dl>`;

function figure({ title, bars }: Chart) {
  const most = scaleOf(bars);
  const rows = bars.map((bar) => {
    const parts = bar.parts
      .filter(([, value]) => value > 0)
      .map(
        ([severity, value]) =>
          html`<i class="${classOf(severity)}" style="width:${((value / most) * 100).toFixed(2)}%"></i>`,
      );
    return html`<span>${inertLine(bar.label)}</span><div class="bar">${parts}</div><b>${textOfBar(bar)}</b>\n`;
  });
  return html`<figure><figcaption>${title}</figcaption><div class="bars">\n${rows}</div></figure>\n`;
}

function table({ title, headers, rows }: DocumentTable, anchors: Map<string, string>) {
  const line = ([name = "", severity = "", ...cells]: string[]) => {
    const anchor = anchors.get(name);
    const first = anchor ? html`<a href="#${anchor}">${inertLine(name)}</a>` : inertLine(name);
    const cell = (text: string, content: unknown = inertLine(text)) =>
      text.length <= SHORT_CELL ? html`<td class="short">${content}</td>` : html`<td>${content}</td>`;
    return html`<tr>${cell(name, first)}${cell(severity, badge(severity))}${cells.map((text) => cell(text))}</tr>\n`;
  };
  return html`<h2>${title}</h2><div class="scrolls"><table><thead><tr>${headers.map((header) => html`<th>${header}</th>`)}</tr></thead>
<tbody>\n${rows.map(line)}</tbody></table></div>\n`;
}

function article({ name, title, severity, fields, sections }: Entry, anchor: string) {
  const blocks = sections.map(({ heading, text, isProse }) => {
    const shown = inertText(text.trim());
    return html`<h4>${inertLine(heading)}</h4>${isProse ? html`<p>${shown}</p>` : html`<pre>${shown}</pre>`}\n`;
  });
  return html`<article id="${anchor}" class="${classOf(severity)}">
<header><h3>${inertLine(`${name} ${title}`)} ${badge(severity)}</h3></header>${pairs(fields)}\n${blocks}</article>\n`;
}

const anchorAt = (index: number): string => `finding-${index + 1}`;

/** One file that loads and runs nothing. Its policy forbids both, should any escaping ever fail. */
export const HTML_FORM: DocumentForm = {
  frame,
  entry: (entry, index) => String(article(entry, anchorAt(index))),
};

function frame(document: Document): [string, string] {
  const { title, facts, summary, headlines, charts, notes, tables, entriesTitle, entryNames } = document;
  const anchors = new Map(entryNames.map((name, index) => [name, anchorAt(index)]));
  const tiles = headlines.map(
    ({ label, value, severity }) =>
      html`<div class="${classOf(severity)}"><b>${value}</b><span>${label}</span></div>`,
  );
  const legend = SEVERITIES.map((severity) => html`<span class="${severity}"><i></i>${severity}</span>`);
  const page = (content: unknown) => html`<section class="page">${content}</section>\n`;
  const hasEntries = entryNames.length > 0;
  const before = String(html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${raw(POLICY)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title><style>${raw(STYLE)}</style></head>
<body><header><h1>${title}</h1>${pairs(facts)}</header>
<section><h2>Summary</h2><ul class="lead">${summary.map((sentence) => html`<li>${inertLine(sentence)}</li>`)}</ul>
<div class="headlines">${tiles}</div>
${charts.length > 0 && html`<div class="legend">${legend}</div><div class="charts">\n${charts.map(figure)}</div>`}
${notes.map((note) => html`<p class="note">${inertLine(note)}</p>`)}</section>
${tables.length > 0 && page(tables.map((one) => table(one, anchors)))}
${hasEntries && html`<section class="page"><h2>${entriesTitle}</h2>\n`}`);
  return [before, `${hasEntries ? "</section>\n" : ""}\n</body></html>\n`];
}
