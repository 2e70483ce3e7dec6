import MarkdownIt, { type Token } from "markdown-it";
import { inertText } from "./inert.ts";

// A finding's Markdown quotes payloads, and a reader must get each as it is. So raw HTML, images, links, backslashes
// and entities stay text, and so does any other markup that may be part of a payload.

const AS_TEXT = ["image", "link", "autolink", "reference", "escape", "entity", "strikethrough"];
const markdown = new MarkdownIt({ html: false, breaks: true }).disable(AS_TEXT);
const withoutTables = new MarkdownIt({ html: false, breaks: true }).disable([...AS_TEXT, "table"]);

const { rules } = markdown.renderer;
// Its headings must not outrank the report's own, nor a fence's language reach an attribute.
rules.heading_open = () => "<h5>";
rules.heading_close = () => "</h5>\n";
rules.fence = (tokens, at) =>
  `<pre><code>${markdown.utils.escapeHtml(tokens[at]?.content ?? "")}</code></pre>\n`;

/** Only `**words**` are emphasis. `__proto__`, `{{7*7}}` and the comments of an SQL injection are not. */
function keepMarks(tokens: Token[]): void {
  const areKept: boolean[] = [];
  for (const [at, token] of tokens.entries()) {
    if (!/^(em|strong)_/.test(token.type)) continue;
    const [before = "", inner = ""] = [tokens[at - 1]?.content, tokens[at + 1]?.content];
    if (token.nesting > 0)
      areKept.push(token.markup !== "**" || /[^\s(]$/.test(before) || /^[/.]/.test(inner));
    if (token.nesting > 0 ? areKept.at(-1) : areKept.pop())
      Object.assign(token, { type: "text", content: token.markup });
  }
}

/** A table drops the cells that its header has no column for, and `||` in a payload makes such cells. */
function dropsCells(tokens: Token[], lines: string[]): boolean {
  const cellsIn = (line: string): number =>
    line
      .trim()
      .replace(/^\||\|$/g, "")
      .split(/(?<!\\)\|/).length;
  return tokens.some(({ type, map }) => {
    const [header = 0, ...rows] = type === "table_open" && map ? lines.slice(...map).map(cellsIn) : [];
    return rows.some((cells) => cells > header);
  });
}

/** The platform's Markdown as HTML that loads and runs nothing. */
export function proseHtml(prose: string): string {
  const text = inertText(prose);
  const parsed = markdown.parse(text, {});
  const tokens = dropsCells(parsed, text.split("\n")) ? withoutTables.parse(text, {}) : parsed;
  for (const { children } of tokens) keepMarks(children ?? []);
  return markdown.renderer.render(tokens, markdown.options, {});
}
