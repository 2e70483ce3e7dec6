import { inertLine, inertText } from "./inert.ts";
import { type Detail, displayText, displayTone, type Field, type Screen, textOf } from "./view.ts";
import { pad, widthOf, wrap } from "./width.ts";

const MIN_VALUE_WIDTH = 16;

/** One record for a person to read. */
export function renderDetail(
  { title, tone = "strong", fields, sections = [] }: Detail,
  screen: Screen,
): string {
  const { paint, width } = screen;
  const heading = wrap(inertLine(title), width).map((line) => paint(tone, line));
  const blocks = sections
    .filter(([, text]) => textOf(text).trim() !== "")
    .map(([name, text]) => {
      const lines = inertText(textOf(text).trimEnd()).split("\n");
      const body = lines.flatMap((line) => wrap(line, width - 2)).map((line) => `  ${line}`.trimEnd());
      return ["", paint("strong", inertLine(name)), ...body];
    });
  return `${[...heading, ...renderFields(fields, screen, "  "), ...blocks.flat()].join("\n")}\n`;
}

/** Labels and values in two aligned columns. */
export function renderFields(fields: Field[], screen: Screen, indent = ""): string[] {
  const rows = fields
    .map(([label, value, kind]) => ({
      label: inertLine(label),
      text: displayText(value, kind, screen),
      kind,
    }))
    .filter(({ text }) => text !== "");
  const labelWidth = Math.max(0, ...rows.map(({ label }) => widthOf(label))) + 2;
  const room = Math.max(MIN_VALUE_WIDTH, screen.width - indent.length - labelWidth);
  return rows.flatMap(({ label, text, kind }) =>
    wrap(inertLine(text), room).map((line, index) => {
      const left = screen.paint("muted", pad(index === 0 ? label : "", labelWidth));
      return indent + left + screen.paint(displayTone(text, kind), line);
    }),
  );
}
