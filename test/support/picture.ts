import stringWidth from "string-width";

const CELL = { width: 8.4, height: 18 };
const MARGIN = 14;
const [BACKGROUND, TEXT] = ["#0d1117", "#d1d7e0"];
const COLOURS = { 31: "#ff7b72", 32: "#56d364", 33: "#e3b341", 36: "#56d4dd" };
const STYLES = {
  1: { isBold: true },
  2: { isDim: true },
  7: { isInverse: true },
  22: { isBold: false, isDim: false },
  27: { isInverse: false },
  39: { colour: undefined },
};

const escaped = (text) => text.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`);

/** A terminal's lines, with the colours that the tool uses, as SVG. Each run of text is fitted to its cells, whatever the font. */
export function pictureOf(title, lines, columns) {
  const shapes = lines.flatMap((line, row) => {
    let [style, column] = [{}, 0];
    const y = MARGIN + row * CELL.height;
    return line.split("\x1b[").flatMap((part, index) => {
      const [, code, text] = index > 0 ? part.match(/^(\d+)m(.*)$/) : [part, "", part];
      style = { ...style, ...STYLES[code], ...(COLOURS[code] && { colour: COLOURS[code] }) };
      const span = (before, inner, name) =>
        `x="${(MARGIN + (column + stringWidth(before)) * CELL.width).toFixed(1)}" ${name}="${(stringWidth(inner) * CELL.width).toFixed(1)}"`;
      const fill = style.isInverse ? BACKGROUND : (style.colour ?? (style.isDim ? "#8b949e" : TEXT));
      const drawn = [...text.matchAll(/\S+(?: \S+)*/g)].map(
        ({ 0: words, index: at }) =>
          `<text ${span(text.slice(0, at), words, "textLength")} y="${y + 14}" fill="${fill}"${style.isBold ? ' font-weight="bold"' : ""}>${escaped(words)}</text>`,
      );
      const bar =
        style.isInverse &&
        text &&
        `<rect ${span("", text, "width")} y="${y}" height="${CELL.height}" fill="${TEXT}"/>`;
      column += stringWidth(text);
      return [bar || [], drawn].flat();
    });
  });
  const size = `width="${Math.ceil(columns * CELL.width) + 2 * MARGIN}" height="${lines.length * CELL.height + 2 * MARGIN}"`;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="ui-monospace, Menlo, Consolas, monospace" font-size="14">`,
    `<title>${title}</title>`,
    `<rect ${size} rx="6" fill="${BACKGROUND}"/>`,
    ...shapes,
    "</svg>\n",
  ].join("\n");
}
