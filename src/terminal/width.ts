import stringWidth from "string-width";

const graphemes = new Intl.Segmenter();

export const widthOf = (text: string): number => stringWidth(text);

export function pad(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - widthOf(text)));
}

/** Shortens text to a number of terminal cells, without splitting a character. */
export function truncate(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  let kept = "";
  let used = 1;
  for (const { segment } of graphemes.segment(text)) {
    used += widthOf(segment);
    if (used > width) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** Breaks a line at spaces. A word that is too long stays whole, since it may be an id or a URL. */
export function wrap(line: string, width: number): string[] {
  if (widthOf(line) <= width) return [line];
  const lines: string[] = [];
  let current = "";
  let used = 0;
  for (const word of line.split(/(?<= )(?=\S)/)) {
    // A new line must not start with `::`, which a CI runner would obey.
    if (current.trim() && used + widthOf(word.trimEnd()) > width && !word.startsWith("::")) {
      lines.push(current.trimEnd());
      [current, used] = ["", 0];
    }
    current += word;
    used += widthOf(word);
  }
  return [...lines, current];
}
