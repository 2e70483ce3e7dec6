/** Latin letters, common marks, arrows and box drawing, each of which takes one cell. */
const ONE_CELL_EACH =
  /^[ -~\u00A0-\u00AC\u00AE-\u024F\u2010-\u2015\u2018-\u201F\u2026\u2190-\u2193\u2500-\u259F\u2713]*$/;

// Each of these takes longer to set up than a short list takes to fetch, and most text needs neither.
let stringWidth: typeof import("string-width").default | undefined;
let graphemes: Intl.Segmenter | undefined;
/** string-width is slow, and a table asks about each cell several times. */
const measured = new Map<string, number>();

export const isLatin = (text: string): boolean => ONE_CELL_EACH.test(text);

export function widthOf(text: string): number {
  if (isLatin(text)) return text.length;
  // On Node 20, splitting text into graphemes takes time that grows with the square of its length.
  if (text.length > 2000)
    return (text.match(/.{1,1000}/gsu) ?? []).reduce((sum, part) => sum + widthOf(part), 0);
  stringWidth ??= (require("string-width") as typeof import("string-width")).default;
  if (measured.size > 10_000) measured.clear();
  if (!measured.has(text)) measured.set(text, stringWidth(text));
  return measured.get(text) ?? 0;
}

export function pad(text: string, width: number): string {
  return text + " ".repeat(Math.max(0, width - widthOf(text)));
}

/** Shortens text to a number of terminal cells, without splitting a character. */
export function truncate(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  if (isLatin(text)) return `${text.slice(0, width - 1)}…`;
  graphemes ??= new Intl.Segmenter();
  let kept = "";
  let used = 1;
  for (const { segment } of graphemes.segment(text)) {
    used += widthOf(segment);
    if (used > width) break;
    kept += segment;
  }
  return `${kept}…`;
}

const splitWords = (line: string): string[] => line.split(/(?<= )(?=\S)/);

/** Breaks a line at spaces. A word that is too long stays whole, since it may be an id or a URL. */
export function wrap(line: string, width: number, split = splitWords): string[] {
  if (widthOf(line) <= width) return [line];
  const lines: string[] = [];
  let current = "";
  let used = 0;
  for (const word of split(line)) {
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

/** A count stays with its word: "2 high". */
const splitAfterCounts = (line: string): string[] => line.split(/(?<= )(?<!(?:^| )\d{1,6} )(?=\S)/);

/** Text in at most `most` lines. What is cut ends with an ellipsis, after a whole word where there is one. */
export function clamp(text: string, width: number, most: number): string[] {
  const lines = wrap(truncate(text, (width + 1) * (most + 1)), width, splitAfterCounts);
  const kept = lines.slice(0, most);
  if (lines.length > most) kept.push(`${wrap(kept.pop() ?? "", width - 1)[0]}…`);
  return kept.map((line) => truncate(line, width));
}

/** A command counts as one word, so that it can be copied: in backticks, or to the end of the line. */
const WORD_OR_COMMAND = /(?:(?<=^|: ) *(?:pentestctl|export) .*|(?:`[^`]*`|[^ ])+|^ +) */g;

/** A sentence of ours, broken between words. The lines after the first are indented by `indent`. */
export function fill(line: string, width: number, indent: number): string {
  const split = (text: string): string[] => text.match(WORD_OR_COMMAND) ?? [];
  return wrap(line, width - indent, split).join(`\n${" ".repeat(indent)}`);
}
