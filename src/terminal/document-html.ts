import { html, raw } from "hono/html";
import { type Bar, type Chart, scaleOf, textOfBar } from "./chart.ts";
import type { Document, DocumentForm, DocumentTable, Entry } from "./document.ts";
import { STYLE } from "./document-style.ts";
import { inertLine, inertText } from "./inert.ts";
import { proseHtml } from "./prose.ts";

// `html` escapes every value. Remote text goes only between tags, and never into an attribute, a link or a style.

const SEVERITIES = ["critical", "high", "medium", "low"];
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";
const SHORT_CELL = 14;
const LONG_CELL = 50;
const LONG_WORD = /\S{24}/;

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

/** A series over time, as columns above a table of what has changed. */
function series({ title, bars }: Chart) {
  const most = scaleOf(bars);
  const row = (header: string, cell: (bar: Bar) => unknown) =>
    html`<tr><th>${header}</th>${bars.map((bar) => html`<td>${cell(bar)}</td>`)}</tr>\n`;
  const column = ({ value }: Bar) =>
    html`<b>${value}</b><i style="height:${((value / most) * 4.5).toFixed(2)}rem"></i>`;
  const changes = (bars[0]?.changes ?? []).map(([label], at) => row(label, (bar) => bar.changes?.[at]?.[1]));
  return html`<figure class="series"><figcaption>${title}</figcaption><div class="scrolls"><table><tbody>
${row("", column)}${row("week of", ({ label }) => label.slice("2026-".length))}${changes}</tbody></table></div></figure>\n`;
}

const tableAnchorAt = (index: number): string => `part-${index + 1}`;

function table(
  { title, headers, rows, empty = "None." }: DocumentTable,
  id: string,
  anchors: Map<string, string>,
) {
  const cell = (text: string, at: number) => {
    const anchor = headers[at] === "Finding" && anchors.get(text);
    const content = anchor
      ? html`<a href="#${anchor}">${inertLine(text)}</a>`
      : headers[at] === "Severity"
        ? badge(text)
        : inertLine(text);
    // A word is broken only if it would widen its column too far.
    const fit = text.length <= SHORT_CELL ? "short" : LONG_WORD.test(text) ? "" : "words";
    return html`<td class="${fit}${text.length > LONG_CELL ? " long" : ""}">${content}</td>`;
  };
  const heading = html`<h2 id="${id}">${title}</h2>`;
  if (rows.length === 0) return html`${heading}<p>${empty}</p>\n`;
  return html`${heading}<div class="scrolls"><table><thead><tr>${headers.map((header) => html`<th>${header}</th>`)}</tr></thead>
<tbody>\n${rows.map((row) => html`<tr>${row.map(cell)}</tr>\n`)}</tbody></table></div>\n`;
}

function article({ name, title, severity, fields, sections }: Entry, anchor: string) {
  const blocks = sections.map(({ heading, text, isProse }) => {
    const body = isProse
      ? html`<div class="prose">${raw(proseHtml(text))}</div>`
      : html`<pre>${inertText(text.trim())}</pre>`;
    return html`<h4>${inertLine(heading)}</h4>${body}\n`;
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
  const isSeries = ({ bars }: Chart): boolean => bars.some(({ changes }) => changes);
  const others = charts.filter((chart) => !isSeries(chart));
  const parts = [...tables.map((one) => one.title), ...(hasEntries ? [entriesTitle] : [])];
  const links = parts.map((name, at) => html`<a href="#${tableAnchorAt(at)}">${name}</a>`);
  const before = String(html`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${raw(POLICY)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${inertLine(title)}</title><style>${raw(STYLE)}</style></head>
<body><header><h1>${inertLine(title)}</h1>${pairs(facts)}</header>
<section><h2>Summary</h2><ul class="lead">${summary.map((sentence) => html`<li>${inertLine(sentence)}</li>`)}</ul>
<div class="headlines">${tiles}</div>
${charts.filter(isSeries).map(series)}
${others.length > 0 && html`<div class="legend">${legend}</div><div class="charts">\n${others.map(figure)}</div>`}
${notes.map((note) => html`<p class="note">${inertLine(note)}</p>`)}<nav>${links}</nav></section>
${page(tables.map((one, at) => table(one, tableAnchorAt(at), anchors)))}
${hasEntries && html`<section class="page"><h2 id="${tableAnchorAt(tables.length)}">${entriesTitle}</h2>\n`}`);
  return [before, `${hasEntries ? "</section>\n" : ""}\n</body></html>\n`];
}
