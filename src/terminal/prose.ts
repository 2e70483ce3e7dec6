import MarkdownIt from "markdown-it";
import { inertText } from "./inert.ts";

// A finding's Markdown quotes payloads. So raw HTML, images and links stay text, and so does all that a reader would
// otherwise get changed: backslashes, entities, and the underscores of a name such as __proto__.
const markdown = new MarkdownIt({ html: false, breaks: true }).disable([
  "image",
  "link",
  "autolink",
  "reference",
  "escape",
  "entity",
]);
const { rules } = markdown.renderer;
for (const name of ["em_open", "em_close", "strong_open", "strong_close"]) {
  rules[name] = (tokens, at, options, _, renderer) =>
    tokens[at]?.markup.startsWith("_") ? tokens[at].markup : renderer.renderToken(tokens, at, options);
}
// Its headings must not outrank the report's own, nor a fence's language reach an attribute.
rules.heading_open = () => "<h5>";
rules.heading_close = () => "</h5>\n";
rules.fence = (tokens, at) =>
  `<pre><code>${markdown.utils.escapeHtml(tokens[at]?.content ?? "")}</code></pre>\n`;

/** The platform's Markdown as HTML that loads and runs nothing. */
export const proseHtml = (text: string): string => markdown.render(inertText(text));
